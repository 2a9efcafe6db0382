"""The file's first and last rows as they were read, with the options that can be changed."""

from collections.abc import Mapping, Sequence

from dash import dcc, html
from dash.development.base_component import Component

from itlviz.data.tables import Column, Options, RawRow, Table
from itlviz.web.pages.controls import aria, data
from itlviz.web.pages.table.widgets import counted, labelled, select

COLUMNS_AT_ONCE = 25
FIRST_ROWS, LAST_ROWS = 3, 2
LONGEST_CELL = 200
SEPARATORS = {
    "comma": "Comma",
    "semicolon": "Semicolon",
    "tab": "Tab",
    "bar": "Bar |",
    "spaces": "Spaces",
    "gaps": "Two or more spaces",
    "none": "None",
}
DECIMALS = {"point": "Point: 1.5", "comma": "Comma: 1,5"}
KINDS = {"number": "number", "label": "label", "date": "date", "identifier": "identifier"}
YES_OR_NO = {"yes": "Yes", "no": "No"}


def sheet_view(
    rows: Sequence[RawRow], table: Table | None, given: Options, first_column: int
) -> list[Component]:
    """Without a `table`, the file could not be read with these options, and only its `rows` show."""
    width = max((len(row.cells) for row in rows), default=0)
    first_column = first_column if first_column < width else 0
    shown = range(first_column, min(first_column + COLUMNS_AT_ONCE, width))
    head = [html.Thead(_column_heads(table, given, shown))] if table else []
    size = f"{counted(table.rows, 'row')} of {counted(len(table.columns), 'column')}" if table else ""
    grid = html.Table([*head, html.Tbody(_rows(rows, shown))])
    return [
        html.Div([*_options(table, given), *_column_pages(width, first_column)], className="options"),
        html.Div(grid, className="grid", tabIndex="0", role="region", **aria(label="First and last rows")),
        html.P(
            [html.B(f"{size}. " * bool(table)), " ".join(table.notes if table else ())], className="notes"
        ),
    ]


def _options(table: Table | None, given: Options) -> list[Component]:
    used = table.options if table else Options()

    def choice(label: str, option: str, labels: Mapping[str, str], help: str) -> Component:
        chosen, found = (_text(getattr(each, option)) for each in (given, used))
        automatic = f"{labels[found]} (detected)" if found in labels and not chosen else "Detect"
        return labelled(label, select(label, {"": automatic, **labels}, chosen, option=option), help)

    def box(label: str, option: str, example: str, help: str) -> Component:
        typed, found = (_text(getattr(each, option)) for each in (given, used))
        hint = f"{found} (detected)" if found and not typed else example
        return labelled(label, dcc.Input(typed, name=option, placeholder=hint, autoComplete="off"), help)

    sheets = {name: name for name in table.sheets} if table else {}
    of_text = [choice("Separator", "separator", SEPARATORS, "What stands between the cells of a row.")]
    rarer = [
        box(
            "Keep rows", "keep", "such as 12", "Rows that are data, though they look like a title or a total."
        ),
        box("Not missing", "real", "such as -999", "Values that are real, though they look like a code."),
        choice("Quotes group text", "quotes", YES_OR_NO, 'Whether "a, b" is one cell.'),
        choice("Rows have names", "row_names", YES_OR_NO, "Whether the first column lacks a heading."),
    ]
    return [
        *([choice("Sheet", "sheet", sheets, "The workbook's sheet to read.")] if sheets else of_text),
        choice("Decimal mark", "decimal", DECIMALS, "Settles whether 1,234 is a fraction or a thousand."),
        box("Header row", "header", "0 for none", "The row with the columns' names, or 0 if there is none."),
        box("Skip rows", "skip", "such as 3, 7-9", "More rows to leave out. Or click a row's number."),
        box(
            "Missing values", "missing", "such as -99", "Such as -99, or T=-99 for column T. Separate with ;"
        ),
        html.Div(rarer, className="extra"),
        html.Button("More", title="More options and more rows", **data(press="more")),
        html.Button("Reset", title="Detect everything again", hidden=not given.text, **data(press="reset")),
    ]


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "; ".join(value) if isinstance(value, tuple) else "" if value is None else str(value)


def _column_pages(width: int, first_column: int) -> list[Component]:
    starts = range(0, width, COLUMNS_AT_ONCE)
    pages = {str(start): f"{start + 1} to {min(start + COLUMNS_AT_ONCE, width)}" for start in starts}
    pager = select("Columns shown", pages, str(first_column), choice="first_column")
    return [labelled("Columns shown", pager)] * (len(pages) > 1)


def _column_heads(table: Table, given: Options, shown: range) -> Component:
    header = next((row.cells for row in table.raw_rows if row.role == "header"), ())

    def head(column: Column | None) -> Component:
        if column is None:
            return html.Td()
        chosen = given.kinds.get(column.name, "")
        kinds = {"": "detect" if chosen else column.kind} | {
            kind: label for kind, label in KINDS.items() if chosen or kind != column.kind
        }
        kind = select(f"Kind of {column.name}", kinds, chosen, option="kinds", about=column.name)
        missing = [html.Small(f"{column.missing:,} missing")] * bool(column.missing)
        # The header row below has the name already, unless it was tidied or made up.
        is_plain = header[column.position : column.position + 1] == (column.name,)
        name = html.B(column.name, title=column.name, className="unseen" * is_plain)
        return html.Th(html.Div([name, kind, *missing]), scope="col")

    columns = {column.position: column for column in table.columns}
    return html.Tr([html.Th("Row", scope="col"), *(head(columns.get(place)) for place in shown)])


def _rows(rows: Sequence[RawRow], shown: range) -> list[Component]:
    """A few rows of data at each end, and every other kind of row. The rest show under More."""
    numbers = [row.number for row in rows if row.role == "data"]
    extra = set(numbers[FIRST_ROWS:-LAST_ROWS])
    lines: list[Component] = []
    for before, row in zip([None, *rows], rows, strict=False):
        # With the extra rows hidden, a rule marks the gap that they leave.
        gap = before and before.number + 1 < row.number
        classes = [row.role, "extra" * (row.number in extra), "after-gap" * bool(gap)]
        lines.append(html.Tr([_row_number(row), *_cells(row, shown)], className=" ".join(classes)))
    return lines


def _row_number(row: RawRow) -> Component:
    if row.role == "header":
        return html.Th(f"{row.number:,}", scope="row", title="The header")
    verb = "keep" if row.role == "skipped" else "skip"
    label = f"{verb.title()} row {row.number}"
    marks = data(option=f"{verb} row", value=str(row.number), key=f"row {row.number}")
    return html.Th(html.Button(f"{row.number:,}", title=label, **aria(label=label), **marks), scope="row")


def _cells(row: RawRow, shown: range) -> list[Component]:
    texts = [row.cells[place][:LONGEST_CELL] if place < len(row.cells) else "" for place in shown]
    if row.role == "skipped" and texts and not any(texts[1:]):
        return [html.Td(texts[0], colSpan=len(texts))]
    return [html.Td(text, disable_n_clicks=True) for text in texts]
