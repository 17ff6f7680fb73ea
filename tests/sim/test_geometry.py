import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from verbarm_sim import hand, paths, rotations
from verbarm_sim.commands import COMMAND, REST
from verbarm_sim.hulls import Hull, sides
from verbarm_sim.kinematics import ARM, LOWER, PALM, UPPER, solve, solve_many
from verbarm_sim.scene import Scene, Solid
from verbarm_sim.shapes import Shape
from verbarm_sim.skeleton import DIGITS, human
from verbarm_sim.world import World

RANDOM = Rotation.random(200, random_state=0)


def test_rotations_agree_with_scipy():
    assert rotations.matrix(RANDOM.as_quat()) == pytest.approx(RANDOM.as_matrix())
    assert rotations.quaternion(RANDOM.as_matrix()) == pytest.approx(RANDOM.as_quat(canonical=True))
    assert rotations.rotation_vector(RANDOM.as_matrix()) == pytest.approx(RANDOM.as_rotvec())
    assert rotations.about(rotations.unit(RANDOM.as_rotvec()), RANDOM.magnitude()) == pytest.approx(
        RANDOM.as_matrix()
    )


def test_forward_kinematics_undoes_inverse_kinematics():
    rng = np.random.default_rng(0)
    wrists = rng.uniform((0.2, -0.4, 0.05), (0.6, 0.1, 0.3), (200, 3))
    swivels = rng.uniform(-0.2, 1.5, 200)
    arm, elbows, _ = solve_many(wrists, RANDOM.as_matrix(), swivels)
    positions, frames = human().frames(np.hstack([arm, np.zeros((200, 11))]))
    assert positions[:, PALM] == pytest.approx(wrists, abs=1e-5)
    assert frames[:, PALM] == pytest.approx(RANDOM.as_matrix(), abs=1e-3)
    assert positions[:, human().index["elbow"]] == pytest.approx(elbows, abs=1e-5)
    assert solve(wrists[0].tolist(), RANDOM[0].as_matrix().tolist(), swivels[0])[0] == pytest.approx(arm[0])


def test_forward_kinematics_agrees_with_bullet():
    command = np.concatenate([REST, human().column("torque")])
    command[ARM] += 0.15
    with World(Scene(())) as world:
        for _ in range(30):
            observation = world.step(COMMAND.shares(command))
    positions, frames = human().frames(np.array(observation.joint_angles))
    assert positions[PALM] == pytest.approx(observation.hand[:3], abs=1e-5)
    assert frames[PALM] == pytest.approx(Rotation.from_quat(observation.hand[3:]).as_matrix(), abs=1e-5)


def test_the_rest_pose_is_within_the_joint_limits():
    assert (LOWER < REST).all() and (REST < UPPER).all()


@pytest.mark.parametrize(("digit", "y"), [("thumb", 0.01), ("index", 0.031), ("ring", -0.0105)])
def test_a_digit_puts_its_tip_where_it_is_asked(digit, y):
    angles = np.zeros(len(REST))
    angles[PALM + 1 :][hand.JOINTS[digit]] = hand.reaching(digit, (0.08, y, -0.07))
    positions, frames = human().frames(angles)
    tip = human().fingertips(positions, frames)[DIGITS.index(digit)] - positions[PALM]
    assert tip == pytest.approx([0.08, y, -0.07], abs=1e-6)


def test_minimum_jerk_peaks_at_fifteen_eighths_of_the_mean_speed():
    assert np.diff(paths.progress(2.0)).max() * 120 == pytest.approx(15 / 8, rel=1e-3)


def test_fitts_time_grows_by_a_constant_for_each_doubling():
    first, second, third = (paths.fitts_time(distance, width=1e-4) for distance in (0.1, 0.2, 0.4))
    assert third - second == pytest.approx(second - first, rel=0.01)
    assert second > first


def test_a_turned_box_is_met_where_geometry_says():
    solid = Solid("box", "box", (Shape("box", (0.2, 0.1, 0.06)),), 1.0, 0.5, (0, 0, 0))
    hull = Hull.around(solid.shapes, np.array([0.5, 0, 0.03]), Rotation.from_euler("z", 0.3).as_matrix())
    point, normal = hull.entry(hull.centre, rotations.X)
    assert point == pytest.approx([0.5 - 0.1 / np.cos(0.3), 0, 0.03])
    assert normal == pytest.approx([-np.cos(0.3), -np.sin(0.3), 0])
    assert np.isnan(hull.entry(hull.centre + rotations.Z, rotations.X)[0]).all()
    assert hull.distance(np.array([[0.5, 0, 0.08], [0.5, 0, 0.05]])) == pytest.approx([0.02, -0.01])
    assert sides(solid) == pytest.approx([0.06, 0.1, 0.2])
