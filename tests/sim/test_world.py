import io

import numpy as np
import pytest

from verbarm import SceneObject
from verbarm.staging import with_one_on_top
from verbarm_sim.commands import RESTING
from verbarm_sim.objects import make, standing
from verbarm_sim.physics import Physics
from verbarm_sim.recording import GRAVITY, TICK, Recording
from verbarm_sim.scene import Scene
from verbarm_sim.world import World


def test_a_200_kg_box_does_not_move_and_the_failure_says_why(agent):
    episode = agent.do("push", SceneObject("box", mass=200), seed=1)
    assert episode.failure == "too heavy"
    assert np.ptp(episode.recording.object_position, axis=0).max() < 0.002


def test_a_frictionless_cube_cannot_be_lifted_in_a_grasp(agent):
    goal = {"schema": "lift", "posture": "grasp"}
    slippery, rough = (
        agent.perform(goal, SceneObject("cube", mass=0.2, friction=mu), seed=1) for mu in (0, 0.7)
    )
    assert rough.succeeded
    assert not slippery.succeeded
    assert slippery.recording.object_position[-1, 2] < 0.04


@pytest.mark.parametrize("seed", range(3))
def test_a_shove_is_faster_than_a_push(agent, seed):
    def top_speed(verb):
        positions = agent.do(verb, SceneObject("box", mass=0.8), seed=seed).recording.object_position
        return np.linalg.norm(np.diff(positions, axis=0), axis=1).max() / TICK

    assert top_speed("shove") > 1.5 * top_speed("push")


def test_a_loaded_arm_moves_more_slowly(agent):
    light, heavy = (
        agent.perform({"schema": "lift"}, SceneObject("box", mass=mass), seed=1) for mass in (0.2, 5)
    )
    assert light.succeeded and heavy.succeeded
    assert heavy.measurements["dur"] > 1.2 * light.measurements["dur"]


def test_a_released_box_stops_where_coulomb_friction_predicts(agent):
    box = SceneObject("box", mass=0.5, friction=0.25, yaw=0, position=(0.5, -0.3))
    recording = agent.perform({"schema": "slide", "dir": "left", "accel": "high"}, box, seed=1).recording
    released = np.flatnonzero(recording.contact_force)[-1] + 1
    y = recording.object_position[:, 1]
    speed = (y[released + 1] - y[released - 1]) / (2 * TICK)
    assert speed > 0.4
    assert y[-1] - y[released] == pytest.approx(speed**2 / (2 * 0.25 * GRAVITY), rel=0.12)


def test_effort_in_holding_still_is_the_weight(agent):
    episode = agent.perform({"schema": "lift", "accel": "zero"}, SceneObject("box", mass=2.0), seed=1)
    assert episode.measurements["force"] == pytest.approx(2.0 * GRAVITY, rel=0.05)


@pytest.mark.parametrize(("level", "least", "most"), [("low", 1.5, 8), ("med", 8, 25), ("high", 25, 55)])
def test_move_arm_regulates_contact_force(agent, level, least, most):
    episode = agent.perform(
        {"schema": "touch", "posture": "palm", "force": level, "dur": "med"}, "box", seed=1
    )
    dwell = next(firing for firing in episode.trace if firing.transition == "dwell")
    steady = episode.recording.contact_force[round(dwell.end / TICK) - 10 : round(dwell.end / TICK)]
    assert least < steady.min() <= steady.max() < most
    assert np.ptp(steady) < 0.15 * steady.mean()


def test_a_seed_repeats_bit_for_bit_after_other_episodes(agent):
    first = agent.do("pick up", "cube", seed=5).recording
    agent.do("shove", "box", seed=6), agent.do("press", "button", seed=7)
    second = agent.do("pick up", "cube", seed=5).recording
    for name in ("joint_angles", "commands", "torques", "object_poses", "contacts"):
        assert getattr(first, name).tobytes() == getattr(second, name).tobytes()


def test_stored_commands_alone_reproduce_the_episode(agent):
    recording = agent.do("turn", "cube", seed=2).recording
    with World(recording.scene) as world:
        for command in recording.commands[1:]:
            world.step(command)
        assert world.cut(0).object_poses.tobytes() == recording.object_poses.tobytes()


def test_a_scene_holds_many_objects_and_they_stay_at_rest():
    rng = np.random.default_rng(0)
    kinds = ["cube", "rod", "bead", "ball", "button"] * 4
    solids = [
        standing(make(SceneObject(kind), rng), 0.5 + 0.1 * (n // 5), 0.1 * (n % 5), 0)
        for n, kind in enumerate(kinds)
    ]
    with World(Scene(tuple(solids))) as world:
        for _ in range(60):
            world.step(world.cut(0).commands[-1])
        final = world.cut(0).object_poses[-1, :, :3]
    assert final == pytest.approx(np.array([solid.position for solid in solids]), abs=0.001)


@pytest.mark.parametrize("command", [np.zeros(3), np.full(38, np.nan)])
def test_a_bad_command_is_refused(command):
    with World(Scene(())) as world, pytest.raises(ValueError, match="command"):
        world.step(command)


def test_a_recording_survives_a_file(agent, tmp_path):
    recording, file = agent.do("press", "button", seed=0).recording, io.BytesIO()
    recording.write(file)
    (tmp_path / "whole.npz").write_bytes(file.getvalue())
    (tmp_path / "cut.npz").write_bytes(file.getvalue()[:1000])
    loaded = Recording.load(tmp_path / "whole.npz")
    assert (loaded.scene, loaded.skeleton) == (recording.scene, recording.skeleton)
    assert loaded.fingertips.tobytes() == recording.fingertips.tobytes()
    assert loaded.contact_force.tobytes() == recording.contact_force.tobytes()
    with pytest.raises(ValueError, match=r"cut\.npz"):
        Recording.load(tmp_path / "cut.npz")


@pytest.mark.parametrize("seed", range(3))
def test_a_tower_of_four_stands(seed):
    rng = np.random.default_rng(seed)
    scene = Scene((standing(make(SceneObject("cube"), rng), 0.5, 0, 0),))
    for _ in range(3):
        scene = with_one_on_top(scene, make(SceneObject("cube"), rng), rng)
    with World(scene) as world:
        for _ in range(300):
            top = world.step(RESTING).objects[3][:3]
    assert top == pytest.approx(scene.objects[3].position, abs=0.002)


@pytest.mark.parametrize("seed", range(4))
def test_a_flailing_arm_never_meets_anything_in_a_long_step(seed, monkeypatch):
    rng, step, depths = np.random.default_rng(seed), Physics.step, {TICK: [], TICK / 2: []}

    def watched(physics, *settings):
        points = step(physics, *settings)
        depths[physics._step].append(-physics.room(1.0))
        return points

    monkeypatch.setattr(Physics, "step", watched)
    with World(Scene((standing(make(SceneObject("box"), rng), 0.5, -0.2, 0.0),))) as world:
        for _ in range(15):
            command = rng.uniform(-1, 1, len(RESTING)) * rng.choice([0.1, 0.5, 1.0])
            for _ in range(20):
                world.step(command)
    assert max(depths[TICK / 2]) > 0
    assert max(depths[TICK]) < 0


def test_long_steps_follow_the_same_path_as_short_ones(agent, monkeypatch):
    usual = agent.do("pick up", "cube", seed=2).recording
    monkeypatch.setattr(Physics, "crowded", True)
    short = agent.do("pick up", "cube", seed=2).recording
    reach = slice(usual.touches["tick"][0])
    assert 0 < np.abs(usual.fingertips[reach] - short.fingertips[reach]).max() < 0.001


def test_a_drawer_runs_alike_whatever_step_the_engine_last_took(agent):
    def travel(steps_before):
        with World(Scene(()), steps_per_tick=steps_before) as world:
            world.step(RESTING)
        return agent.do("pull", SceneObject("drawer", opened=0.0), seed=1).recording.object_joints

    assert np.array_equal(travel(2), travel(8))


def test_a_world_that_is_dropped_gives_its_engine_back():
    clients = {World(Scene(()))._physics._client.number for _ in range(5)}
    assert len(clients) == 1
