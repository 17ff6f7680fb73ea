"""Print a peer's speed as JSON, in CPU time. `speed.py` runs this in the peer's own environment.

PEER_PYTHON experiments/time_peer.py panda-gym|meta-world|adroit
"""

import json
import os
import sys
import time

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "MUJOCO_GL": "osmesa", "LP_NUM_THREADS": "1"}
report = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # Some print from C.

import gymnasium  # noqa: E402

SECONDS = 3.0  # Of CPU time for each figure.


def panda_gym(width, height):
    import panda_gym  # noqa: F401

    env = gymnasium.make("PandaPickAndPlace-v3", render_width=width, render_height=height)
    return env, None, {"step": env.unwrapped.sim.dt, "physics_hz": 500, "joints": 9}


def mujoco_facts(env):
    model = env.unwrapped.model
    return {"step": env.unwrapped.dt, "physics_hz": round(1 / model.opt.timestep), "joints": int(model.nu)}


def meta_world(width, height):
    import metaworld  # noqa: F401
    from metaworld.policies import SawyerPickPlaceV3Policy

    options = {"render_mode": "rgb_array", "width": width, "height": height, "camera_name": "corner"}
    env = gymnasium.make("Meta-World/MT1", env_name="pick-place-v3", **options)
    return env, SawyerPickPlaceV3Policy().get_action, mujoco_facts(env) | {"joints": 9}


def adroit(width, height):
    import gymnasium_robotics  # noqa: F401

    env = gymnasium.make("AdroitHandRelocate-v1", render_mode="rgb_array", width=width, height=height)
    return env, None, mujoco_facts(env)


def run(env, policy, render):
    """Steps and successes for each CPU second. Without a policy, actions are random."""
    steps = successes = 0
    observation, _ = env.reset(seed=0)
    if render:
        assert env.render().std() > 1, "blank frame"
    start = time.process_time()
    while time.process_time() - start < SECONDS:
        action = policy(observation) if policy else env.action_space.sample()
        observation, _, terminated, truncated, info = env.step(action)
        steps += 1
        if render:
            env.render()
        if terminated or truncated or (policy and info["success"]):
            successes += bool(policy and info["success"])
            observation, _ = env.reset()
    spent = time.process_time() - start
    return steps / spent, successes / spent


def main():
    make = {"panda-gym": panda_gym, "meta-world": meta_world, "adroit": adroit}[sys.argv[1]]
    env, policy, facts = make(640, 480)
    steps, successes = run(env, policy, render=False)
    frames = run(env, policy, render=True)[0]
    env.close()
    figures = {
        "rate": steps * facts["step"],
        "successes": successes,
        "frame": 1 / frames - 1 / steps,
        "pixel_steps": run(*make(128, 128)[:2], render=True)[0],
    }
    print(json.dumps(facts | figures), file=report, flush=True)


main()
