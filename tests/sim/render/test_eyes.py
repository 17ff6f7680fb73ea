import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from verbarm_sim.mesh import Mesh
from verbarm_sim.planning import WORKSPACE
from verbarm_sim.render import Renderer
from verbarm_sim.render.carriers import ANGLE_STEP
from verbarm_sim.render.eyes import FAR, FIXED_CAMERA, VIEWS, WRIST_CAMERA, Eyes
from verbarm_sim.render.playback import state_at
from verbarm_sim.render.rays import NO_PART, first_hits
from verbarm_sim.render.stage import Stage
from verbarm_sim.scene import Scene, Slider
from verbarm_sim.shapes import Shape
from verbarm_sim.skeleton import human

SIZE = (128, 96)
PALM = human().index["palm"]


def state(recording, tick=0):
    return recording.joint_angles[tick], recording.object_poses[tick], recording.object_joints[tick]


def see(recording, views=VIEWS, size=SIZE, tick=0):
    return Eyes(recording.scene, views, size).see(*state(recording, tick))


def sight_lines(recording, prefix):
    """The eye, and for each pixel's centre the direction that gains a metre of depth."""
    camera = WRIST_CAMERA if prefix else FIXED_CAMERA
    forward = np.subtract(camera.at, camera.eye) / math.dist(camera.at, camera.eye)
    right = np.cross(forward, (0, 0, 1)) / math.hypot(*forward[:2])
    rows, columns = np.indices(SIZE[::-1])[..., None] + 0.5
    step = math.tan(math.radians(camera.fov / 2)) / 48
    lines = forward + step * ((columns - 64) * right + (rows - 48) * np.cross(forward, right))
    if not prefix:
        return np.array(camera.eye), lines
    position, rotation = (frames[0, PALM] for frames in recording.link_frames)
    return position + rotation @ camera.eye, lines @ rotation.T


def beside_the_fingers(record, solid):
    positions, rotations = record(solid("box", (0.1,) * 3, (5, 0, 0))).link_frames
    return positions[0, PALM] + rotations[0, PALM] @ (0.16, 0.07, -0.04)


@pytest.mark.parametrize("size", [(128, 128), (85, 33), (1, 1)])
def test_views_have_their_shapes_and_types_and_do_not_depend_on_each_other(record, solid, size):
    recording = record(solid("box", (0.1,) * 3, (0.6, -0.1, 0.05)))
    together = see(recording, size=size)
    assert tuple(together) == VIEWS
    for view, (channels, kind) in zip(VIEWS, [(3, "u1"), (1, "f4"), (1, "u1")] * 2, strict=True):
        assert (together[view].shape, together[view].dtype) == ((*size[::-1], channels), kind)
        assert np.array_equal(together[view], see(recording, [view], size)[view])
    assert 0 < together["wrist_depth"].min() <= together["wrist_depth"].max() <= FAR


@pytest.mark.parametrize("meshed", [False, True])
@pytest.mark.parametrize("prefix", ["", "wrist_"])
def test_depth_and_mask_of_a_ball_solve_its_quadratic(record, solid, prefix, meshed):
    centre, radius = (beside_the_fingers(record, solid), 0.03) if prefix else ((0.65, 0.05, 0.1), 0.08)
    ball = solid("sphere", (2 * radius,) * 3, tuple(centre))
    if meshed:
        mesh = trimesh.creation.icosphere(4, radius)
        look = Shape.of_mesh("mesh", Mesh(np.array(mesh.vertices), mesh.faces.astype(np.int32)))
        ball = replace(ball, looks=(look,))
    recording = record(solid("box", (0.1,) * 3, (-5, 0, 0)), ball)
    recording.joint_angles[:, human().index["thumb_base"]] = 2.1  # Out of the way.
    seen, (eye, lines) = see(recording), sight_lines(recording, prefix)
    a, b = (lines**2).sum(-1), lines @ (centre - eye)
    off_centre = np.sqrt(math.dist(centre, eye) ** 2 - b**2 / a)
    inside, mask = off_centre < 0.97 * radius, seen[prefix + "segmentation"][..., 0] == 4
    assert inside.sum() > 200
    assert mask[inside].all()
    assert not mask[off_centre > 1.03 * radius].any()
    expected = b[inside] / a[inside] - np.sqrt((radius**2 - off_centre[inside] ** 2) / a[inside])
    assert seen[prefix + "depth"][inside, 0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("prefix", ["", "wrist_"])
def test_depth_puts_the_table_at_its_height_and_the_body_at_its_fingertips(record, solid, prefix):
    recording = record(solid("box", (0.1,) * 3, (-5, 0, 0)))
    seen, (eye, lines) = see(recording), sight_lines(recording, prefix)
    points, labels = eye + lines * seen[prefix + "depth"], seen[prefix + "segmentation"][..., 0]
    assert set(labels.flat) == {0, 1, 2}
    assert np.median(abs(points[labels == 1, 2])) < 1e-4
    over_table = (points[..., 0] > 0.17) & (points[..., 2] > 1e-3) & (seen[prefix + "depth"][..., 0] < FAR)
    assert (labels[over_table] == 2).all()
    to_index_tip = np.linalg.norm(points[labels == 2] - recording.fingertips[0, 1], axis=1)
    assert to_index_tip.min() == pytest.approx(0.009, abs=1e-3)  # The finger's radius.


@pytest.mark.parametrize("seed", range(8))
def test_no_tile_misses_a_part_that_passes_beside_the_wrist_camera(record, solid, seed):
    recording = record(solid("box", (0.3, 0.2, 0.4), (0.5, -0.1, 0.2)))
    recording.joint_angles[:] += np.random.default_rng(seed).integers(-2000, 2000, 19) * ANGLE_STEP
    parts = Stage(recording.scene, human()).pose(state_at(recording, 0)).parts
    eye, lines = sight_lines(recording, "wrist_")
    hits = first_hits(parts, eye[None], lines.reshape(1, -1, 3))[0]  # It tests every part against every ray.
    expected = np.where(hits == NO_PART, 0, parts["owner"][hits])
    assert (see(recording)["wrist_segmentation"].ravel() != expected).sum() <= 2


def test_links_are_drawn_where_the_skeleton_puts_them(record, solid):
    recording = record(solid("box", (0.1,) * 3, (5, 0, 0)))
    recording.joint_angles[:] = np.random.default_rng(0).integers(-4000, 4000, 19) * ANGLE_STEP
    frames = Stage(recording.scene, human()).pose(state_at(recording, 0)).frames[:19]
    assert frames[:, :3, 3] == pytest.approx(recording.link_frames[0][0])
    assert frames[:, :3, :3] == pytest.approx(recording.link_frames[1][0])


def test_the_fixed_camera_shows_the_whole_workspace_and_a_lift(record, solid):
    for place in itertools.product(*WORKSPACE.T, (0.03, 0.3)):
        recording = record(solid("box", (0.06,) * 3, place))
        recording.joint_angles[:, 1] = 2.4  # The arm is out of the way.
        mask = see(recording, ["segmentation"], (128, 128))["segmentation"] == 3
        assert mask[1:-1, 1:-1].sum() == mask.sum() > 60


def test_pixels_are_a_movies_frame(record, solid):
    recording = record(solid("box", (0.1,) * 3, (0.6, -0.1, 0.05), material="wood"))
    frame = Renderer(recording, camera=FIXED_CAMERA, size=SIZE).frame(0)
    assert np.array_equal(see(recording)["pixels"], frame)


def test_a_frame_depends_only_on_its_arguments_and_is_a_new_array(record, solid):
    mesh = trimesh.creation.torus(0.04, 0.015)
    look = Shape.of_mesh("mesh", Mesh(np.array(mesh.vertices), mesh.faces.astype(np.int32)))
    ring = replace(solid("box", (0.1,) * 3, tuple(beside_the_fingers(record, solid))), looks=(look,))
    recording = record(solid("box", (0.08,) * 3, (0.5, -0.1, 0.04), material="metal"), ring, ticks=12)
    rng = np.random.default_rng(0)
    for tick in range(1, 12):
        recording.joint_angles[tick:, rng.integers(19)] += 0.3
        if tick % 3 == 0:
            recording.object_poses[tick:, tick % 2, :3] += rng.normal(0, 0.03, 3)
            recording.object_poses[tick:, tick % 2, 3:] = Rotation.random(rng=rng).as_quat()
    eyes = Eyes(recording.scene, VIEWS, SIZE)
    for tick, seen in enumerate([eyes.see(*state(recording, tick)) for tick in range(12)]):
        for view, alone in see(recording, tick=tick).items():
            assert np.array_equal(seen[view], alone)


def test_a_lamp_glows_while_its_button_is_down_and_belongs_to_it(record, solid):
    lamp = Shape("sphere", (0.08,) * 3, (0, 0, 0.05), colour=(1, 0.85, 0.35))
    slider = Slider((), axis=(0, 0, -1), travel=0.01, spring=1)
    recording = record(solid("box", (0.01,) * 3, (0.65, 0.1, 0.01), slider=slider, lamp=(lamp,)))
    recording.object_joints[1] = 0.009
    up, down = (see(recording, tick=tick) for tick in (0, 1))
    mask = up["segmentation"][..., 0] == 3
    assert np.median(down["pixels"][mask, 0]) > 240 > 130 > np.median(up["pixels"][mask, 0])


def test_a_bare_table_can_be_seen(record, solid):
    angles = record(solid("box", (0.1,) * 3, (5, 0, 0))).joint_angles[0]
    assert Eyes(Scene(()), VIEWS, SIZE).see(angles, np.zeros((0, 7)), np.zeros(0))["segmentation"].max() == 2


def test_bad_settings_are_named(solid):
    box = solid("box", (0.1,) * 3, (0.5, 0, 0.05))
    with pytest.raises(ValueError, match=r'"rgb".*wrist_depth'):
        Eyes(Scene((box,)), ["rgb"], SIZE)
    with pytest.raises(ValueError, match=r"positive.*\(0, 4\)"):
        Eyes(Scene((box,)), VIEWS, (0, 4))
    with pytest.raises(ValueError, match="at most 253 objects"):
        Eyes(Scene((box,) * 254), VIEWS, SIZE)


def test_a_bad_state_is_refused_and_does_no_harm(record, solid):
    recording = record(solid("box", (0.1,) * 3, (0.5, 0, 0.05)))
    eyes, (angles, poses, travels) = Eyes(recording.scene, VIEWS, SIZE), state(recording)
    with pytest.raises(ValueError, match=r"\(19,\).*not.*\(18,\)"):
        eyes.see(angles[1:], poses, travels)
    with pytest.raises(ValueError, match="not finite"):
        eyes.see(angles, poses * np.nan, travels)
    assert np.array_equal(eyes.see(angles, poses, travels)["pixels"], see(recording)["pixels"])
