"""The one reader of tables: text, pasted cells, XLSX and NPY."""

from itlviz.data.table_options import Options, Question
from itlviz.data.tables.columns import Column
from itlviz.data.tables.reader import raw_rows, read_table
from itlviz.data.tables.table import RawRow, Selection, Table

__all__ = ["Column", "Options", "Question", "RawRow", "Selection", "Table", "raw_rows", "read_table"]
