import math
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from verbarm_sim.mesh import Mesh
from verbarm_sim.recording import TICK
from verbarm_sim.render import Camera, Renderer
from verbarm_sim.render.shading import TO_SUN
from verbarm_sim.scene import Slider
from verbarm_sim.shapes import Shape

SIZE = (320, 240)
ABOVE = Camera(eye=(0.9, 0, 1.5), at=(0.9, 0, 0), fov=20)  # +x is up in the picture, and +y is left.
FOCAL = 120 / math.tan(math.radians(10))
WIDE = Camera(eye=(1.3, -1.0, 0.7), at=(0.3, -0.1, 0.15), fov=40)


def from_above(points):
    x, y, z = np.transpose(points)
    return np.transpose([160 - FOCAL * y / (1.5 - z), 120 - FOCAL * (x - 0.9) / (1.5 - z)])


def photograph(recording, time=0, **options):
    return Renderer(recording, camera=ABOVE, size=SIZE, **options).frame(time).astype(int)


def red(image):
    return image[..., 0] > 2 * image[..., 1]


def centroid(mask):
    return np.argwhere(mask).mean(0)[::-1] + 0.5


def surface_points(kind, size):
    """Points whose convex hull is the shape."""
    directions = np.random.default_rng(0).normal(size=(4000, 3))
    half, signs = np.divide(size, 2), np.sign(directions)
    ball = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    ring = directions[:, :2] / np.linalg.norm(directions[:, :2], axis=1, keepdims=True)
    return {
        "box": signs * half,
        "sphere": ball * half,
        "cylinder": np.column_stack([ring, signs[:, 2]]) * half,
        "capsule": ball * half[0] + signs * (0, 0, half[2] - half[0]),
    }[kind]


@pytest.mark.parametrize("angles", [(0, 0, 0), (40, 65, 10)])
@pytest.mark.parametrize(
    ("kind", "size"),
    [
        ("box", (0.1, 0.2, 0.15)),
        ("sphere", (0.2, 0.2, 0.2)),
        ("sphere", (0.1, 0.2, 0.15)),
        ("cylinder", (0.12, 0.12, 0.2)),
        ("capsule", (0.12, 0.12, 0.25)),
    ],
)
def test_silhouette_is_the_projected_convex_hull(record, solid, kind, size, angles):
    rotation, position = Rotation.from_euler("xyz", angles, degrees=True), (0.93, 0.05, 0.2)
    mask = red(photograph(record(solid(kind, size, position, orientation=tuple(rotation.as_quat())))))
    hull = ConvexHull(from_above(rotation.apply(surface_points(kind, size)) + position))
    rows, columns = np.indices(mask.shape) + 0.5
    outside_by = (np.dstack([columns, rows, np.ones(mask.shape)]) @ hull.equations.T).max(-1)
    assert mask[outside_by < -0.8].all()
    assert not mask[outside_by > 0.8].any()


def test_shadow_falls_along_the_sunlight(record, solid):
    centre, sun = np.array([0.95, -0.06, 0.4]), np.array(TO_SUN, float)
    image = photograph(record(solid("sphere", (0.08,) * 3, tuple(centre))))
    lit = photograph(record(solid("sphere", (0.08,) * 3, (5, 0, 0))))
    shadow = (image[..., 0] < 0.87 * lit[..., 0]) & (image[..., 1] > 0.9 * image[..., 0])
    assert centroid(shadow) == pytest.approx(from_above(centre - sun * centre[2] / sun[2]), abs=0.5)
    assert shadow.sum() == pytest.approx(math.pi * (0.04 * FOCAL / 1.5) ** 2 / sun[2], rel=0.06)


def test_edges_are_anti_aliased(record, solid):
    green = photograph(record(solid("sphere", (0.1,) * 3, (0.9, 0, 0.05))))[..., 1]
    circumference = 2 * math.pi * 0.05 * FOCAL / 1.45
    assert ((green > 10) & (green < 120)).sum() > circumference / 2


def test_poses_are_interpolated_between_ticks_and_held_beyond_the_ends(record, solid):
    recording = record(solid("sphere", (0.04,) * 3, (0.9, 0, 0.02)))
    recording.object_poses[1, 0, 1] = 0.2
    recording.object_poses[1, 0, 3:] *= -1  # The same orientation.
    for time, y in [(-1, 0), (TICK / 2, 0.1), (TICK / 4, 0.05), (9, 0.2)]:
        assert centroid(red(photograph(recording, time))) == pytest.approx(
            from_above((0.9, y, 0.02)), abs=0.5
        )


def test_slider_travels_along_its_axis_in_the_objects_frame(record, solid):
    cap = Shape("sphere", (0.04,) * 3, colour=(1, 0, 0), material="cloth")
    left_turn = tuple(Rotation.from_euler("z", 90, degrees=True).as_quat())
    slider = Slider((cap,), axis=(1, 0, 0), travel=0.2, spring=1)
    base = solid("box", (0.02,) * 3, (0.9, 0, 0.02), colour=(0, 0, 1), orientation=left_turn, slider=slider)
    recording = record(base)
    recording.object_joints[:] = 0.15
    assert centroid(red(photograph(recording))) == pytest.approx(from_above((0.9, 0.15, 0.02)), abs=0.5)


def test_hundreds_of_objects_are_all_drawn(record, solid):
    places = [(0.7 + 0.03 * row, -0.3 + 0.03 * column, 0.01) for row in range(15) for column in range(20)]
    mask = red(photograph(record(*(solid("sphere", (0.02,) * 3, place) for place in places))))
    columns, rows = from_above(places).astype(int).T
    assert mask[rows, columns].all()


@pytest.mark.parametrize("size", [(320, 240), (62, 94), (2, 2)])
@pytest.mark.parametrize("camera", [WIDE, Camera(eye=(0.35, 0.1, 0.1), at=(0.5, -0.2, 0.05), fov=100)])
def test_a_frame_is_the_same_whatever_was_drawn_before(record, solid, camera, size):
    recording = record(solid("box", (0.08,) * 3, (0.5, -0.2, 0.04), material="metal"), ticks=6)
    recording.joint_angles[1:, 10] += 0.8  # Only the thumb, then the elbow too, then the trunk.
    recording.joint_angles[2:, 4] -= 0.4
    recording.joint_angles[3:, 0] += 0.5
    recording.object_poses[4:, 0, :3] = (0.6, -0.2, 1.0)  # Out of the picture, but not its shadow.
    recording.object_poses[5:, 0, 1] = -0.3
    renderer = Renderer(recording, camera=camera, size=size)
    times = [*recording.time, 0.5 * TICK]
    for time, frame in zip(times, [renderer.frame(time) for time in times], strict=True):
        assert frame.shape == (size[1], size[0], 3)
        assert frame.dtype == np.uint8
        assert np.array_equal(frame, Renderer(recording, camera=camera, size=size).frame(time))


@pytest.mark.parametrize("material", ["foam", "wood", "metal"])
def test_a_rolling_ball_looks_different_and_keeps_its_hue(record, solid, material):
    recording = record(solid("sphere", (0.2,) * 3, (0.9, 0, 0.1), colour=(0.15, 0.3, 0.8), material=material))
    recording.object_poses[1, 0, 3:] = Rotation.from_euler("y", 30, degrees=True).as_quat()
    before, after = (photograph(recording, time)[90:150, 130:190] for time in recording.time)
    assert (abs(before - after).max(-1) > 20).mean() > 0.1
    reds, greens, blues = np.median(before, (0, 1))
    assert blues > 1.4 * max(reds, greens)


def test_denser_materials_are_darker(record, solid):
    foam, wood, metal = (
        np.median(
            photograph(record(solid("box", (0.2,) * 3, (0.9, 0, 0.1), material=material)))[
                90:150, 130:190
            ].sum(-1)
        )
        for material in ("foam", "wood", "metal")
    )
    assert foam > wood > metal


def drawn_as(solid, mesh, colours=None, normals=None):
    look = Shape.of_mesh("mesh", Mesh(np.array(mesh.vertices), mesh.faces.astype(np.int32), colours, normals))
    return replace(solid, looks=(replace(look, colour=(1, 0, 0), material="cloth"),))


@pytest.mark.parametrize("inside_out", [False, True])
@pytest.mark.parametrize("camera", [ABOVE, WIDE])
@pytest.mark.parametrize("kind", ["box", "sphere"])
def test_a_mesh_and_its_shadow_match_the_ray_cast_primitive(record, solid, kind, camera, inside_out):
    turned = tuple(Rotation.from_euler("xyz", (0.4, 0.9, 0.2)).as_quat())
    exact = solid(kind, (0.16,) * 3, (0.8, -0.1, 0.16), orientation=turned)
    mesh = trimesh.creation.box((0.16,) * 3) if kind == "box" else trimesh.creation.icosphere(4, 0.08)
    if inside_out:
        mesh.invert()
    meshed = drawn_as(exact, mesh, normals=None if kind == "box" else np.array(mesh.vertex_normals))
    first, second = (Renderer(record(each), camera=camera).frame(0).astype(int) for each in (exact, meshed))
    assert red(first).sum() > 2000
    assert (abs(first - second).max(-1) > 12).sum() < 0.05 * red(first).sum()


def test_a_ring_shows_its_hole_and_its_vertex_colours(record, solid):
    ring = trimesh.creation.annulus(0.05, 0.1, 0.01, sections=64)
    colours = np.where(ring.vertices[:, 1:2] > 0, (255, 0, 0), (0, 0, 255)).astype(np.uint8)
    image = photograph(record(drawn_as(solid("box", (0.2,) * 3, (0.9, 0, 0.005)), ring, colours)))
    places = from_above([(0.9, y, 0.01) for y in (0.075, 0, -0.075)]).astype(int)
    left, hole, right = (image[row, column] for column, row in places)
    assert left[0] > 200 > 20 > left[2]
    assert right[2] > 200 > 20 > right[0]
    assert hole.min() > 150


def test_a_mesh_shades_itself(record, solid):
    roof = trimesh.creation.box((0.04, 0.04, 0.01)).apply_translation(np.multiply(TO_SUN, 0.2))
    mesh = trimesh.creation.box((0.3, 0.3, 0.01)) + roof
    image = photograph(record(drawn_as(solid("box", (0.2,) * 3, (0.9, 0, 0.01)), mesh)))
    assert image[120, 160, 0] < 0.85 * image[120, 120, 0]


@pytest.mark.parametrize("camera", [WIDE, Camera(eye=(0.5, -0.2, 0.06), at=(0.7, -0.2, 0.05), fov=100)])
def test_meshes_are_the_same_whatever_was_drawn_before(record, solid, camera):
    ring = trimesh.creation.torus(0.05, 0.02)
    rings = [drawn_as(solid("box", (0.1,) * 3, (x, -0.2, 0.04)), ring) for x in (0.7, 0.85)]
    recording = record(*rings, ticks=5)
    recording.object_poses[1:, 0, :3] = [(0.6, -0.2, 0.1), (0.5, -0.2, 0.05), (0.2, 0, 0), (1.1, -0.8, 0.6)]
    renderer = Renderer(recording, camera=camera, size=SIZE)
    for time in recording.time:
        assert np.array_equal(renderer.frame(time), Renderer(recording, camera=camera, size=SIZE).frame(time))


def test_a_handle_moves_with_its_slider_and_a_lamp_follows_the_recording(record, solid):
    handle = Shape("sphere", (0.04,) * 3, colour=(1, 0, 0), material="cloth")
    lamp = Shape("sphere", (0.06,) * 3, (0, 0, 0.03), colour=(1, 0.85, 0.35))
    slider = Slider((), axis=(0, 1, 0), travel=0.2, spring=0, handle=(handle,))
    base = solid("box", (0.02,) * 3, (0.9, 0, 0.02), colour=(0, 0, 1), slider=slider, lamp=(lamp,))
    recording = record(base, ticks=3)
    recording.object_joints[:], recording.lights[1] = 0.15, True
    renderer = Renderer(recording, camera=ABOVE, size=SIZE)
    dark, lit, dark_again = (renderer.frame(time).astype(int) for time in recording.time)
    assert centroid(red(dark)) == pytest.approx(from_above((0.9, 0.15, 0.02)), abs=0.5)
    assert lit[120, 160, :2].min() > 240 > 130 > dark[120, 160].max()
    assert np.array_equal(dark, dark_again)


def arrow_pixels(recording, time):
    changed = (photograph(recording, time, show_force=True) != photograph(recording, time)).any(-1)
    return np.nonzero(changed)[1]


def test_force_arrow_points_the_way_of_the_push_and_grows_with_it(record, solid):
    touches = [(tick, force, (0.9, 0, 0), (0, -1, 0)) for tick, force in [(10, 4), (20, 36)]]
    recording = record(solid("box", (0.05,) * 3, (0.9, -0.025, 0.025)), ticks=30, touches=touches)
    assert not len(arrow_pixels(recording, 5 * TICK))
    for tick, metres in [(10, 0.05), (22, 0.15)]:  # A one-tick hit is still there two ticks later.
        columns = arrow_pixels(recording, tick * TICK)
        assert np.bincount(columns).argmax() > columns.mean()  # It is widest at its head.
        assert (columns.min(), columns.max()) == pytest.approx((160 - metres * FOCAL / 1.5, 160), abs=2)


def test_the_two_sides_of_a_grip_do_not_cancel(record, solid):
    touches = [(0, 4, (0.9, 0.1 * side, 0), (0, -side, 0)) for side in (-1, 1)]
    columns = arrow_pixels(record(solid("box", (0.2,) * 3, (0.9, 0, 0.1)), touches=touches), 0)
    assert (columns < 150).sum() == pytest.approx((columns > 170).sum(), rel=0.2)
    assert len(columns)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (((1, 1, 1), (1, 1, 1)), "must differ"),
        (((1, 1), (0, 0, 0)), "three finite numbers"),
        (((1, 1, 1), (0, math.nan, 0)), "three finite numbers"),
        (((1, 1, 1), (0, 0, 0), 180), "between 0 and 180"),
    ],
)
def test_an_impossible_camera_is_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        Camera(*arguments)


def test_an_unknown_material_is_named(record, solid):
    with pytest.raises(ValueError, match=r'"glass".*wood'):
        Renderer(record(solid("box", (0.1,) * 3, (0.5, 0, 0.05), material="glass")))
