"""Gives the connectionist x-schemas the simulated body, and tells their reasoner what is in the scene."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from verbarm.errors import InputError, choose, unknown
from verbarm.neural.schemas import library
from verbarm.neural.schemas.mind import Mind
from verbarm.neural.schemas.primitives import Means
from verbarm.neural.schemas.running import CYCLE, Run
from verbarm.neural.shruti.knowledge import Literal
from verbarm.neural.shruti.reasoner import PHASES, Answer
from verbarm.scenes import load_scene
from verbarm.schemas.place import CLEAR
from verbarm.schemas.slide import SLIDE
from verbarm_sim.control import SimulatedBody
from verbarm_sim.hulls import Hull
from verbarm_sim.percepts import Senses
from verbarm_sim.recording import NOTHING, Recording
from verbarm_sim.rotations import Z
from verbarm_sim.scene import Scene, Solid
from verbarm_sim.world import World
from verbarm_xschemas import SynergyFailure

DEGREES = {"away": 0.0, "left": 90.0, "toward": 180.0, "right": -90.0}  # The levels of a `dir` node.
EFFECTS = {"push": SLIDE.shortfall, "clear": CLEAR.shortfall}  # What the recording must show.
_DID_YOU = re.compile(r"\s*did\s+you\s+(.+?)\s+the\s+(.+?)[\s?]*", re.IGNORECASE)
LONGEST_QUESTION = 1000  # characters


def _hyphenated(name: str) -> str:
    return "-".join(re.findall(r"\w+", unicodedata.normalize("NFC", name.casefold())))


def _over(solids: Sequence[Solid]) -> NDArray[np.bool_]:
    """Whether the object of each column is loose, and has its centre over that of each row."""
    centres = np.array([solid.position for solid in solids])
    undersides = np.array([Hull.of(solid).entry(centres, Z)[0][:, 2] for solid in solids])
    loose = np.array([not solid.fixed for solid in solids])
    return np.asarray((centres[:, 2] > undersides) & loose & ~np.eye(len(solids), dtype=bool))


class SceneEyes:
    """Implements `Eyes`. "red block" is the entity red-block, and is at place-of-red-block."""

    def __init__(self, senses: Senses) -> None:
        self._senses, self.names = senses, list[str]()
        for solid in senses.scene.objects:
            name = _hyphenated(solid.name) or "object"
            while name in self.names:
                name += "-2"
            self.names.append(name)
        self._numbers = {
            f"{kind}{name}": n for kind in ("place-of-", "") for n, name in enumerate(self.names)
        }

    def attend(self, filler: str) -> None:
        """Make an object, or the one at a place, the body's target."""
        if filler not in self._numbers:
            raise SynergyFailure(f"{filler} is not in the scene")
        self._senses.attend(self._numbers[filler])

    def mass(self) -> float:
        """The target's."""
        return self._senses.weight

    def facts(self) -> list[Literal]:
        """What is where, what is loose, what is over what, and what the hand is on."""
        senses, names, facts = self._senses, self.names, []
        solids = [senses.now(number) for number in range(len(names))]
        touched = {each for _, each, link, *_ in senses.observation.contacts if link != NOTHING}
        for number, (name, solid, over) in enumerate(zip(names, solids, _over(solids), strict=True)):
            facts += [Literal("above", (names[other], name)) for other in np.flatnonzero(over)]
            facts.append(Literal("bare", (name,), not over.any()))
            facts += [Literal("at", (name, f"place-of-{name}"))] if solid.position[2] >= 0 else []
            facts.append(Literal("loose", (name,), not solid.fixed))
            facts.append(Literal("holding", (name,), number in touched))
        return facts


@dataclass(frozen=True)
class Outcome:
    """How an invocation ended."""

    invocation: str  # Such as "push(red-block)".
    node: str  # "+", "-" or "halted"
    failure: str | None  # None if the + node fired and the recording shows the effect.
    asserted: list[str]
    recording: Recording = field(repr=False)
    run: Run = field(repr=False)

    @property
    def succeeded(self) -> bool:
        """Whether there was no failure."""
        return self.failure is None

    def table(self) -> dict[str, Any]:
        """The outcome as JSON can hold it."""
        names = ("invocation", "succeeded", "failure", "node", "asserted")
        return {name: getattr(self, name) for name in names} | {"cycles": len(self.run.activity.history)}

    def plot(self, path: str | PathLike[str]) -> Path:
        """Draw the timing of the focal clusters, as in the paper's Figure 6."""
        from verbarm.neural.schemas.plotting import plot

        return plot(self.run, self.invocation, path)

    def save_movie(self, path: str | PathLike[str], **options: Any) -> Path:
        """Film it as an MP4 or GIF. `docs/movies.md` lists the options."""
        from verbarm_sim import render

        return render.save_movie(self.recording, Path(path), **options)


class ConnectionistArm:
    """The arm in a scene, driven by x-schemas of focal clusters, with a reasoner that remembers what it did.

    >>> with ConnectionistArm("blocks") as arm:
    ...     arm.run("push", "red block", force=0.5, dir="left").succeeded
    ...     arm.ask("did you push the red block?").answer
    True
    'yes'
    """

    def __init__(
        self,
        scene: str | Path | Scene = "blocks",
        *,
        seed: int = 0,
        schemas: str | PathLike[str] | None = None,
        knowledge: str | PathLike[str] | None = None,
    ) -> None:
        if seed < 0:
            raise InputError(f"A seed cannot be negative, as {seed} is.")
        rng, self._library = np.random.default_rng(seed), library.load(schemas, knowledge)
        scene = scene if isinstance(scene, Scene) else load_scene(scene, rng)
        self._world = World(scene)
        self._senses = Senses(scene, self._world.observation, rng)
        self._body, self._eyes = SimulatedBody(self._senses), SceneEyes(self._senses)
        self._mind = Mind(self._eyes, self._library.knowledge, self._library.deeds.items())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the world."""
        self._world.close()

    def run(
        self, schema: str, /, *objects: str, interrupt: float | None = None, **parameters: float | str
    ) -> Outcome:
        """Invoke an x-schema with objects in its roles. `interrupt` halts it after so many seconds."""
        circuits, senses = self._library.circuits, self._senses
        written = {name.casefold(): name for name in circuits.clusters}
        schema = schema if schema in circuits.clusters else written[choose("x-schema", schema, written)]
        if interrupt is not None and not interrupt > 0:
            raise InputError(f"An interruption comes after more than 0 seconds, not {interrupt}.")
        entities = [self._entity(name) for name in objects]
        given = self._roles(schema, entities) | self._parameters(schema, parameters)
        senses.aim, senses.destination, remembered = None, None, len(self._mind.memory)

        run = Run(circuits, Means(self._body, self._mind), schema, given)
        run.advance()
        while not run.outcome:
            senses.update(self._world.step(self._body.motor.command()))
            if interrupt and len(run.activity.history) * CYCLE >= interrupt:
                run.halt()
            run.advance()

        recording = self._world.cut(self._eyes.names.index(entities[0]) if entities else 0)
        failure = run.failure
        if not failure and schema in EFFECTS:
            failure = EFFECTS[schema](
                {"dir": str(parameters.get("dir", "away")).strip().casefold()}, recording
            )
        asserted = list(map(str, self._mind.memory[remembered:]))
        return Outcome(f"{schema}({', '.join(entities)})", run.outcome, failure, asserted, recording, run)

    def ask(self, question: str) -> Answer:
        """A query about the scene or what was done, or "did you RELATION the OBJECT?"."""
        if len(question) > LONGEST_QUESTION:
            raise InputError(f"A question has at most {LONGEST_QUESTION} characters.")
        if match := _DID_YOU.fullmatch(" ".join(question.split())):
            deed = choose("deed", _hyphenated(match[1]), self._library.deeds)
            question = f"{deed}({self._entity(match[2])})"
        return self._mind.reasoner.ask(question)

    def _entity(self, name: str) -> str:
        names = [solid.name for solid in self._senses.scene.objects]
        if name in names:
            return self._eyes.names[names.index(name)]
        if _hyphenated(name) not in self._eyes.names:
            raise unknown("object", name, names)
        return _hyphenated(name)

    def _roles(self, schema: str, entities: list[str]) -> dict[str, str | float]:
        written = self._library.circuits.schemas[schema]
        roles = [role for role in written.roles if role not in written.outputs]
        if len(entities) != len(roles):
            raise InputError(
                f"{schema} takes {len(roles)} object{'s' * (len(roles) != 1)}, not {len(entities)}."
            )
        if len(set(entities)) > PHASES:
            raise InputError(f"At most {PHASES} objects can be bound at once.")
        return dict(zip(roles, entities, strict=True))

    def _parameters(self, schema: str, given: dict[str, float | str]) -> dict[str, str | float]:
        written, levels = self._library.circuits.schemas[schema], dict[str, str | float]()
        names = [name for name in written.parameters if name not in written.outputs]
        for name, value in given.items():
            if name not in names:
                raise InputError(f'{schema} has no parameter "{name}". It has: {", ".join(names) or "none"}.')
            try:
                level = DEGREES[choose("direction", value, DEGREES)] if name == "dir" else float(value)
            except InputError:
                raise
            except ValueError:
                level = math.nan
            if not math.isfinite(level) or (name == "force" and not 0 <= level <= 1):
                raise InputError(f"{name} is a number{' from 0 to 1' * (name == 'force')}, not {value!r}.")
            levels[name] = level
        return levels
