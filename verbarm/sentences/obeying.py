"""Carrying out a sentence on a table top, clause by clause."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from verbarm.describing import Thing, described
from verbarm.episode import Episode
from verbarm.linking.features import FStruct
from verbarm.sentences.clauses import Clause
from verbarm.sentences.listening import Listener
from verbarm.sentences.planning import Action
from verbarm.suiting import unstaged
from verbarm.tabletop import Tabletop
from verbarm_sim.objects import SceneObject, make
from verbarm_sim.scene import Solid

SHARED_SCENE = "blocks"  # Where a sentence about several objects is obeyed, if no scene was opened.


def obey(
    sentence: str,
    obj: Thing | None,
    on: str | None,
    listener: Listener,
    table: Tabletop,
    put_into_words: Callable[[Episode, Clause], None],
) -> list[Episode]:
    """Each step's episode, up to the first that fails. An instruction is learned, and has none."""
    given = [Path(obj.kind if isinstance(obj, SceneObject) else obj).stem.casefold()] if obj else []
    readings, scene = listener.read(sentence, table.names or given), None
    if readings[0].defines:
        listener.learn(readings[0])
        return []
    if table.names:
        solids, focus = table.solids, table.focus(obj)
    elif obj is None and listener.needs_a_scene(readings[0]):
        from verbarm.scenes import load_scene

        scene = replace(load_scene(SHARED_SCENE, table.rng), noise=table.conditions.noise)
        solids, focus = list(scene.objects), None
    else:
        obj = listener.to_stage(readings[0], described(obj) if obj else None, table.rng)
        solids, focus = [unstaged(make(obj, np.random.default_rng(0)), obj)], 0
    reading, actions = listener.planner.plan(readings, solids, focus)
    if on is not None:
        actions[-1] = replace(actions[-1], destination=table.destination(on))
    if scene:
        table.set(scene)

    def goal_for(action: Action, solid: Solid, contact: bool) -> FStruct:
        return listener.planner.goal(action, solid, table.solids, contact=contact)

    episodes = []
    for action in actions:
        clause, target = action.clause, action.target if table.names else obj
        if not clause.verb and _is_lit(table, action.target) == (clause.switch == "on"):
            episode = table.leave(target)  # To press would undo what is wanted.
        else:
            chooser = partial(listener.object_for, [clause], rng=table.rng)
            episode = table.act(
                partial(goal_for, action), chooser, target, action.destination, any_posture=bool(clause.verb)
            )
        put_into_words(episode, clause)
        episode.passed_over = reading.passed_over + episode.passed_over
        listener.judge_delivery(episode, clause)
        episodes.append(episode)
        if not episode.succeeded:
            break
    return episodes


def _is_lit(table: Tabletop, number: int | None) -> bool:
    return number is not None and bool(table.episodes and table.episodes[-1].recording.lights[-1, number])
