"""Commands that learn a grammar from a table of sentences, and use it."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from verbarm.cli.common import Json, Seed, report
from verbarm.cli.models import check_out

GrammarFile = Annotated[Path, Argument(metavar="GRAMMAR", help="A file that `verbarm grammar learn` wrote.")]


def learn(
    table: Annotated[Path, Argument(help='A table with the column "sentence", and perhaps "meaning".')],
    out: Annotated[Path, Option(help="The .json file to write.")],
    prior_weight: Annotated[
        float | None,
        Option(help="The weight of the description length. More generalises more. [default: 0.5]"),
    ] = None,
    noise: Annotated[float, Option(help="The largest share of sentences to drop as exceptions.")] = 0.0,
    tries: Annotated[int | None, Option(help="Runs, of which the best is kept. [default: 9]")] = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Learn a grammar from sentences, and from their meanings if the table has them."""
    from verbarm.sentences.samples import read_samples
    from verbarm_lexicon.grammar import Grammar, learn_grammar

    check_out(out, "grammar", Grammar.load)
    samples = read_samples(table)
    given: dict[str, Any] = {"prior_weight": prior_weight, "tries": tries, "noise": noise, "seed": seed}
    grammar = learn_grammar(samples, **{name: value for name, value in given.items() if value is not None})
    grammar.save(out)
    rules, words, meanings = len(grammar.rules), len(grammar.words), bool(samples[0][1])
    report(
        json,
        {"file": out, "sentences": len(samples), "meanings": meanings, "rules": rules, "words": words},
        f"Wrote {out}: {rules} rules and {words} words, from {len(samples)} sentences"
        f" {'with' if meanings else 'without'} meanings.",
    )


def show(file: GrammarFile, json: Json = False) -> None:
    """Print its rules, each with the number of times that the sentences used it."""
    from verbarm_lexicon.grammar import Grammar
    from verbarm_lexicon.grammar.storage import record_of

    grammar = Grammar.load(file)
    report(json, {"rules": [record_of(rule) for rule in grammar.rules]}, str(grammar))


def parse(
    file: GrammarFile,
    sentences: Annotated[list[str], Argument(metavar="SENTENCE...", help="Each in quotes.")],
    json: Json = False,
) -> None:
    """Give each sentence's likeliest tree and meaning. The exit status is 1 if one has none."""
    from verbarm.sentences.samples import meaning_text
    from verbarm_lexicon.grammar import Grammar, words_of

    grammar, results, lines = Grammar.load(file), [], []
    for sentence in sentences:
        found = grammar.parse(sentence)
        unknown = [word for word in words_of(sentence) if word not in grammar.words]
        parts = {name: found and getattr(found, name) for name in ("meaning", "tree", "log_probability")}
        results.append({"sentence": sentence, "unknown": unknown} | parts)
        if found:
            details = [
                found.tree,
                meaning_text(found.meaning),
                f"log probability {found.log_probability:.2f}",
            ]
        else:
            details = [
                f"Unknown words: {', '.join(unknown)}." if unknown else "The grammar does not allow it."
            ]
        lines.append("\n  ".join([sentence, *filter(None, details)]))
    report(json, {"parses": results}, "\n".join(lines))
    raise Exit(int(not all(each["tree"] for each in results)))


def sample(
    file: GrammarFile,
    count: Annotated[int, Argument(min=1, max=100_000, help="How many.")] = 10,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Generate random sentences, each with its meaning."""
    from verbarm.sentences.samples import meaning_text
    from verbarm_lexicon.grammar import Grammar

    drawn = Grammar.load(file).sample(count, seed=seed)
    report(
        json,
        {"samples": [{"sentence": sentence, "meaning": meaning} for sentence, meaning in drawn]},
        "\n".join(f"{sentence}\t{meaning_text(meaning)}".rstrip() for sentence, meaning in drawn),
    )
