"""A grammar from a user's own table of sentences."""

import json
import random

import pytest
from typer.testing import CliRunner

import verbarm
from verbarm.cli.app import app
from verbarm.sentences.samples import meaning_of, meaning_text, read_samples


def run(*words):
    result = CliRunner().invoke(app, ["grammar", *map(str, words), "--json"], catch_exceptions=False)
    return result.exit_code, json.loads(result.stdout)


def test_the_command_line_learns_parses_and_generates(tmp_path):
    table, out = tmp_path / "мои фразы.csv", tmp_path / "a grammar.json"
    nouns, verbs = {"кот": "cat", "пёс": "dog", "слон": "elephant"}, {"спит": "sleep", "ест": "eat"}
    meanings = {f"{n} {v}": {"act": verbs[v], "who": nouns[n]} for n in nouns for v in verbs}
    rows = [f"7;{text.title()}.;{meaning_text(meaning)}" for text, meaning in meanings.items()]
    table.write_text("\n".join(["Speaker;Sentence;Meaning", *rows[1:] * 2]), "utf-8-sig")
    assert run("learn", table, "--out", out)[1]["sentences"] == 10
    status, found = run("parse", out, "кот спит", "кот лает")
    assert [(each["meaning"], each["unknown"]) for each in found["parses"]] == [
        ({"act": "sleep", "who": "cat"}, []),
        (None, ["лает"]),
    ]
    assert status == 1
    assert {each["sentence"]: each["meaning"] for each in run("sample", out, 99)[1]["samples"]} == meanings
    assert {rule.get("word") for rule in run("show", out)[1]["rules"]} == {None, *nouns, *verbs}
    out.write_text("{}")
    with pytest.raises(verbarm.InputError, match="exists and is not a grammar"):
        run("learn", table, "--out", out)


def test_a_meaning_is_read_back_as_it_was_written():
    rng, names = random.Random(0), ["rel", "lm", "größe", "形", "x_1"]
    for _ in range(100):
        meaning = {
            ".".join(rng.choices(names, k=rng.randint(1, 3))).casefold(): rng.choice(["put down", "1.5", "я"])
            for _ in range(rng.randrange(5))
        }
        assert meaning_of(meaning_text(meaning).upper().replace(",", rng.choice(",;"))) == meaning


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a cat\t", "no meaning"),
        ("?\twho=cat", "no sentence"),
        ("a cat\tcat", "not a feature and its value"),
        ("a cat\twho=cat act=sleep", "not a feature and its value"),
        ("a cat\twho=cat, who=dog", "two values"),
        ("cat " * 61 + "\twho=cat", "at most 60 words"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    (tmp_path / "t.tsv").write_text(f"sentence\tmeaning\na dog\twho=dog\n{row}\n")
    with pytest.raises(verbarm.InputError, match=f"row 3.*{message}"):
        read_samples(tmp_path / "t.tsv")
