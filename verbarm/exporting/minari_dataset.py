"""A Minari data set, in HDF5."""

import os
import re
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

import minari
import numpy as np
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_storage import MinariStorage

from verbarm.envs.rollout import Rollout
from verbarm.exporting import demonstrations
from verbarm.exporting.job import Job

CARD = """\
{shared}

```python
import minari

dataset = minari.MinariDataset("data")
env = dataset.recover_environment()
```

Each episode's metadata has its `command` and `seed`. An observation's `command` is in UTF-8."""


def write(job: Job) -> str:
    """Write the episodes one at a time, and give their part of the data card."""
    with demonstrations.environment(job) as env:
        # JPEG, which is the default, would change the pixels.
        storage = MinariStorage.new(
            job.folder / "data",
            env.observation_space,
            env.action_space,
            env.spec,
            "hdf5",
            jpeg_encoding=False,
        )
    storage.update_metadata(
        {
            "dataset_id": _id(job.out),
            "minari_version": minari.__version__,
            "algorithm_name": "verbarm's x-schemas",
            "description": demonstrations.card(job),
            "requirements": ["verbarm"],
        }
    )
    with closing(demonstrations.demonstrations(job, _encode)) as results:
        for episode, result in enumerate(results):
            storage.update_episodes([replace(result.encoded, id=episode, seed=result.facts.seed)])
            storage.update_episode_metadata([asdict(result.facts)], [episode])
    return CARD.format(shared=demonstrations.card(job))


def _encode(rollout: Rollout) -> EpisodeBuffer:
    last = np.arange(len(rollout.actions)) == len(rollout.actions) - 1
    names = rollout.observations[0]
    return EpisodeBuffer(
        observations={name: np.stack([each[name] for each in rollout.observations]) for name in names},
        actions=np.stack(rollout.actions),
        rewards=rollout.rewards,
        terminations=(last & (not rollout.truncated)).tolist(),
        truncations=(last & rollout.truncated).tolist(),
        infos={"is_success": np.append(False, last & rollout.info["is_success"])},
    )


def _id(out: Path) -> str:
    """The folder's path under Minari's own, or else its name, as NAME-vN."""
    root = Path(os.environ.get("MINARI_DATASETS_PATH", "~/.minari/datasets")).expanduser().resolve()
    name = re.sub(r"[^-\w/]", "_", out.relative_to(root).as_posix() if root in out.parents else out.name)
    return name if re.search(r".-v\d+$", name) else f"{name}-v0"
