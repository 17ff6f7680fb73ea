import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from verbarm_sim.recording import TICK
from verbarm_sim.render import Renderer, frame_shot
from verbarm_sim.render.parts import joined, part
from verbarm_sim.render.playback import state_at
from verbarm_sim.render.rays import NO_PART, first_hits
from verbarm_sim.render.stage import Stage
from verbarm_sim.shapes import Shape

TOUCH = [(1, 5, (0, 0, 0), (1, 0, 0))]


def in_picture(camera, points, aspect=4 / 3):
    """Where points appear, from -1 to 1 across the picture's width and height."""
    forward = np.subtract(camera.at, camera.eye)
    to_camera, _ = Rotation.align_vectors([(1, 0, 0), (0, 0, 1)], [forward, (0, 0, 1)], [np.inf, 1])
    depth, left, up = to_camera.apply(np.reshape(points, (-1, 3)) - camera.eye).T
    return np.transpose([-left / aspect, up] / depth) / np.tan(np.radians(camera.fov / 2))


@pytest.mark.parametrize("aspect", [4 / 3, 1, 0.5])
def test_arm_and_target_stay_in_view_and_fill_it(record, solid, aspect):
    recording = record(solid("box", (0.05,) * 3, (0.55, -0.1, 0.025)), ticks=20)
    recording.joint_angles[:, 2] = np.linspace(-0.3, 0.4, 20)
    elbow = recording.link_frames[0][:, recording.skeleton.index["elbow"]]
    points = np.vstack([elbow, recording.wrist_position, *recording.fingertips, recording.object_position])
    seen = in_picture(frame_shot(recording, aspect=aspect), points, aspect)
    assert abs(seen).max() < 1
    assert np.ptp(seen, axis=0).max() > 1.2


@pytest.mark.parametrize("offset", [(0, -0.16, 0), (0, 0.17, 0), (0.2, 0, 0), (0, 0, 0.15), (0, 0, -0.15)])
def test_a_big_box_on_any_side_does_not_hide_the_hand(record, solid, offset):
    recording = record(solid("box", (0.2,) * 3, (0, 0, 0)), touches=TOUCH)
    hand = np.vstack([recording.fingertips[1], recording.wrist_position[1]])
    recording.object_poses[:, 0, :3] = centre = hand.mean(0) + offset
    sight_lines = np.linspace(hand, frame_shot(recording).eye, 500)
    hidden = (abs(sight_lines - centre) < 0.1).all(-1).any(0)
    assert hidden.sum() <= 1


@pytest.mark.parametrize("direction", [(1, 0, 0), (0, 1, 0), (0.7, -0.7, 0), (0, 0, 1)])
def test_motion_is_seen_from_the_side(record, solid, direction):
    recording = record(solid("box", (0.05,) * 3, (0.5, -0.15, 0.025)), ticks=10)
    recording.object_poses[:, 0, :3] += np.linspace(0, 0.15, 10)[:, None] * direction
    camera = frame_shot(recording)
    forward = np.subtract(camera.at, camera.eye)
    assert abs(forward @ direction) / np.linalg.norm(forward) < 0.7


def test_every_object_is_in_view_and_each_is_followed_while_it_is_handled(record, solid):
    places = [(0.45, -0.3, 0.025), (0.5, -0.15, 0.025), (0.7, 0.2, 0.025)]
    recording = record(*(solid("box", (0.05,) * 3, place) for place in places), ticks=90, touches=TOUCH * 2)
    recording.contacts["object"][1], recording.contacts["tick"][1] = 1, 89  # Long after the target is let go.
    recording.joint_angles[60:, 1] -= np.linspace(0, 1.2, 30)
    recording.object_poses[60:, 1, :3] = recording.fingertips[60:].mean(1)
    points = np.vstack([*recording.object_poses[..., :3], recording.wrist_position])
    assert abs(in_picture(frame_shot(recording), points)).max() < 1


def test_a_ball_that_rolls_away_is_let_go(record, solid):
    recording = record(solid("sphere", (0.06,) * 3, (0.5, -0.15, 0.03)), ticks=60, touches=TOUCH)
    recording.object_poses[:, 0, 1] += np.linspace(0, 3, 60)
    camera = frame_shot(recording)
    assert np.linalg.norm(camera.eye - recording.wrist_position[0]) < 2


def test_a_recording_of_one_tick_has_a_picture(record, solid):
    recording = record(solid("box", (0.05,) * 3, (0.5, -0.15, 0.025)), ticks=1)
    assert Renderer(recording, size=(64, 48), show_force=True).frame(TICK).std() > 10


def test_first_hits_finds_the_nearest_part():
    parts = joined(part(Shape("sphere", (1, 1, 1), (x, 0, 0))) for x in (5, 2))
    directions = np.tile([(1, 0, 0), (-1, 0, 0)], (1, 200, 1))
    assert first_hits(parts, np.zeros((1, 3)), directions).tolist() == [[1, NO_PART] * 200]


def test_the_drawn_palm_has_the_surface_that_touches_objects(record, solid):
    recording = record(solid("box", (0.05,) * 3, (2, 0, 0)))
    palm = recording.skeleton.index["palm"]
    position, rotation = (frames[0, palm] for frames in recording.link_frames)
    shape, stage = recording.skeleton.links[palm].shape, Stage(recording.scene, recording.skeleton)
    parts = stage.pose(state_at(recording, 0)).parts[stage.parts_of_links([palm])]
    for depth, hit in [(0.001, True), (-0.001, False)]:  # Skim the palm, just inside and just outside it.
        start = np.add(shape.position, (0.02, 1, depth - shape.size[2] / 2))
        hits = first_hits(parts, (position + rotation @ start)[None], -rotation[None, None, :, 1])
        assert (hits != NO_PART) == hit
