import csv
import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verbarm import InputError
from verbarm.tables import read_table, reading, write_table

CLEAN = "size,speed,label\nlarge,0.25,push\nsmall,1250.5,shove\nlarge,3,pousser à\n"
RECORDS = [
    {"Size": "large", "speed": 0.25, "label": "push"},
    {"Size": "small", "speed": 1250.5, "label": "shove"},
    {"Size": "large", "speed": 3, "label": "pousser à"},
]
SAVED = {
    "clean.csv": CLEAN.encode(),
    "mark.csv": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old-mac.csv": CLEAN.replace("\n", "\r").encode(),
    "unicode.txt": CLEAN.replace(",", "\t").encode("utf-16"),
    "german.csv": CLEAN.replace(",", ";").replace(".", ",").replace("1250", "1.250").encode(),
    "hint.csv": f"sep=;\n{CLEAN.replace(',', ';')}".encode(),
    "quoted-commas.csv": CLEAN.replace("0.25", '"0,25"').replace("1250.5", '"1 250,5"').encode(),
    "thousands.csv": CLEAN.replace("1250.5", '"1,250.5"').replace("0.25", "25%").encode(),
    "shouted.csv": CLEAN.upper().replace(",", " , ").encode(),
    "titled.csv": f"My study,,\nExported:,Monday,\n,,\n{CLEAN}\n,,\n".encode(),
    "joined.csv": CLEAN.replace("small", "size,speed,label\n\nsmall").encode(),
    "pandas.csv": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())).encode(),
    "padded.csv": CLEAN.replace("\n", ",,\n").replace("à", "a\N{COMBINING GRAVE ACCENT}").encode(),
    "packed.tsv.gz": gzip.compress(CLEAN.replace(",", "\t").encode()),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)).encode(),
    "array.json": json.dumps(RECORDS, indent=1).encode(),
}


def table_of(tmp_path, content, name="t.csv", **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(tmp_path / name, **options)


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_alike_however_it_was_saved(tmp_path, name):
    table = table_of(tmp_path, SAVED[name], name)
    assert table.columns == ("size", "speed", "label")
    assert [table.is_numeric(each) for each in table.columns] == [False, True, False]
    assert table.numbers("speed") == [0.25, 1250.5, 3]
    assert table.text("size") == ["large", "small", "large"]
    assert table.text("label") == ["push", "shove", "pousser à"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n\na,b,c\n1,2,3\n1,2\n1,2,3\n", "row 5: it has only 2 of the 3 cells"),
        ("a,b\n1,2\n1,2,5\n1,2\n", "row 3: it has a cell under no heading"),
        ("a,b,A\n1,2,3\n", 'row 1: two columns are named "a"'),
        ('a,b\n1,2\n"1,2\n1,2\n', "row 3: a quotation mark"),
        ("a,b\n1,x\n2,é\n".encode("cp1252"), "row 3: this is not UTF-8"),
        ("a,b\n1,#REF!\n", 'row 2: column "b" has #REF!'),
        ("a,b\n1,x\n5 cm,y\n2,z\n", 'row 3: "5 cm" in column "a" is not a number'),
        ("a,b\n1,x\n1e999,y\n", 'row 3: "1e999" in column "a" is not a number'),
        ('a,b\n7,x\n"1,250",y\n', 'row 3: "1,250" in column "a" could be 1250 or 1.25'),
        ("a;b\n7;x\n1.250;y\n", 'row 3: "1.250" in column "a" could be 1.25 or 1250'),
        ('{"a": 1}\n{"a": 2', "row 2: JSON Lines"),
        ('{"a": 1}\n{"a": [2]}', 'row 2: "a" must be text or a number'),
        (b"PK\x03\x04rest", "workbook"),
        ("a,b\n", "no rows"),
        ("\n", "empty"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause_and_row(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        table_of(tmp_path, content).numbers("a")


@pytest.mark.parametrize(
    ("content", "number"),
    [
        ("a,b\n1.250,x\n", 1.25),
        ("a;b\n1,250;x\n", 1.25),
        ("a;b\n1.250;0,5\n", 1250),
        ("a;b\n1.250;0.5\n", 1.25),
    ],
)
def test_the_rest_of_the_file_shows_the_decimal_mark(tmp_path, content, number):
    assert table_of(tmp_path, content).numbers("a") == [number]


def test_missing_values_are_unset_but_none_is_a_word(tmp_path):
    table = table_of(tmp_path, "a,b\n1,none\nNA,NA\n-,x\n,x\n")
    assert (table.numbers("a"), table.text("b")) == ([1, None, None, None], ["none", None, "x", "x"])


def test_known_names_find_the_header_of_a_single_column(tmp_path):
    table = table_of(tmp_path, "My design\nSchema\nslide\n", expected=["schema"])
    assert [(row.number, row.cells) for row in table.rows] == [(3, {"schema": "slide"})]
    with pytest.raises(InputError, match=r'Unknown column "lable"\. Did you mean "label"'):
        table_of(tmp_path, CLEAN, required=["lable"])


@pytest.mark.parametrize(("limit", "value"), [("MOST_BYTES", 20), ("MOST_ROWS", 2), ("MOST_COLUMNS", 2)])
@pytest.mark.parametrize("name", ["clean.csv", "packed.tsv.gz", "lines.jsonl"])
def test_limits(tmp_path, monkeypatch, limit, value, name):
    monkeypatch.setattr(reading, limit, value)
    with pytest.raises(InputError, match="limit"):
        table_of(tmp_path, SAVED[name], name)


def test_written_text_is_never_a_formula_and_reads_back(tmp_path):
    words = ["=1+1", "+x", "-трогать-ать", "@home", " =2", "push"]
    path = write_table(tmp_path / "out.csv", ["=word", "n"], [[word, -1.5] for word in words])
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert [row[0][0] for row in rows] == [*"''''''", "p"]
    assert {row[1] for row in rows[1:]} == {"-1.5"}
    assert read_table(path).text("=word") == [word.strip() for word in words]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.text(',;\t"\n\r{}[]:a1.=é\x00 ', max_size=40))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    try:
        table = table_of(tmp_path_factory.getbasetemp(), text)
        for column in filter(table.is_numeric, table.columns):
            table.numbers(column)
    except InputError:
        pass


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(
        st.text("'-=@ ,;\t\"\na1éำ\N{ZERO WIDTH SPACE}", max_size=6).map(lambda text: f"{text}x".strip()),
        min_size=1,
    ),
    st.sampled_from(["csv", "tsv"]),
)
def test_written_text_reads_back_verbatim(tmp_path_factory, cells, suffix):
    path = write_table(tmp_path_factory.getbasetemp() / f"back.{suffix}", ["n", "said"], enumerate(cells))
    assert [row.cells["said"] for row in read_table(path, verbatim=["said"]).rows] == cells


def test_letters_stay_as_written_and_only_their_widths_are_levelled(tmp_path):
    table = table_of(tmp_path, "a,b\nทำ,\uff11\uff12\nㄹpʰa⁵⁵,3\n")
    assert (table.text("a"), table.numbers("b")) == (["ทำ", "ㄹpʰa⁵⁵"], [12, 3])


def test_a_table_never_replaces_another_kind_of_file(tmp_path):
    path = tmp_path / "labels.sqlite"
    path.write_text("a year of fieldwork")
    with pytest.raises(InputError, match=r"must end in \.csv or \.tsv"):
        write_table(path, ["word"], [["push"]])
    assert path.read_text() == "a year of fieldwork"
