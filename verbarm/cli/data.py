"""Commands that make scenario sets."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import verbarm
from verbarm.cli.common import Jobs, Json, SchemaFiles, Seed, report


def demo(
    out: Annotated[Path, Option(help="The folder to write.")] = Path("verbarm-demo"),
    scenarios: Annotated[int, Option(help="How many executions to learn from.")] = 800,
    json: Json = False,
) -> None:
    """Generate, label, learn and obey, and write a page of movies and learned senses."""
    page = verbarm.demo(out, scenarios=scenarios, progress=True)
    report(json, {"page": page}, f"Open {page.resolve()} in a browser.")


def generate(
    count: Annotated[int, Argument(metavar="N", help="How many scenarios.")],
    out: Annotated[Path, Option(help="The folder of the set.")],
    seed: Seed = 0,
    where: Annotated[str | None, Option(help='Constraints, as in "schema=slide force=high".')] = None,
    video: Annotated[bool, Option(help="Film each scenario.")] = True,
    noise: Annotated[float, Option(help="The error of perception, in metres.")] = 0.0,
    clutter: Annotated[int, Option(help="How many other objects stand about.")] = 0,
    schemas: SchemaFiles = None,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Perform sampled goals and store them as a scenario set."""
    scenarios = verbarm.generate(
        count,
        out,
        seed=seed,
        where=where,
        video=video,
        noise=noise,
        clutter=clutter,
        schemas=schemas or (),
        jobs=jobs,
        progress=True,
    )
    failures = Counter(scenario.failure for scenario in scenarios)
    succeeded = failures.pop(None, 0)
    lines = [f"{out} holds {len(scenarios)} scenarios, of which {succeeded} succeeded."]
    lines += [f"{number:6} failed: {reason}" for reason, number in failures.most_common()]
    report(
        json,
        {"set": out, "scenarios": len(scenarios), "succeeded": succeeded, "failures": failures},
        "\n".join(lines),
    )
