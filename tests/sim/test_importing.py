import math
import re
import struct

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.spatial.transform import Rotation

import verbarm
from verbarm.describing import described
from verbarm_sim import objects
from verbarm_sim.commands import RESTING
from verbarm_sim.hulls import Hull, extent
from verbarm_sim.importing import convex, load, solid_from
from verbarm_sim.recording import Recording
from verbarm_sim.scene import Scene
from verbarm_sim.world import World

SIDES = (0.04, 0.05, 0.06)
BOX = '<geometry><box size="0.04 0.05 0.06"/></geometry>'


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("VERBARM_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def write(tmp_path):
    def write(name, contents):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    return write


def box(sides=SIDES, at=(0, 0, 0)):
    return trimesh.creation.box(sides).apply_translation(at)


def ell():
    """An L of three 3 cm cubes, as one closed surface."""
    outline = 0.03 * np.array([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)])
    return trimesh.creation.extrude_triangulation(outline, [(0, 1, 2), (0, 2, 3), (0, 3, 4), (0, 4, 5)], 0.03)


def robot(*inside):
    return f'<robot name="thing">{"".join(inside)}</robot>'


def one_link(geometry=BOX, more=""):
    return robot(f'<link name="a"><collision>{geometry}</collision>{more}</link>')


def mesh_tag(name, scale="1 1 1"):
    return f'<geometry><mesh filename="{name}" scale="{scale}"/></geometry>'


def joint(parent, child, more="", kind="fixed"):
    return f'<joint name="j" type="{kind}"><parent link="{parent}"/><child link="{child}"/>{more}</joint>'


def bounds(shapes):
    return np.array([-extent(shapes, -np.eye(3)), extent(shapes, np.eye(3))])


def spans(solid):
    return np.ptp(bounds(solid.shapes), axis=0)


def made(path, **options):
    return objects.make(described(verbarm.SceneObject(path, **options)), np.random.default_rng(0))


def left_alone(solid, **options):
    with World(Scene((objects.standing(solid, 0.55, 0, 0.3, **options),))) as world:
        for _ in range(40):
            world.step(RESTING)
        return world.cut(0)


def assert_rests(solid, **options):
    recording = left_alone(solid, **options)
    first, last = Rotation.from_quat(recording.object_orientation[[0, -1]])
    assert (first.inv() * last).magnitude() < math.radians(2)
    assert np.ptp(recording.object_position, axis=0).max() < 0.0005


@pytest.mark.parametrize(("name", "kind"), [("a.obj", "obj"), ("a.stl", "stl"), ("A.STL", "stl_ascii")])
def test_a_box_anywhere_in_its_file_is_one_hull_about_its_middle(write, name, kind, monkeypatch):
    monkeypatch.setattr(convex, "_coacd", None)
    solid = made(write(name, box(at=(1, 2, 3)).export(file_type=kind)))
    assert (solid.name, len(solid.shapes)) == ("a", 1)
    for shapes in (solid.shapes, solid.looks):
        assert bounds(shapes) == pytest.approx(np.outer((-0.5, 0.5), SIDES), abs=1e-6)
    assert solid.mass == pytest.approx(600 * math.prod(SIDES), rel=1e-4)


@pytest.mark.parametrize(
    "retyped",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace("\n", "  # größe\n  "),
    ],
)
def test_an_obj_file_reads_the_same_however_it_is_typed(write, retyped):
    text = box().export(file_type="obj", header=None)
    assert load(write("b.obj", retyped(text))).looks == load(write("a.obj", text)).looks


def test_negative_indices_count_back_from_their_own_face(write):
    def part(mesh):
        corners = (f"v {x} {y} {z}\n" for x, y, z in mesh.vertices)
        return "".join(
            [*corners, "vn 0 0 1\n", *(f"f {a}//-1 {b}//-1 {c}//-1\n" for a, b, c in mesh.faces - 8)]
        )

    solid = load(write("a.obj", part(box()) + part(box(at=(0, 0, 0.061)))), up="z")
    assert spans(solid) == pytest.approx((0.04, 0.05, 0.121))


def test_a_binary_stl_may_begin_with_solid_and_have_bytes_to_spare(write):
    data = b"solid caf\xe9".ljust(80) + box().export(file_type="stl")[80:] + b"\n"
    assert spans(load(write("a.stl", data))) == pytest.approx(SIDES)


def test_a_concave_mesh_keeps_its_notch_and_is_decomposed_once(write, monkeypatch, capfd, caplog):
    solid = load(write("ell.stl", ell().export(file_type="stl")))
    assert capfd.readouterr() == ("", "")  # CoACD prints from C.
    assert "Splitting a mesh" in caplog.text
    centre = 0.03 * np.array([5 / 6, 5 / 6, 1 / 2])
    assert bounds(solid.shapes)[0] == pytest.approx(-centre, abs=0.001)
    cells = 0.03 * np.array([(0.5, 0.5, 0.5), (1.5, 0.5, 0.5), (0.5, 1.5, 0.5), (1.3, 1.3, 0.5)])
    assert (Hull.of(solid).distance(cells - centre) < 0).tolist() == [True, True, True, False]
    assert_rests(solid)

    with monkeypatch.context() as patch:
        patch.setattr(convex, "_coacd", None)
        assert load(write("copy.stl", ell().export(file_type="stl"))).shapes == solid.shapes
    for cached in write("cache/hulls/other", "").parent.glob("*.npz"):
        cached.write_bytes(b"damaged")
    assert load(write("again.stl", ell().export(file_type="stl"))).shapes == solid.shapes


def test_convex_parts_are_used_as_they_are(monkeypatch):
    monkeypatch.setattr(convex, "_coacd", None)
    solid = solid_from(box((0.06, 0.06, 0.02)) + box((0.02, 0.02, 0.04), (0, 0, 0.03)))
    assert sorted(shape.mesh.volume for shape in solid.shapes) == pytest.approx([16e-6, 72e-6])
    assert bounds(solid.shapes)[0, 2] == pytest.approx(-0.01 - 0.03 * 16 / 88)


@pytest.mark.parametrize("seed", range(6))
def test_random_pieces_start_at_rest(seed):
    rng = np.random.default_rng(seed)
    pieces = [rng.normal(rng.normal(0, 0.01, 3), 0.015, (20, 3)) for _ in range(1 + seed % 3)]
    assert_rests(solid_from(pieces))


def test_a_tilted_cone_is_set_on_its_base_and_can_be_laid_down():
    cone = trimesh.creation.cone(0.025, 0.1, sections=8)
    solid = solid_from(cone.apply_transform(trimesh.transformations.rotation_matrix(0.3, (1, 1, 0))))
    assert bounds(solid.shapes)[:, 2] == pytest.approx((-0.025, 0.075), abs=1e-4)
    assert bounds(solid.looks) == pytest.approx(bounds(solid.shapes), abs=1e-3)
    assert_rests(solid, lying=True)
    assert objects.standing(solid, 0.5, 0, 0, lying=True).position[2] < 0.02


def test_a_bar_modelled_aslant_is_squared_up():
    bar = box((0.15, 0.03, 0.02)).apply_transform(trimesh.transformations.rotation_matrix(0.6, (0, 0, 1)))
    assert spans(solid_from(bar)) == pytest.approx((0.15, 0.03, 0.02), abs=0.002)


@pytest.mark.parametrize(
    ("at", "up", "height"),
    [
        ((0, 0, 0), None, 0.06),
        ((0, 0, 0.03), None, 0.06),
        ((0, 0.025, 0), None, 0.05),
        ((0, 0, 0), "X", 0.04),
    ],
)
def test_an_obj_stands_on_the_floor_that_it_was_modelled_on(write, at, up, height):
    assert spans(made(write("a.obj", box(at=at).export(file_type="obj")), up=up))[2] == pytest.approx(height)


def test_millimetres_are_named_and_the_size_suggested_mends_them(write):
    path = write("part.stl", box(np.multiply(SIDES, 1000)).export(file_type="stl"))
    with pytest.raises(verbarm.InputError, match=r"part\.stl.*millimetres.*size=0\.06\b"):
        made(path)
    solid = made(path, size=0.06, mass=0.2, friction=0.3, colour="blue")
    assert spans(solid) == pytest.approx(SIDES)
    assert (solid.name, solid.mass, solid.friction) == ("blue part", 0.2, 0.3)
    assert solid.looks[0].colour == objects.COLOURS["blue"]


SQUARES = "".join(
    f"v {x} {y} {z}\n" for z in (0, 0.05) for x, y in ((0, 0), (0.05, 0), (0.05, 0.05), (0, 0.05))
)
WALLS = "f 4 3 2 1\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n"


def test_materials_and_textures_are_baked_and_edits_are_noticed(write, tmp_path):
    texture = np.zeros((8, 8, 3), np.uint8)
    texture[:4, :, 0] = texture[:, 4:, 2] = 255  # The top half has red, and the right half blue.
    write("maps/other", "")
    Image.fromarray(texture).save(tmp_path / "maps/lid.png")
    materials = "newmtl wall\nKd {}\nnewmtl lid\nmap_Kd -s 1 1 1 -clamp on maps\\lid.png\n"
    write("a.mtl", materials.format("0 1 0"))
    lid = "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl lid\nf 5/1 6/2 7/3 8/4\n"
    path = write("a.obj", f"mtllib a.mtl\n{SQUARES}usemtl wall\n{WALLS}{lid}")
    walls, lid = sorted(made(path).looks, key=lambda shape: shape.position[2])
    assert walls.colour == (0, 1, 0)
    x, y, _ = lid.mesh.vertices.T
    clear = (abs(x) > 0.002) & (abs(y) > 0.002)
    assert clear.sum() > 1000
    assert (lid.mesh.colours[clear] == 255 * np.transpose([y > 0, 0 * x, x > 0])[clear]).all()
    write("a.mtl", materials.format("0.5 0 0"))
    assert (0.5, 0, 0) in [shape.colour for shape in made(path).looks]


def test_round_sides_are_smooth_and_their_rims_stay_sharp():
    mesh = solid_from(trimesh.creation.cylinder(0.02, 0.06, sections=24)).looks[0].mesh
    caps = abs(mesh.vertex_normals[:, 2]) > 0.999
    assert caps.sum() == 2 * 25
    assert mesh.vertex_normals[~caps] == pytest.approx(mesh.vertices[~caps] * (50, 50, 0), abs=0.002)


def test_urdf_links_are_merged_with_their_masses_colours_and_frozen_joints(write):
    def link(name, mass, origin=""):
        seen = f'<visual>{origin}{BOX}<material name="teal"/></visual>'
        inertial = f'<inertial>{origin}<mass value="{mass}"/></inertial>'
        return f'<link name="{name}"><collision>{origin}{BOX}</collision>{seen}{inertial}</link>'

    turned = f'<origin xyz="0.045 0 0" rpy="0 0 {math.pi / 2}"/>'
    text = robot(
        '<material name="teal"><color rgba="0 0.5 0.5 1"/></material>',
        link("b", 0.1, '<origin xyz="0.004 0 0"/>'),
        link("a", 0.3),
        joint("a", "b", turned, "revolute"),
    )
    solid = made(write("a.urdf", text))
    centre = np.array([0.045, 0.004, 0]) / 4
    assert solid.mass == pytest.approx(0.4)
    assert bounds(solid.shapes) == pytest.approx([(-0.02, -0.025, -0.03), (0.07, 0.025, 0.03)] - centre)
    assert [(shape.kind, shape.colour) for shape in solid.looks] == 2 * [("box", (0, 0.5, 0.5))]
    assert_rests(solid)


def test_urdf_angles_are_fixed_axis_roll_pitch_yaw(write):
    rotation = Rotation.from_euler("xyz", (math.pi / 2, math.pi / 2, math.pi))
    text = one_link(f'<origin rpy="{math.pi / 2} {math.pi / 2} {math.pi}"/>{BOX}')
    assert spans(load(write("a.urdf", text))) == pytest.approx(abs(rotation.apply(SIDES)))


def test_a_centre_of_mass_left_on_the_base_is_a_placeholder(write):
    text = one_link(f'<origin xyz="0 0 0.03"/>{BOX}', '<inertial><mass value="1"/></inertial>')
    assert bounds(load(write("a.urdf", text)).shapes)[:, 2] == pytest.approx((-0.03, 0.03))


@pytest.mark.parametrize(
    "name", ["../meshes/m.stl", "package://kit/meshes/m.stl", "package://old/meshes/m.stl"]
)
def test_urdf_meshes_are_found_and_scaled(write, name):
    write("kit/meshes/m.stl", box((40, 25, 60)).export(file_type="stl"))
    collada = f"<visual>{mesh_tag('m.dae')}</visual>"
    solid = load(write("kit/urdf/a.urdf", one_link(mesh_tag(name, "0.001 -0.002 0.001"), collada)))
    assert spans(solid) == pytest.approx(SIDES)
    assert np.ptp(bounds(solid.looks), axis=0) == pytest.approx(SIDES)


def test_a_primitive_beside_a_mesh_can_be_simulated(write):
    write("m.stl", box().export(file_type="stl"))
    knob = '<collision><origin xyz="0 0 0.04"/><geometry><sphere radius="0.015"/></geometry></collision>'
    solid = load(write("a.urdf", one_link(mesh_tag("m.stl"), knob)))
    assert spans(solid)[2] == pytest.approx(0.085, abs=0.001)
    assert_rests(solid)


def test_more_primitives_than_bullet_takes_all_collide(write):
    slab = '<collision><origin xyz="0 0 {}"/><geometry><box size="0.06 0.06 0.004"/></geometry></collision>'
    slabs = "".join(slab.format(-0.004 * number) for number in range(20))  # The last is the base.
    assert_rests(load(write("pile.urdf", robot(f'<link name="a">{slabs}</link>'))))


@pytest.mark.parametrize("name", ["a.obj", "a.stl", "a.urdf"])
def test_a_file_with_any_one_slip_is_read_or_refused_by_name(write, name, monkeypatch):
    monkeypatch.setattr(convex, "_coacd", lambda vertices, _: [vertices])
    inertial = '<inertial><origin xyz="0 0 0.01"/><mass value="0.2"/></inertial>'
    text = {
        "a.obj": box().export(file_type="obj", header=None),
        "a.stl": box().export(file_type="stl_ascii"),
        "a.urdf": one_link(f'<origin rpy="0 0 1"/>{BOX}', inertial),
    }[name]
    words, rng, refusals = re.split(r'([\s"])', text), np.random.default_rng(0), []
    for number, place in enumerate(rng.integers(len(words), size=40)):
        slip = rng.choice(["", "0", "-1", "1e300", "1e-300", "nan", "é", "/", "\n", "<"])
        try:
            solid = load(write(f"{number}/{name}", "".join([*words[:place], slip, *words[place + 1 :]])))
        except ValueError as error:
            refusals.append(str(error))
        else:
            assert spans(solid).min() > 0 < solid.mass < 1000
    assert refusals
    assert all(f"{name}: " in each for each in refusals)


ENTITY = '<!DOCTYPE robot [<!ENTITY side "0.05">]>' + one_link(BOX.replace("0.05", "&side;"))
LINKS = f'<link name="a"><collision>{BOX}</collision></link><link name="b"/>'
BAD_FILES = {
    "empty.obj": ("\n", "empty"),
    "prose.obj": ("Dear reader", "no faces"),
    "cloud.obj": (SQUARES, "no faces"),
    "dangling.obj": (SQUARES + "f 1 2 9\n", "vertex that is not there"),
    "zero.obj": (SQUARES + WALLS + "f 1 0 2\n", "numbered from 1"),
    "nan.obj": (SQUARES.replace("0.05", "nan", 1) + WALLS, "finite"),
    "commas.obj": (SQUARES.replace(".", ",") + WALLS, "not a valid OBJ"),
    "sheet.obj": (SQUARES + "f 1 2 3 4\n", "flat"),
    "dense.obj": (SQUARES + "f 1 2 3\n" * 200_001, "limit of 200,000"),
    "motley.obj": (SQUARES + "".join(f"usemtl m{n}\nf 1 2 3\n" for n in range(101)), "101 materials"),
    "prose.stl": ("solid nothing", "no faces"),
    "short.stl": (box().export(file_type="stl")[:-20], "cut short"),
    "dense.stl": (bytes(80) + struct.pack("<I", 200_001) + bytes(50 * 200_001), "limit of 200,000"),
    "scan.ply": ("ply", r"must end in \.urdf, \.obj, \.stl"),
    "torn.urdf": (one_link()[:-9], "not valid XML.*line 1"),
    "long.urdf": (one_link() + " " * 1_000_000, "limit of 1,000,000"),
    "entity.urdf": (ENTITY, "entities, which are never expanded"),
    "world.urdf": ("<sdf/>", "<sdf>, not <robot>"),
    "bare.urdf": (robot('<link name="a"/>'), "no link has"),
    "lost.urdf": (one_link(mesh_tag("gone.obj")), r'"gone\.obj": there is no such file'),
    "collada.urdf": (one_link(mesh_tag("m.dae")), "only OBJ and STL"),
    "words.urdf": (one_link(BOX.replace("0.05", "wide")), "must be 3 finite numbers"),
    "inverted.urdf": (one_link(BOX.replace("0.05", "-0.05")), "not positive"),
    "huge.urdf": (one_link(BOX.replace("0.0", "1")), "millimetres"),
    "unlike.urdf": (one_link(more=f"<visual>{BOX.replace('0.0', '1')}</visual>"), "millimetres"),
    "heavy.urdf": (one_link(more='<inertial><mass value="5000"/></inertial>'), "mass is 5000"),
    "apart.urdf": (robot(LINKS), "one tree"),
    "loop.urdf": (robot(LINKS, joint("a", "b"), joint("b", "a")), "one tree"),
    "orphan.urdf": (robot(LINKS, joint("a", "c")), 'link "c"'),
    "many.urdf": (one_link(more=f"<collision>{BOX}</collision>" * 64), "limit of 64"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(write, name):
    contents, cause = BAD_FILES[name]
    with pytest.raises(verbarm.InputError, match=f"{name}: .*{cause}"):
        made(write(name, contents))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(verbarm.InputError, match=r"mug\.obj: there is no such file"):
        made(tmp_path / "mug.obj")


def test_an_object_from_a_file_is_picked_up_and_its_recording_outlives_the_file(agent, write, tmp_path):
    path = write("tin.obj", trimesh.creation.cylinder(0.025, 0.06).export(file_type="obj"))
    episode = agent.do("pick up", obj=str(path), seed=1)
    assert (episode.failure, episode.target) == (None, "tin")
    path.unlink()
    with (tmp_path / "tin.npz").open("wb") as file:
        episode.recording.write(file)
    assert Recording.load(tmp_path / "tin.npz").scene == episode.recording.scene
