"""Several commands in one world."""

import av
import numpy as np
import pytest

import verbarm


@pytest.fixture(scope="module")
def stacked(agent):
    with agent.open("blocks") as world:
        world.do("pick up", "Red  Block")
        world.do("put down", on="blue block")
    return world


def test_a_block_ends_on_the_block_named(stacked):
    assert [(each.target, each.failure) for each in stacked.episodes] == [("red block", None)] * 2
    red, blue = (
        stacked.episodes[-1].recording.object_poses[-1, stacked.objects.index(name), :3]
        for name in ("red block", "blue block")
    )
    assert red[2] - blue[2] == pytest.approx(0.05, abs=0.002)
    assert np.hypot(*(red - blue)[:2]) < 0.025


def test_each_command_starts_where_the_last_ended(stacked):
    first, second = (each.recording for each in stacked.episodes)
    assert (first.joint_angles[-1] == second.joint_angles[0]).all()
    assert (first.object_poses[-1] == second.object_poses[0]).all()


@pytest.mark.parametrize(("show_net", "width"), [(False, 160), (True, 320)])
def test_one_movie_shows_every_command(stacked, tmp_path, show_net, width):
    path = stacked.save_movie(tmp_path / "all.mp4", size=(160, 120), fps=5, show_net=show_net)
    with av.open(path) as movie:
        frames = list(movie.decode(video=0))
    assert frames[0].width == width
    assert len(frames) == pytest.approx(5 * sum(each.recording.time[-1] for each in stacked.episodes), abs=2)


def test_a_closed_world_refuses_commands(stacked):
    with pytest.raises(verbarm.InputError, match="closed"):
        stacked.do("push")


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ({"obj": "block"}, "red block, blue block, pink block"),
        ({"obj": "red blok"}, 'Did you mean "red block"'),
        ({"obj": "red block", "on": "red block"}, "itself"),
        ({"on": "shelf"}, "shelf"),
        ({"obj": verbarm.SceneObject("cube")}, "already set"),
    ],
)
def test_a_bad_name_is_refused_and_nothing_happens(agent, names, message):
    with agent.open("blocks") as world:
        with pytest.raises(verbarm.InputError, match=message):
            world.do("put down", **names)
        with pytest.raises(verbarm.InputError, match="nothing to film"):
            world.save_movie("never.mp4")


def test_the_first_command_finds_an_object_that_suits_it(agent):
    with agent.open("blocks") as world:
        assert world.perform({"schema": "depress"}).target == "button"


def test_the_staged_object_can_be_described_again(agent):
    cube = verbarm.SceneObject("cube", mass=0.2)
    with agent.open(seed=2) as world:
        episodes = [world.do("pick up", cube), world.do("put down", cube), world.do("touch", "cube")]
    assert [each.failure for each in episodes] == [None] * 3
    assert len(world.objects) == 1


def test_the_world_goes_on_after_a_failure(agent):
    with agent.open("blocks") as world:
        assert not world.do("pick up", "button").succeeded
        assert world.do("pick up", "pink block").succeeded


@pytest.mark.parametrize("seed", range(6))
def test_a_chosen_object_suits_the_commands_to_come(agent, seed):
    with agent.open(seed=seed) as world:
        assert "button" not in world.do("push", then=["pull"]).target


def test_a_modifier_that_the_action_cannot_carry_is_reported(agent):
    assert agent.do("push left", "button").passed_over == ("left",)
    assert agent.do("push left", "box").passed_over == agent.do("push gently", "button").passed_over == ()


@pytest.mark.parametrize("call", [lambda arm: arm.do({"schema": "lift"}), lambda arm: arm.perform("lift")])
def test_a_goal_and_a_command_are_not_mistaken_for_each_other(agent, call):
    with pytest.raises(verbarm.InputError, match="such as"):
        call(agent)


def test_a_closed_world_learns_no_word(agent):
    with agent.open() as world:
        pass
    with pytest.raises(verbarm.InputError, match="closed"):
        world.obey("to bob, lift it then put it down")
