"""Opens exports with LeRobot and Hugging Face's datasets, and runs Stable-Baselines3's `check_env`.

pip install -e '.[lerobot]' 'lerobot[dataset]' stable-baselines3    # LeRobot needs Python 3.12 and FFmpeg.
python experiments/exports.py [lerobot] [videofolder] [sb3]
"""

import os
import sys
import warnings
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import gymnasium
import numpy as np

import verbarm
from verbarm.exporting import reset_arguments

SEED = 202
SETUPS = (
    verbarm.Setup(),
    verbarm.Setup("wrist", 15, ("pixels", "wrist_pixels", "depth", "segmentation"), (128, 96)),
)


def psnr(image: np.ndarray, truth: np.ndarray) -> float:
    return float(-10 * np.log10(np.mean((image / 255 - truth / 255) ** 2) + 1e-12))


def lerobot(folder: Path) -> None:
    scenarios = verbarm.generate(8, folder / "set", seed=SEED, split="train", video=False)
    for number, setup in enumerate(SETUPS):
        result = verbarm.export(scenarios, folder / str(number), format="lerobot", setup=setup, failures=True)
        for backend in ("torchcodec", "pyav") if setup.cameras else ("pyav",):
            replay(result.folder, setup, backend, [scenario.command for scenario in scenarios])
        train_and_edit(result.folder)


def replay(out: Path, setup: verbarm.Setup, backend: str, commands: list[str]) -> None:
    """Give each action that LeRobot reads to the environment, and compare what both then hold."""
    from lerobot.datasets.lerobot_dataset import LeRobotDataset

    dataset = LeRobotDataset("local/verbarm", root=out, video_backend=backend, depth_output_unit="m")
    assert (dataset.num_episodes, dataset.fps) == (len(commands), setup.rate)
    fidelity, done = [], True
    with setup.make() as env:
        for frame in (dataset[index] for index in range(len(dataset))):
            episode = int(frame["episode_index"])
            assert done == (frame["frame_index"] == 0)
            if done:
                observation, _ = env.reset(**reset_arguments(out, episode))
            assert frame["task"] == commands[episode]
            for name in observation.keys() - {"command"}:
                truth = observation[name]
                if name not in setup.cameras:
                    key = "observation.state" if name == "agent_pos" else f"observation.{name}"
                    np.testing.assert_array_equal(frame[key].numpy(), truth)
                    continue
                image = frame[f"observation.images.{name}"].numpy().transpose(1, 2, 0)
                if name.endswith("pixels"):
                    fidelity.append(psnr(image * 255, truth))
                else:
                    np.testing.assert_array_equal(image if name == "depth" else (image * 255).round(), truth)
            observation, reward, terminated, truncated, _ = env.step(frame["action"].numpy())
            done = terminated or truncated
            assert (frame["next.reward"], frame["next.done"]) == (reward, done)
    colour = (
        f"; colour by {backend} {np.mean(fidelity):.1f} dB, at worst {min(fidelity):.1f}" if fidelity else ""
    )
    print(f"lerobot {version('lerobot')}: {len(dataset)} {setup.actions} actions replay exactly{colour}")


def train_and_edit(out: Path) -> None:
    """One step of LeRobot's ACT policy, normalised by our statistics, and its own tools for editing."""
    import torch
    from lerobot.datasets.dataset_tools import delete_episodes, merge_datasets
    from lerobot.datasets.lerobot_dataset import LeRobotDataset
    from lerobot.policies.act.configuration_act import ACTConfig
    from lerobot.policies.factory import make_policy, make_pre_post_processors

    plain = LeRobotDataset("local/verbarm", root=out)
    fewer = delete_episodes(plain, [1], out.with_suffix(".fewer"), "local/fewer")
    merged = merge_datasets([plain, plain], "local/merged", out.with_suffix(".merged"))
    assert (fewer.num_episodes, len(merged)) == (plain.num_episodes - 1, 2 * len(plain))
    assert torch.equal(merged[len(merged) - 1]["action"], plain[len(plain) - 1]["action"])

    config = ACTConfig(chunk_size=5, n_action_steps=5, pretrained_backbone_weights=None, device="cpu")
    policy_ready = out
    if plain.meta.image_keys:  # ACT takes colour alone.
        setup = verbarm.Setup("wrist", 15, ("pixels", "wrist_pixels"))
        policy_ready = verbarm.export(
            out.parent / "set", out.with_suffix(".rgb"), format="lerobot", setup=setup
        ).folder
    chunks = {"action": [step / plain.fps for step in range(config.chunk_size)]}
    dataset = LeRobotDataset("local/verbarm", root=policy_ready, delta_timestamps=chunks)
    policy = make_policy(config, ds_meta=dataset.meta)
    normalise, _ = make_pre_post_processors(config, dataset_stats=dataset.meta.stats)
    loss, _ = policy(normalise(next(iter(torch.utils.data.DataLoader(dataset, 4, shuffle=True)))))
    loss.backward()
    assert loss.isfinite()
    print("  It deletes and merges episodes, and ACT takes a training step.")


def videofolder(folder: Path) -> None:
    from datasets import load_dataset

    scenarios = verbarm.generate(5, folder / "set", seed=SEED, video=False)
    verbarm.label(scenarios, "russian")
    out = verbarm.export(scenarios, folder / "out", format="videofolder", language="russian").folder
    informant = verbarm.Informant("russian")
    for movies in (load_dataset("videofolder", data_dir=str(out)), load_dataset(str(out))):
        for row, scenario in zip(movies["train"], scenarios, strict=True):
            assert (row["scenario"], row["schema"]) == (scenario.id, scenario.features["schema"])
            assert row["label"] == (informant.judge(scenario.recording).label or "")
            assert row["force_N"] == scenario.measurements.get("force")
            video = row["video"]
            assert abs(video.metadata.duration_seconds - scenario.recording.time[-1]) <= 2 / 25
            with av.open(next(out.rglob(f"{scenario.id}.mp4"))) as container:
                *_, last = container.decode(video=0)
            assert psnr(video[-1].numpy().transpose(1, 2, 0), last.to_ndarray(format="rgb24")) > 40
    print(
        f"datasets {version('datasets')}: {len(scenarios)} movies have their frames, labels and measurements"
    )


def sb3(_: Path) -> None:
    from stable_baselines3.common.env_checker import check_env

    cameras = {"cameras": ("pixels", "wrist_pixels"), "render_mode": "rgb_array"}
    makers = {
        "Obey-v0": lambda **options: gymnasium.make("verbarm/Obey-v0", **options),
        "Control-v0": lambda **options: gymnasium.make("verbarm/Control-v0", **options),
        "WristControl": lambda **options: verbarm.WristControl(
            gymnasium.make("verbarm/Control-v0", **options)
        ),
    }
    for name, make in makers.items():
        for options in ({}, cameras):
            with warnings.catch_warnings(action="error"), make(**options) as env:
                check_env(env, skip_render_check=False)
        print(f"stable-baselines3 {version('stable-baselines3')}: {name} passes without warnings")


def main() -> None:
    checks = {check.__name__: check for check in (lerobot, videofolder, sb3)}
    with TemporaryDirectory() as folder:
        os.environ |= {"HF_HUB_OFFLINE": "1", "HF_DATASETS_CACHE": str(Path(folder, "cache"))}
        for name in sys.argv[1:] or checks:
            checks[name](Path(folder, name))


if __name__ == "__main__":
    main()
