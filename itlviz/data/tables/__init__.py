"""The one reader of tables: text, pasted cells, XLSX and NPY."""

from itlviz.data.table_options import Options, Question
from itlviz.data.tables.cells import DecimalMark
from itlviz.data.tables.columns import Column
from itlviz.data.tables.reader import read_table
from itlviz.data.tables.table import Selection, Table

__all__ = ["Column", "DecimalMark", "Options", "Question", "Selection", "Table", "read_table"]
