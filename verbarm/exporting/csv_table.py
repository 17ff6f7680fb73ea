"""Tidy CSV: a row for each response, beside its scenario's features and measurements."""

from verbarm.exporting import codebook
from verbarm.exporting.job import Job
from verbarm.tables import write_table
from verbarm.tables.writing import table

CARD = """\
`responses.csv` has {rows:,} rows: one for each response, and one for each scenario that has none. Failures
are there too, with `succeeded` false. `codebook.csv` gives each column's type, unit, values and meaning. A
blank feature or measurement is one that the action does not have. Text that a spreadsheet would run as a
formula has an apostrophe in front.

```python
import pandas

responses = pandas.read_csv("responses.csv")
```"""


def write(job: Job) -> str:
    """Write the table and its codebook, and give their part of the data card."""
    name, *facts = codebook.columns(job.scenarios)
    columns, rows = [name, *codebook.RESPONSE, *facts], 0
    with table(job.folder / "responses.csv", [column.name for column in columns]) as add:
        for scenario in job.scenarios:
            cells, responses = [column.read(scenario) for column in facts], job.responses.to(scenario.id)
            for response in responses or [{}]:
                add([scenario.id, *(response.get(column.name) for column in codebook.RESPONSE), *cells])
                rows += 1
            job.sources.update(response["source"] for response in responses if response["label"])
            job.exported += 1
    write_table(job.folder / "codebook.csv", codebook.HEADER, (column.entry for column in columns))
    return CARD.format(rows=rows)
