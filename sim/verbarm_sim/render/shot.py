"""Choosing where to film from.

Each of a fixed set of viewpoints is fitted round the action. The best shows most of the hand and the
object that it touches, hides no other, sees the motion from the side, and is near the customary view.
"""

import math

import numpy as np
from numpy.typing import NDArray

from verbarm_sim.recording import NOTHING, TICK, Recording
from verbarm_sim.render.camera import DEFAULT_SIZE, Camera
from verbarm_sim.render.playback import state_at
from verbarm_sim.render.rays import first_hits
from verbarm_sim.render.stage import Stage
from verbarm_sim.rotations import Array, Z, length, matrix, plain, unit

Ticks = NDArray[np.intp]

FOV = 30.0  # Degrees. Long enough a lens that a hand near the camera does not loom.
# Degrees anticlockwise from straight in front of the person; negative is on the side of their arm.
AZIMUTHS = (-115, -100, -85, -70, -55, -40, -25, -10, 10, 30, 50, 70, 90)
ELEVATIONS = (12, 24, 38)
CUSTOMARY = (-50, 24)  # Keeping near one view lets a viewer carry left and right from movie to movie.

LEAD_TICKS = 24  # The approach and the withdrawal tell a poke from a slap, so they are in the shot too.
FOLLOW = 0.3  # m. The shot lets an object go when it flies or rolls further than this from the hand.
FLESH = 0.025  # m round each joint.
AIR = 0.02  # m between the subject and the edge of the picture.
MOMENTS = 7  # At which visibility is judged. With fewer, a turning hand can sweep over the target unseen.
SIGHT_LINES = 12  # To one object, roughly.

# What a viewpoint is scored on. Each measure runs from 0 to 1.
HAND_WEIGHT = 2.0
CONTACT_WEIGHT = 1.0
TARGET_WEIGHT = 3.0
OTHERS_WEIGHT = 2.0  # The other objects and the lamps.
MOTION_WEIGHT = 1.2
PROFILE_WEIGHT = 0.6
NEARNESS_WEIGHT = 1.0
CUSTOM_WEIGHT = 1.0


def frame_shot(recording: Recording, *, aspect: float = DEFAULT_SIZE[0] / DEFAULT_SIZE[1]) -> Camera:
    """A fixed camera that shows the action well, in a picture `aspect` times as wide as it is high."""
    stage = Stage(recording.scene, recording.skeleton)
    touches = _touches(recording)
    contact = np.unique(touches["tick"]) if len(touches) else np.arange(len(recording))
    ticks = np.arange(max(contact[0] - LEAD_TICKS, 0), min(contact[-1] + LEAD_TICKS + 1, len(recording)))
    backward = _directions(*np.meshgrid(AZIMUTHS, ELEVATIONS)).reshape(-1, 3)
    eyes, distances = _fit(*_subject(recording, stage, ticks), backward, aspect)

    moments = contact[np.linspace(0, len(contact) - 1, MOMENTS).astype(int)]
    approach = recording.fingertips[ticks[0] : contact[-1] + 1].mean(1)
    pointing = recording.fingertips[moments] - recording.wrist_position[moments, None]
    visibility = np.array([_visibility(recording, stage, touches, tick, eyes) for tick in moments])
    paths = _paths(recording)[ticks]
    scores = (
        (visibility.mean(0) + visibility.min(0)) / 2
        + MOTION_WEIGHT * _side_on(_motion(paths, approach), backward)
        + PROFILE_WEIGHT * _side_on(pointing.reshape(-1, 3), backward)
        + NEARNESS_WEIGHT * distances.min() / distances
        + CUSTOM_WEIGHT * (1 + backward @ _directions(*np.array(CUSTOMARY))) / 2
    )
    best = scores.argmax()
    return Camera(plain(eyes[best]), plain(eyes[best] - backward[best] * distances[best]), FOV)


def _directions(azimuth: Array, elevation: Array) -> Array:
    around, up = np.radians(azimuth), np.radians(elevation)
    return np.stack([np.cos(around) * np.cos(up), np.sin(around) * np.cos(up), np.sin(up)], -1)


def _touches(recording: Recording) -> NDArray[np.void]:
    """The contacts of the body with any object. If there are none, all ticks matter alike."""
    contacts = recording.contacts
    return np.asarray(contacts[(contacts["link"] != NOTHING) & (contacts["object"] >= 0)])


def _paths(recording: Recording) -> Array:
    """Where each object is (T, N, 3). One with a slider is where its slider is."""
    ways = [
        matrix(solid.orientation) @ solid.slider.axis if solid.slider else np.zeros(3)
        for solid in recording.scene.objects
    ]
    return np.asarray(recording.object_poses[..., :3] + recording.object_joints[..., None] * ways)


def _hand_links(recording: Recording) -> list[int]:
    return [n for n, link in enumerate(recording.skeleton.links) if link.part not in ("trunk", "arm")]


def _subject(recording: Recording, stage: Stage, ticks: Ticks) -> tuple[Array, Array]:
    """The centres and radii of spheres that must be in the picture: the whole arm, and the objects."""
    links = [recording.skeleton.index[name] for name in ("upper_arm", "elbow", "palm", "middle")]
    arm = np.concatenate([recording.link_frames[0][ticks][:, links], recording.fingertips[ticks]], 1).reshape(
        -1, 3
    )
    centres, radii = [arm], [np.full(len(arm), FLESH)]
    paths, start = _paths(recording), stage.pose(state_at(recording, 0)).parts["corners"]
    for number, solid in enumerate(recording.scene.objects):
        path, corners = paths[:, number], start[stage.parts_of_object(number)].reshape(-1, 3)
        if solid.fixed:  # It does not turn, so its corners hold it more tightly than a sphere would.
            shifts = (path - path[0])[[0, *path.argmin(0), *path.argmax(0)]]
            centres.append(np.concatenate([corners + shift for shift in shifts]))
            radii.append(np.zeros(len(centres[-1])))
        else:
            near = length(path - recording.fingertips.mean(1)) < FOLLOW
            near[0] = True
            centres.append(path[near])
            radii.append(np.full(near.sum(), length(corners - path[0]).max()))
    return np.concatenate(centres), np.concatenate(radii) + AIR


def _fit(centres: Array, radii: Array, backward: Array, aspect: float) -> tuple[Array, Array]:
    """For each direction, the nearest eye that sees all the spheres, and its distance from their middle."""
    right = unit(np.cross(Z, backward))
    up = np.cross(backward, right)
    nearness, spread = _dots(backward, centres), math.tan(math.radians(FOV) / 2)
    eyes, back = np.zeros_like(backward), np.full(len(backward), -np.inf)
    for axis, slope in ((right, spread * aspect), (up, spread)):
        # Two opposite sides of the view each slide in until they touch a sphere. The eye is where they meet.
        offsets, room = _dots(axis, centres), slope * nearness + radii * math.hypot(1, slope)
        high, low = (offsets + room).max(1), (offsets - room).min(1)
        eyes += axis * (high + low)[:, None] / 2
        back = np.maximum(back, (high - low) / (2 * slope))
    return eyes + backward * back[:, None], back - nearness.mean(1)


def _dots(directions: Array, vectors: Array) -> Array:
    """Every dot product (directions, vectors). `@` would wake BLAS's threads, which then spin for 0.1 s."""
    products: Array = np.einsum("di,iv->dv", directions, vectors.T.copy())
    return products


def _visibility(
    recording: Recording, stage: Stage, touches: NDArray[np.void], tick: int, eyes: Array
) -> Array:
    """How well each eye sees the hand, the objects and the places where they touch, at one tick."""
    pose = stage.pose(state_at(recording, tick * TICK))
    touches = touches[touches["tick"] == tick]
    handled = int(touches["object"][touches["force"].argmax()]) if len(touches) else recording.target
    hand = stage.parts_of_links(_hand_links(recording))

    def share_seen(points: Array, parts: list[int]) -> Array:
        hits = first_hits(pose.parts, eyes, points - eyes[:, None])
        share: Array = np.isin(hits, parts).mean(1)
        return share

    def glimpsed(parts: list[int]) -> Array:
        boxes = pose.parts["corners"][parts]
        inside = (boxes + boxes.mean(1, keepdims=True)).reshape(-1, 3) / 2
        some = inside[:: len(inside) // SIGHT_LINES | 1]  # An odd step takes different corners of each box.
        return np.sqrt(share_seen(some, parts))  # A glimpse is far better than none.

    joints = recording.link_frames[0][tick, _hand_links(recording)]
    score = HAND_WEIGHT * share_seen(np.concatenate([joints, recording.fingertips[tick]]), hand) ** 2
    score += TARGET_WEIGHT * glimpsed(stage.parts_of_object(handled))
    others = [stage.parts_of_object(n) for n in range(len(recording.scene.objects)) if n != handled]
    if seen := [glimpsed(parts) for parts in (*others, stage.parts_of_lamps()) if parts]:
        score += OTHERS_WEIGHT * (np.mean(seen, 0) + np.min(seen, 0)) / 2
    if touching := stage.parts_of_links(touches["link"].tolist()):
        score += CONTACT_WEIGHT * share_seen(pose.parts["centre"][touching], touching)
    return score


def _motion(object_paths: Array, hand_path: Array) -> Array:
    """The steps that the objects and the hand take."""
    return np.concatenate([np.diff(object_paths, axis=0).reshape(-1, 3), np.diff(hand_path, axis=0)])


def _side_on(vectors: Array, backward: Array) -> Array:
    """The share of the vectors' total length that survives foreshortening, from each direction."""
    across = np.sqrt(np.maximum(length(vectors) ** 2 - _dots(backward, vectors) ** 2, 0))
    share: Array = across.sum(1) / max(length(vectors).sum(), 1e-9)
    return share
