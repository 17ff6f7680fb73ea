"""Scenarios in which the arm obeys the very commands that the environments pose."""

from collections.abc import Callable, Sequence
from functools import partial
from os import PathLike
from typing import Any

from verbarm.agent import Agent
from verbarm.envs.curriculum import Curriculum, Task, training_seed
from verbarm.informant import Informant
from verbarm.own_schemas import Own
from verbarm.performing import Conditions, Performer
from verbarm.sets.fingerprints import lexicon_fingerprint
from verbarm.sets.sampling import generator_for
from verbarm.sets.writing import Performance
from verbarm.understanding import Understanding
from verbarm_lexicon import Lexicon
from verbarm_sim.objects import SceneObject


def commanded(
    seed: int,
    commands: Sequence[str],
    objects: Sequence[SceneObject],
    language: str | None,
    lexicon: Lexicon | str | PathLike[str] | None,
    split: str | None,
    noise: float,
    schemas: Own,
) -> tuple[Callable[[int], Any], Callable[[Any], Performance], dict[str, Any]]:
    """How to pose scenario i, how to perform it, and what the manifest must say of them."""
    agent = Agent(language, lexicon=lexicon, schemas=schemas)
    spelt = tuple(" ".join(command.casefold().split()) for command in commands)
    curriculum = Curriculum(language or agent.language, spelt, objects, noise, split)
    for choice in curriculum.choices:  # A word that the lexicon lacks is refused before anything is written.
        task = curriculum.draw(0, choice)
        agent.understanding.goal_for(task.command, task.scene.objects[0])
    fields = {"language": agent.language, "commands": spelt, "split": curriculum.split}
    return (
        partial(_posed, curriculum, seed),
        partial(_obeyed, agent.understanding, curriculum.informant, agent.conditions),
        {"curriculum": fields, "lexicon": lexicon_fingerprint(agent.lexicon)},
    )


def _posed(curriculum: Curriculum, seed: int, number: int) -> tuple[int, Task]:
    own_seed = training_seed(seed, number)
    return own_seed, curriculum.draw(own_seed)


def _obeyed(
    understanding: Understanding, informant: Informant, conditions: Conditions, posed: tuple[int, Task]
) -> Performance:
    seed, task = posed
    with Performer(task.scene, generator_for(seed, 0), conditions) as performer:
        episode = performer.perform(understanding.goal_for(task.command, task.scene.objects[0]))
    obeyed = task.command in informant.judge(episode.recording).accepted
    return episode, {"command": task.command, "seed": seed, "obeyed": obeyed}
