"""Whatever a design or a vocabulary holds, it is read as written or refused with its name."""

import json
import random

import numpy as np

import verbarm
from verbarm.informant.watching import watch
from verbarm.schemas import SCHEMAS
from verbarm.sets.designs import read_design
from verbarm.tables import write_table

CELLS = [
    "",
    "0",
    "-1",
    "0.3",
    "1e400",
    "2,5",
    "NA",
    "yes",
    "left",
    "slide",
    "box",
    "red",
    "a.obj",
    "../x",
    "猫",
]
COLUMNS = [
    "schema",
    "dir",
    "contact",
    "object",
    "mass",
    "size",
    "x",
    "yaw",
    "opened",
    "seed",
    "lying",
    "material",
]
VALUES = ["", "away", "box", "not", 0, -1.5, True, [], [[]], [1, 2], ["away"], [["away"]], ["left", 1], [[1]]]
KEYS = ["word", "applies", "said", "also", "implies", "needs", "takes", "things"]


def test_a_designs_numbers_are_read_as_written(tmp_path):
    rng = np.random.default_rng(0)
    rows = [(f"клип {n}", "slide", *rng.uniform([0.05, 0.2, -3], [3, 1, 3]).tolist()) for n in range(200)]
    for suffix in (".csv", ".tsv"):
        path = write_table(tmp_path / f"design{suffix}", ["name", "schema", "mass", "friction", "yaw"], rows)
        clips = read_design(path, SCHEMAS)[1]
        assert [(each.name, each.features["schema"], *each.details.values()) for each in clips] == rows


def test_any_design_is_read_or_refused(tmp_path):
    rng, read = random.Random(0), 0
    for _ in range(300):
        cells = {"name": "a", "command": "push"} | {
            name: rng.choice(CELLS) for name in rng.sample(COLUMNS, 2)
        }
        try:
            read += len(
                read_design(write_table(tmp_path / "d.csv", list(cells), [cells.values()]), SCHEMAS)[1]
            )
        except verbarm.InputError as error:
            assert "d.csv, row 2" in str(error)
    assert 10 < read < 290


def test_any_vocabulary_can_judge_or_is_refused(tmp_path, small_set):
    rng, read, seen, path = random.Random(0), 0, watch(small_set[0].recording), tmp_path / "v.toml"
    for _ in range(300):
        entry = {"word": "nudge", "applies": [["odd"]]}
        notion = {"driven": [0, 9]}
        if rng.random() < 0.7:
            entry[rng.choice(KEYS)] = rng.choice(VALUES)
        else:
            notion[rng.choice(["driven", "way", "borne"])] = rng.choice(VALUES)
        lines = ['extends = "english"']
        for heading, table in (("[notions.odd]", notion), ("[[verbs]]", entry)):
            lines += [heading, *(f"{key} = {json.dumps(value)}" for key, value in table.items())]
        path.write_text("\n".join(lines))
        try:
            informant = verbarm.Informant(path)
        except verbarm.InputError as error:
            assert "v.toml" in str(error)
        else:
            read += 1
            verdict = informant.verdict(seen)
            assert verdict.label in verdict.accepted
    assert 10 < read < 290
