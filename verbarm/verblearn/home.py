"""A VerbLearn home directory: performing its grounded scenarios, and making one from a scenario set."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from verbarm.errors import InputError, choose
from verbarm.linking.features import VALUES, WORLD, checked
from verbarm.sets.scenario_set import ScenarioSet
from verbarm.storage import claim
from verbarm.verblearn import files
from verbarm.verblearn.files import Dataset, File, FStruct, Grounded, ParameterFile, Ungrounded
from verbarm_lexicon import Parameters

PARAMETERS = Parameters(min_explain=0.95)  # Figure 6.3, with what §8.3 needed for several slots.
TESTED = 6  # The thesis tests on every sixth scenario (§8.2.3).
HAND = {"_hand_off": "false", "_hand_touching": "true"}  # How an environment's name ends, and `contact`.
# The thesis's SLIDE takes its direction from the elbow. Ours is given a direction, and the elbow follows.
ELBOW_WAYS = {"flex": "toward", "extend": "away", "fixed": "left"}
MODEL_LABELLED = "Model-labelled"


@dataclass(frozen=True)
class Home:
    """A folder with `scenario/`, `param/`, `dataset/` and `label/` in it."""

    folder: Path

    @property
    def specs(self) -> Path:
        return self.folder / "scenario" / "specs"

    def finals(self) -> dict[str, FStruct]:
        """The final linking f-struct of each scenario that is ungrounded or has been performed."""
        final = self.specs.with_name("final")
        performed = files.read_fstructs(final) if final.exists() else {}
        return {
            name: spec.initial | spec.final if isinstance(spec, Ungrounded) else performed[name]
            for name, spec in files.read_specs(self.specs).items()
            if isinstance(spec, Ungrounded) or name in performed
        }

    def file(self, subfolder: str, given: File | None) -> Path | None:
        """A file by its name in the subfolder or by its path. Without either, `default` if it is there."""
        path = self.folder / subfolder / (given or "default")
        return path if path.is_file() else Path(given) if given else None


def run(
    folder: File, *, language: str | None = None, seed: int = 0, video: bool = True
) -> dict[str, str | None]:
    """Perform the grounded specs, and return each one's failure or None.

    Successes go into `scenario/initial`, `scenario/final` and `scenario/movie/`. With `language`, the
    informant's labels go into `label/LANGUAGE.model`. Those in `label/LANGUAGE` outrank them in learning.
    """
    from verbarm.agent import Agent

    home, agent = Home(Path(folder)), Agent(language)
    specs = {name: spec for name, spec in files.read_specs(home.specs).items() if isinstance(spec, Grounded)}
    if not specs:
        raise InputError(f"{home.specs} has no grounded scenario, such as `gsc1 cube_hand_off slideflex`.")
    goals = files.read_fstructs(home.specs.with_name("goals"))
    problems = {name: _problem(home, name, spec, goals) for name, spec in specs.items()}
    failures, finals, labels = {}, {}, {}
    for number, (name, (goal, kind)) in enumerate(problems.items()):
        episode = agent.perform(goal, kind, seed=seed + number)
        failures[name] = episode.failure
        if episode.succeeded:
            finals[name] = episode.features
            if episode.informant_label:
                labels[name] = episode.informant_label
        if video:
            home.specs.with_name("movie").mkdir(exist_ok=True)
            episode.save_movie(home.specs.with_name("movie") / f"{name}.mp4")
    initials = {name: _world(final) for name, final in finals.items()}
    files.write_fstructs(home.specs.with_name("initial"), initials, "Initial links")
    files.write_fstructs(home.specs.with_name("final"), finals, "Final links")
    if language:
        from verbarm.verblearn.dashes import dashed

        said = {name: dashed(agent.lexicon, label) for name, label in labels.items()}
        files.write_labels(home.folder / "label" / f"{agent.language}.model", said, MODEL_LABELLED)
    return failures


def _problem(home: Home, name: str, spec: Grounded, goals: dict[str, FStruct]) -> tuple[FStruct, str]:
    """The goal and the kind of object. Jack's environment files cannot be read, so their names stand in."""
    from verbarm.schemas import SCHEMAS, schema_of
    from verbarm_sim.objects import kinds

    try:
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise InputError(
                "Its name also names its movie, so it can have only letters, digits, _, . and -."
            )
        ending = next((each for each in HAND if spec.environment.endswith(each)), "")
        kind = choose("object", spec.environment.removesuffix(ending), kinds())
        goal = checked({"contact": HAND.get(ending)} | goals[choose("goal", spec.goal, goals)])
        if schema_of(goal, SCHEMAS).name == "slide" and "elbow" in goal:
            goal.setdefault("dir", ELBOW_WAYS[goal["elbow"]])
    except InputError as error:
        raise InputError(f"{home.specs}, scenario {name}: {error}") from error
    return goal, kind


def export(scenarios: ScenarioSet | File, out: File) -> Home:
    """Write a set's successes as ungrounded specs, with its labels, the typical parameters and a dataset."""
    from verbarm.learning import learn_from_set
    from verbarm.verblearn.dashes import dashed

    scenarios = scenarios if isinstance(scenarios, ScenarioSet) else ScenarioSet(scenarios)
    finals = {each.id: each.features for each in scenarios if each.succeeded}
    sources: dict[str, set[str]] = {}
    for language, _, source, count in scenarios.labels.counts():
        if count:
            sources.setdefault(language, set()).add(source)
    labels = {}
    for language in sources:
        lexicon, _ = learn_from_set(scenarios, language)
        heard = scenarios.labels.of(language)
        commonest = {name: Counter(heard[name]).most_common(1)[0][0] for name in finals if name in heard}
        labels[re.sub(r"\W", "_", language)] = {
            name: dashed(lexicon, each) for name, each in commonest.items()
        }

    home = Home(Path(out))
    if claim(home.folder, "scenario/specs", "a VerbLearn directory"):
        raise InputError(f"{home.folder} already holds VerbLearn files. Choose a new or empty folder.")
    files.write_specs(home.specs, {name: Ungrounded(_world(each), each) for name, each in finals.items()})
    for (name, said), kinds in zip(labels.items(), sources.values(), strict=True):
        who = "People's labels" if "person" in kinds else MODEL_LABELLED
        files.write_labels(home.folder / "label" / name, said, who)
    values: dict[str, dict[str, None]] = {}
    for final in finals.values():
        for feature, value in final.items():
            values.setdefault(feature, dict.fromkeys(VALUES.get(feature, ())))[value] = None
    motor, world = ({f: list(v) for f, v in values.items() if (f in WORLD) == own} for own in (False, True))
    files.write_parameters(home.folder / "param" / "default", ParameterFile(PARAMETERS, motor, world))
    tested = list(finals)[TESTED - 1 :: TESTED]
    trained = [name for number, name in enumerate(finals, 1) if number % TESTED]
    files.write_dataset(home.folder / "dataset" / "default", Dataset(trained, tested, tested))
    return home


def _world(final: FStruct) -> FStruct:
    return {name: value for name, value in final.items() if name in WORLD}
