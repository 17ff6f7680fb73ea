"""The connectionist versions against the algorithms that they stand for. Each runs in one process.

python experiments/neural.py nets [--count 500] [--seed 909] [--troubled]
python experiments/neural.py labelling SET [--tuning 1500]
python experiments/neural.py recruitment SET [--tuning 1500] [--count 5]
python experiments/neural.py obeying [--language english] [--count 10] [--seed 909]
python experiments/neural.py picture FILE
"""

import argparse
import math
from collections import Counter
from pathlib import Path
from time import process_time
from unittest.mock import patch

import numpy as np

import verbarm
from verbarm.envs.tasks import pose
from verbarm.informant import languages
from verbarm.learning import recognition, shipped_path
from verbarm.neural.circuit import Unit
from verbarm.neural.compiling import circuit_of
from verbarm.neural.recruitment import recruit
from verbarm.neural.running import NeuralExecution
from verbarm.neural.words import TriangleLexicon
from verbarm.performing import Conditions, enact
from verbarm.sets.sampling import generator_for, problem
from verbarm_sim.scene import Disturbance

NOISE, NUDGE = 0.003, 0.03  # m
THESIS = {"method": "thesis", "parameters": {"BatchSize": 10, "MinExplain": 0.95}}  # As in §8.3.
SIZES = (161, 1000, 2000)  # Training examples.


def nets(options: argparse.Namespace) -> None:
    """Run each scenario on both engines. With --troubled, every schema in turn, nudged and loaded."""
    names, count = list(verbarm.SCHEMAS), options.count or 500
    tally, seconds = Counter[str](), {"petri": 0.0, "neural": 0.0}
    for number in range(count):
        episodes = []
        for engine in seconds:
            rng, where, conditions = generator_for(options.seed, number), {}, Conditions(engine=engine)
            if options.troubled:
                way, where = rng.uniform(-math.pi, math.pi), {"schema": names[number % len(names)]}
                nudge = Disturbance(0, time=0.35, shift=(NUDGE * math.cos(way), NUDGE * math.sin(way), 0.0))
                troubles = (nudge, Disturbance(0, rise=0.02, load=2.0))
                conditions = Conditions(noise=NOISE, disturbances=troubles, engine=engine)
            began = process_time()
            episodes.append(enact(*problem(rng, where), rng, conditions))
            seconds[engine] += process_time() - began
        petri, neural = episodes
        tally["the same features"] += petri.features == neural.features
        tally["the same outcome"] += petri.failure == neural.failure
        tally["the same trace"] += petri.trace == neural.trace
        tally["the same wrist path"] += np.array_equal(*(each.recording.wrist_position for each in episodes))
        tally["a failure"] += not petri.succeeded
        tally["a call"] += any("/" in firing.transition for firing in petri.trace)
    for what, found in tally.items():
        print(f"{found} of {count} have {what}")
    print(
        *(f"{engine}: {1000 * total / count:.0f} ms of CPU an episode" for engine, total in seconds.items())
    )
    for name, schema in verbarm.SCHEMAS.items():
        circuit = circuit_of(schema.net)
        print(f"{name}: {len(circuit.units)} units, {circuit.weights.nnz} links")


def held_out(options: argparse.Namespace) -> dict[str, list[tuple[dict[str, str], str]]]:
    """Each language's examples, without the scenarios on which constants were chosen."""
    scenarios = verbarm.ScenarioSet(options.path)
    kept = [each for each in list(scenarios)[options.tuning :] if each.succeeded]
    labels = {language: scenarios.labels.of(language) for language, *_ in scenarios.labels.counts()}
    return {
        language: [(each.features, label) for each in kept for label in said.get(each.id, ())]
        for language, said in labels.items()
    }


def labelling(options: argparse.Namespace) -> None:
    """How often triangle units say what the algorithm says, of whole f-structs and of random halves."""
    rng, examples = generator_for(options.seed), held_out(options)
    whole = [fstruct for fstruct, _ in max(examples.values(), key=len)]
    halves = [{name: value for name, value in each.items() if rng.random() < 0.5} for each in whole]
    lexicons = {language: verbarm.Lexicon.load(shipped_path(language)) for language in languages()}
    for language, own in examples.items():
        spelling = verbarm.Informant(language).spelling
        lexicons[f"{language}, by the thesis's method"] = verbarm.learn(own[:500], **spelling, **THESIS)
    print(f"{len(whole)} f-structs: whole, partial")
    for name, lexicon in lexicons.items():
        units, shares = TriangleLexicon(lexicon), []
        for fstructs in (whole, halves):
            known = [lexicon.familiar(each) for each in fstructs]
            shares.append(np.mean(np.equal(units.label_all(known), lexicon.label_all(known))))
        print(f"{shares[0]:8.2%}{shares[1]:9.2%}  {name}")


def recruitment(options: argparse.Namespace) -> None:
    """Whole labels right, and senses made, by merging and by recruitment from the same examples."""
    for language, examples in held_out(options).items():
        for size in (size for size in SIZES if size < 0.75 * len(examples)):
            rows = []
            for split in range(options.count or 5):
                shuffled = [
                    examples[i] for i in generator_for(options.seed, split).permutation(len(examples))
                ]
                train, test = shuffled[:size], shuffled[size:]
                merged = verbarm.learn(train, **verbarm.Informant(language).spelling)
                test = [(merged.familiar(fstruct), label) for fstruct, label in test]
                lexicons = merged, recruit(train, like=merged), recruit(train, like=merged, passes=1)
                senses = [sum(len(slot.senses) for slot in each.slots) for each in lexicons]
                rows.append([[100 * recognition(each, test).label for each in lexicons], senses])
            (right, made), (spread, _) = np.mean(rows, axis=0), np.std(rows, axis=0)
            print(f"{language}, {size} examples")
            for i, name in enumerate(("merging", "recruitment", "recruitment in one pass")):
                print(f"  {right[i]:.1f} ± {spread[i]:.1f}, {made[i]:.0f} senses: {name}")


def obeying(options: argparse.Namespace) -> None:
    """How many commands the informant accepts, with words and nets as algorithms and as units."""
    informant = verbarm.Informant(options.language)
    verbs = [verb for verb in informant.verbs for _ in range(options.count or 10)]
    for engine in ("petri", "neural"):
        agent, missed = verbarm.Agent(options.language, engine=engine), Counter[str]()
        for number, verb in enumerate(verbs):
            rng = generator_for(options.seed, number)
            command, thing = pose(informant, verb, rng)
            with agent.open(seed=int(rng.integers(2**62)), noise=NOISE) as world:
                episode = world.do(command, thing)
            if not (episode.succeeded and command in informant.judge(episode.recording).accepted):
                missed[command] += 1
        print(f"{engine}: {len(verbs) - missed.total()} of {len(verbs)} accepted. Missed: {dict(missed)}")


def picture(options: argparse.Namespace) -> None:
    """The units of the places and transitions, as they were recorded during one lift."""
    from verbarm.pictures.paper import BLUE, GREY, RED, bare, save, sheet

    spikes: dict[Unit, set[float]] = {}
    colours = {"token": GREY, "fire": RED, "motor": BLUE}

    def probe(time, circuit, activity):
        for unit in (circuit.units[number] for number in activity.nonzero()[0]):
            if unit.role in colours:
                spikes.setdefault(unit, set()).add(time)

    def probed(*arguments, **keywords):
        return NeuralExecution(*arguments, **keywords, probe=probe)

    with patch("verbarm.neural.running.NeuralExecution", probed):
        verbarm.Agent(engine="neural").do("pick up", "cube", seed=options.seed)
    figure = sheet(7.5, 1 + 0.15 * len(spikes))
    axes = figure.subplots()
    times = [sorted(each) for each in spikes.values()]
    axes.eventplot(times, colors=[colours[unit.role] for unit in spikes], linelengths=0.7, linewidths=1.2)
    axes.set_yticks(range(len(spikes)), map(str, spikes), fontsize=7)
    axes.set(ylim=(len(spikes), -1), xlabel="Time (s)", title='"pick up": the ticks in which each unit fired')
    bare(axes, "bottom")
    save(figure, options.path)


def main() -> None:
    parts = {each.__name__: each for each in (nets, labelling, recruitment, obeying, picture)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("path", nargs="?", type=Path)
    parser.add_argument("--count", type=int, help="Scenarios, splits, or commands for each verb.")
    parser.add_argument("--seed", type=int, default=909)
    parser.add_argument("--tuning", type=int, default=1500, help="The set's first scenarios, to leave out.")
    parser.add_argument("--language", default="english")
    parser.add_argument("--troubled", action="store_true")
    options = parser.parse_args()
    if options.path is None and options.part not in ("nets", "obeying"):
        parser.error(f"{options.part} needs a path")
    parts[options.part](options)


if __name__ == "__main__":
    main()
