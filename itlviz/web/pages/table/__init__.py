"""The page for someone's own table: how it was read, and which of its columns depend on each other."""

from itlviz.web.pages.table.callbacks import TableCallbacks
from itlviz.web.pages.table.layout import TABLE_PATH, table_page
from itlviz.web.pages.table.routes import table_routes

__all__ = ["TABLE_PATH", "TableCallbacks", "table_page", "table_routes"]
