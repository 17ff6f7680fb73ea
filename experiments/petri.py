"""The analyser against the Model Checking Contest's answers, and the figures of every shipped schema.

python experiments/petri.py FOLDER

FOLDER holds answers.tsv and a PNML file for each of its rows. The exit status is 1 if an answer differs.
"""

import argparse
import csv
import sys
import time
from pathlib import Path

from verbarm import nets
from verbarm.schemas import SCHEMAS

QUESTIONS = ("states", "edges", "max_tokens_in_place", "max_tokens_per_marking", "deadlock")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder

    for name in SCHEMAS:
        found = nets.analyze(name)
        print(
            name, *(f"{key}={getattr(found, key)}" for key in (*QUESTIONS, "can_finish", "dead_transitions"))
        )

    rows = list(csv.DictReader((folder / "answers.tsv").read_text().splitlines(), delimiter="\t"))
    right = 0
    for row in rows:
        start = time.process_time()
        found = nets.analyze(folder / f"{row['net']}.pnml")
        spent = time.process_time() - start
        wrong = [key for key in QUESTIONS if str(getattr(found, key)).upper() != row[key]]
        right += len(QUESTIONS) - len(wrong)
        verdict = f"WRONG: {', '.join(wrong)}" if wrong else "matches"
        print(f"{row['net']:28} {found.states:7,} states {spent:5.2f} s  {verdict}")
    print(f"{right} of {len(rows) * len(QUESTIONS)} answers match.")
    sys.exit(right < len(rows) * len(QUESTIONS))


if __name__ == "__main__":
    main()
