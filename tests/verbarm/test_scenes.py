import itertools
import re

import numpy as np
import pytest
import trimesh
from scipy.optimize import linprog
from scipy.spatial.transform import Rotation

import verbarm
from verbarm.describing import described
from verbarm.scenes import load_scene
from verbarm_sim.commands import RESTING
from verbarm_sim.objects import overlap
from verbarm_sim.scene import Disturbance, Solid
from verbarm_sim.shapes import Shape
from verbarm_sim.world import World


@pytest.fixture
def scene(tmp_path):
    def read(text, seed=0):
        path = tmp_path / "scene.toml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_scene(path, np.random.default_rng(seed))

    return read


def entry(name="a", kind="cube", **fields):
    lines = [f"{key} = {value!r}".replace("True", "true") for key, value in fields.items()]
    return "\n".join(["[[objects]]", f'name = "{name}"', f'kind = "{kind}"', *lines, ""])


def drift(scene):
    with World(scene) as world:
        for _ in range(30):
            world.step(RESTING)
        return np.ptp(world.cut(0).object_poses[..., :3], axis=0).max()


def test_the_blocks_scene_has_its_objects_and_stands_still():
    blocks = load_scene("Blocks", np.random.default_rng(0))
    assert [each.name for each in blocks.objects] == [
        "red block",
        "blue block",
        "pink block",
        "drawer",
        "button",
    ]
    assert drift(blocks) < 0.001


def test_the_button_toggles_its_light(agent):
    with agent.open(scene="blocks") as world:
        goal = {"schema": "depress", "aspect": "once"}
        lights = [world.perform(goal, obj="button").recording.lights[[0, -1], -1].tolist() for _ in range(2)]
    assert lights == [[False, True], [True, False]]


def test_what_a_file_states_is_kept(scene):
    disturbance = '[[disturbances]]\nobject = "Big  One"\nrise = 0.02\nload = 2\n'
    text = entry() + entry("big one", size=0.07, mass=0.4, friction=0.5, position=[0.5, 0.1], yaw=0.5)
    read = scene("noise = 0.003\n" + text + disturbance)
    big = read.objects[1]
    assert (big.mass, big.friction, big.position) == (0.4, 0.5, pytest.approx((0.5, 0.1, 0.035)))
    assert Rotation.from_quat(big.orientation).as_rotvec() == pytest.approx((0, 0, 0.5))
    assert (read.noise, read.disturbances) == (0.003, (Disturbance(1, rise=0.02, load=2),))


def test_windows_and_capitals_make_no_difference(scene):
    text = entry(position=[0.5, 0], colour="red")
    assert scene("\ufeff" + text.upper().replace("\n", "\r\n")) == scene(text)


def test_accents_are_composed_as_a_keyboard_types_them(scene):
    assert scene(entry("Cafe\u0301") + entry(on="caf\xe9")).objects[0].name == "caf\xe9"


def test_a_stack_stands_in_any_order(scene):
    read = scene(entry("top", size=0.04, on="middle") + entry("middle", size=0.05, on="a") + entry(size=0.06))
    assert [each.position[2] for each in read.objects] == pytest.approx([0.13, 0.085, 0.03])
    assert drift(read) < 0.002


def test_objects_left_to_chance_stand_apart_and_follow_the_seed(scene):
    text = "".join(entry(f"cube {number}") for number in range(8))
    read = scene(text, seed=4)
    assert read == scene(text, seed=4) != scene(text, seed=5)
    assert drift(read) < 0.001


def test_a_mesh_is_found_beside_its_scene(scene, tmp_path):
    trimesh.creation.box((40, 50, 60)).export(tmp_path / "Part.stl")
    (solid,) = scene('[[objects]]\nkind = "Part.stl"\nsize = 0.06').objects
    assert (solid.name, solid.position[2]) == ("part", pytest.approx(0.03))


def test_what_is_on_a_hollow_object_starts_on_its_floor(scene, tmp_path):
    floor = trimesh.creation.box(bounds=[(-0.1, -0.1, 0), (0.1, 0.1, 0.01)])
    walls = [trimesh.creation.box(bounds=[(x, -0.1, 0.011), (x + 0.01, 0.1, 0.06)]) for x in (-0.1, 0.09)]
    trimesh.util.concatenate([floor, *walls]).export(tmp_path / "tray.stl")
    read = scene(entry("tray", "tray.stl", position=[0.55, 0]) + entry(size=0.05, on="tray"))
    assert read.objects[1].position[2] == pytest.approx(0.01 + 0.025)
    assert drift(read) < 0.0025


def test_a_carton_stands_across_its_posts_and_can_be_lifted(agent, tmp_path):
    trimesh.creation.box((0.2, 0.13, 0.13)).export(tmp_path / "carton.stl")
    (tmp_path / "a.toml").write_text(
        entry("carton", "carton.stl", on_stand=True, mass=0.5, position=[0.55, -0.2])
    )
    with agent.open(tmp_path / "a.toml") as world:
        assert world.perform({"schema": "lift", "posture": "platform"}, "carton").failure is None


@pytest.mark.parametrize("kind", ["box", "rod", "cap.stl"])
def test_a_stand_is_upright_and_under_what_it_holds(scene, tmp_path, kind):
    corners = [
        (x * wide, y * wide, z) for x in (-1, 1) for y in (-1, 1) for wide, z in ((0.05, 0), (0.1, 0.05))
    ]
    trimesh.convex.convex_hull(corners).export(tmp_path / "cap.stl")
    read = scene(entry(kind=kind, on_stand=True, position=[0.55, 0]) + "lying = true\n" * (kind != "cap.stl"))
    assert Rotation.from_quat(read.objects[1].orientation).as_rotvec() == pytest.approx((0, 0, 0), abs=1e-6)
    assert drift(read) < 0.002


def test_a_scene_with_any_one_slip_is_read_or_refused_with_a_message(scene):
    text = "noise = 0.003\n" + entry(size=0.06, position=[0.5, 0.1]) + entry("b", on="a", colour="red", yaw=1)
    words = re.split(r"(\W)", text + '[[disturbances]]\nobject = "b"\nshift = [0, 0.1, 0]\n')
    slips = [
        "",
        "0",
        "-1",
        "1e99",
        "nan",
        "true",
        '""',
        "[]",
        "{}",
        "[[1]]",
        "é",
        ".",
        "/",
        "~",
        "2020-01-01",
    ]
    rng, refusals = np.random.default_rng(0), []
    for place in rng.integers(len(words), size=200):
        try:
            scene("".join([*words[:place], rng.choice(slips), *words[place + 1 :]]))
        except verbarm.InputError as error:
            refusals.append(str(error))
    assert 100 < len(refusals) < 200
    assert all("scene.toml: " in each and "\n" not in each for each in refusals)


@pytest.mark.parametrize(
    ("thing", "cause"),
    [
        (5, "not 5"),
        ({"kind": "cube"}, "a file or a SceneObject"),
        (verbarm.SceneObject(None), "not None"),
        (verbarm.SceneObject("cube", mass="heavy"), "mass must be .* not 'heavy'"),
        (verbarm.SceneObject("cube", position=0.5), "two finite numbers"),
        (verbarm.SceneObject("cube", position=(50, -10)), "off the table.*metres"),
        (verbarm.SceneObject("cube", yaw=90), "radians"),
        (verbarm.SceneObject("rod", lying="no"), "true or false"),
    ],
)
def test_a_bad_description_is_refused_with_the_cause(thing, cause):
    with pytest.raises(verbarm.InputError, match=cause):
        described(thing)


def test_a_position_may_be_an_array():
    assert described(verbarm.SceneObject("cube", position=np.array([0.5, 0.1]))).position == (0.5, 0.1)


def test_overlap_of_boxes_agrees_with_a_linear_programme():
    rng, outcomes = np.random.default_rng(0), []
    for _ in range(100):
        solids, planes, limits = [], [], []
        for _ in range(2):
            size, position, rotation = (
                rng.uniform(0.02, 0.1, 3),
                rng.normal(0, 0.03, 3),
                Rotation.random(rng=rng),
            )
            shapes = (Shape("box", tuple(size)),)
            solids.append(Solid("", "", shapes, 1, 1, tuple(position), tuple(rotation.as_quat())))
            for (axis, side), sign in itertools.product(
                zip(rotation.as_matrix().T, size, strict=True), (1, -1)
            ):
                planes.append([*(sign * axis), 1])
                limits.append(side / 2 + sign * axis @ position)
        depth = -linprog([0, 0, 0, -1], planes, limits, bounds=(None, None)).fun  # Of a point inside both.
        if abs(depth) > 0.001:
            outcomes.append(overlap(*solids))
            assert outcomes[-1] == (depth > 0)
    assert 0.2 < np.mean(outcomes) < 0.8


def test_objects_may_touch(scene):
    scene("".join(entry(str(y), size=0.05, position=[0.5, y], yaw=0) for y in (0, 0.05)))


HERE = {"position": [0.5, 0]}
BAD_SCENES = [
    (entry(**HERE) + entry("b", position=[0.52, 0]), r'"b" at \(0.52, 0\) overlaps "a"'),
    (
        entry("drawer", "drawer", opened=1, size=0.25, **HERE) + entry(position=[0.5, 0.01]),
        'overlaps "drawer"',
    ),
    (entry(kind="box", size=0.4, position=[0.3, -0.35]), "overlaps .the resting hand"),
    (entry(position=[1.1, 0]), '"a" .* out of reach'),
    (entry(position=[0.05, 0]), "off the table"),
    (entry(**HERE) + entry("b", on="a", position=[0.6, 0]), "off the a"),
    (entry(on="b") + entry("b", on="a"), "circle"),
    (entry(on="shelf"), 'Unknown object "shelf"'),
    (entry() + entry("A"), 'Two things are called "a"'),
    (entry(kind="cub"), 'Did you mean "cube"'),
    (entry(kind="gone.obj"), r"gone\.obj: there is no such file"),
    (entry(color="red"), 'number 1: Unknown key "color". Did you mean "colour"'),
    (entry(mass="heavy"), "`mass` cannot be 'heavy'"),
    (entry(mass=float("nan")), "`mass` cannot be nan"),
    (entry(size=50), "size must be from 0.01 to 0.5"),
    (entry(position=[0.5]), "too few numbers"),
    (entry(yaw=90), "radians, so 90 degrees is 1.571"),
    (entry(lamp=True), "Only a button"),
    (entry(up="y"), "Only an object from a file"),
    ("".join(entry(str(number), "box") for number in range(12)), "no room left"),
    ("".join(entry(str(number)) for number in range(31)), "from 1 to 30 objects"),
    ("noise = 3\n" + entry(), "`noise` must be from 0 to 0.05"),
    (entry() + '[[disturbances]]\nobject = "b"', 'Unknown object "b"'),
    (entry() + '[[disturbances]]\nobject = "a"\nshift = [30, 0, 0]', "`shift` is at most"),
    (entry(kind="button") + '[[disturbances]]\nobject = "a"', "fixed to the table"),
    ("", "`objects` is missing"),
    ("[[objects]]\nname = 'a'", "`kind` is missing"),
    ("[objects]\nkind = 'cube'", "double brackets"),
    (entry() + "mass = 1\nMass = 2", "given twice"),
    (entry(position=[0.5, "left"]), "`position` cannot hold 'left'"),
    ("[[objects]\n", "not TOML.*line 1"),
    (b"\xff\xfe[\0", "not TOML in UTF-8"),
    ("#" * 1_000_001, "past the limit"),
]


@pytest.mark.parametrize(("text", "cause"), BAD_SCENES, ids=[cause for _, cause in BAD_SCENES])
def test_a_bad_scene_is_refused_with_the_cause(scene, text, cause):
    with pytest.raises(verbarm.InputError, match=rf"scene\.toml: .*{cause}"):
        scene(text)


@pytest.mark.parametrize(
    ("name", "cause"), [("block", 'Did you mean "blocks"'), ("gone.toml", "No such file")]
)
def test_an_unknown_scene_is_named(name, cause):
    with pytest.raises(verbarm.InputError, match=cause):
        load_scene(name, np.random.default_rng(0))
