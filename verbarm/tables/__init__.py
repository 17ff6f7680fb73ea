"""Reading users' tables as spreadsheets save them, and writing tables that spreadsheets open safely."""

from verbarm.tables.cells import MISSING, inert, labels_in
from verbarm.tables.reading import read_table, read_text
from verbarm.tables.table import Row, Table
from verbarm.tables.writing import write_table

__all__ = ["MISSING", "Row", "Table", "inert", "labels_in", "read_table", "read_text", "write_table"]
