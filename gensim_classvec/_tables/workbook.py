"""Excel's workbooks, as they show on screen. openpyxl's own rows are dense, so this takes cells from its parser."""

import datetime
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import IO, Any
from xml.etree.ElementTree import Element

from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils import range_boundaries
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from .._support.notices import warn
from .columns import USUAL, has_usual, key
from .grid import Row, as_table, head, header_at
from .joining import TablePart, joined, naming, some
from .table import FileTable, Options, Typed, cell

ALL_SHEETS = "*"  # which no sheet can be called
_ASIAN_DATES = {*range(27, 37), *range(50, 59), *range(71, 82)}  # built-in formats that openpyxl does not know
_ESCAPED = re.compile(r"(?:_x(?:00[01][0-9A-F]|D[89A-F][0-9A-F]{2})_)+", re.IGNORECASE)  # what XML cannot hold
_NUMBER_FORMAT = re.compile(r"(#,##)?(0+)(?:\.(0+))?(%)?")
_MERGED = re.compile(rb"<(?:\w+:)?mergeCell\s+ref=\"([A-Z]+\d+:[A-Z]+\d+)\"")


def _unescaped(found: re.Match[str]) -> str:
    return bytes.fromhex(re.sub("[_xX]", "", found[0])).decode("utf-16-be", "surrogatepass")


def _shown(value: object, number_format: str) -> str:
    """Numbers have the zeros that their format pads them with, as in 007 and 1.10."""
    if isinstance(value, str):
        return _ESCAPED.sub(_unescaped, value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(cell(value))
    if not (found := _NUMBER_FORMAT.fullmatch(number_format.split(";")[0])):
        return str(value) if isinstance(value, int) else f"{value:.15g}"
    thousands, digits, decimals, percent = found.groups("")
    width = len(digits) + len(decimals) + bool(decimals) + (value < 0)
    with localcontext() as context:  # Excel keeps 15 digits, and rounds a half away from zero
        context.rounding = ROUND_HALF_UP
        number = Decimal(value if isinstance(value, int) else f"{value:.15g}") * (100 if percent else 1)
        return f"{number:0{width}{',' * bool(thousands)}.{len(decimals)}f}{percent}"


class _Parser(WorkSheetParser):
    uncomputed: str | None = None  # the first formula that was saved without its result

    def parse_cell(self, element: Element) -> dict[str, Any]:
        parsed = super().parse_cell(element)
        if parsed["data_type"] == "e":  # #N/A and its kin
            parsed["value"] = None
        elif parsed["value"] is None and element.get("t") != "str" and (formula := element.findtext(FORMULA_TAG)):
            parsed["value"] = f"={formula}"
            self.uncomputed = self.uncomputed or element.get("r")
        return parsed


class _Sheet:
    def __init__(self, sheet: Any, typed: bool) -> None:
        self.sheet = sheet
        self.typed = typed
        self.hidden = set[int]()
        self.uncomputed: str | None = None
        self.merged: dict[int, list[tuple[int, int]]] = defaultdict(list)  # first row: (column, last row)

    def find_merged(self) -> None:
        """They are listed after the rows, so they need a pass of their own."""
        with self.sheet._get_source() as xml:
            rest = b""
            while block := xml.read(1 << 20):
                for area in _MERGED.findall(rest + block):
                    column, first, _, last = range_boundaries(area.decode())
                    self.merged[first].append((column - 1, last))
                rest = block[-100:]

    def rows(self) -> Iterator[Row]:
        """A cell that is merged downwards is in each of its rows."""
        book = self.sheet.parent
        carried = dict[int, tuple[str, int]]()
        formats = dict[int, str]()
        with self.sheet._get_source() as xml:
            dates = book.epoch, book._date_formats, book._timedelta_formats
            parser = _Parser(xml, self.sheet._shared_strings, True, *dates)
            for line, parsed in parser.parse():
                carried = {column: merge for column, merge in carried.items() if merge[1] >= line}
                cells = {}
                for each in (each for each in parsed if each["value"] not in (None, "")):
                    if (style := each["style_id"]) not in formats:
                        formats[style] = ReadOnlyCell(self.sheet, **each).number_format
                    shown = _shown(value := each["value"], formats[style])
                    is_typed = self.typed and isinstance(value, int | float | datetime.date)
                    cells[each["column"] - 1] = Typed.of(shown, value) if is_typed else shown
                if cells:
                    yield Row(line, {column: text for column, (text, _) in carried.items()} | cells)
                carried |= {at: (cells[at], last) for at, last in self.merged.get(line, ()) if at in cells}
                parser.row_dimensions.clear()
        self.uncomputed = parser.uncomputed
        for columns in parser.column_dimensions.values():
            if columns.get("hidden") in ("1", "true"):
                self.hidden.update(range(int(columns["min"]) - 1, int(columns["max"])))


def _chosen(sheets: dict[str, _Sheet], options: Options) -> list[str]:
    if options.sheet not in (None, ALL_SHEETS):
        if options.sheet not in sheets:
            raise ValueError(f"there is no sheet {options.sheet!r}; pick one of {list(sheets)} with --sheet")
        return [options.sheet]
    tops = {name: head(sheet.rows()) for name, sheet in sheets.items()}
    visible = {name: top for name, top in tops.items() if top and sheets[name].sheet.sheet_state == "visible"}
    if not visible:
        raise ValueError(f"it is empty, but for any hidden sheets among {list(sheets)}, which --sheet picks")

    def has_all_expected(top: list[Row]) -> bool:
        header = top[header_at(top, options.expect)[0]]
        return bool(options.expect) and set(map(key, options.expect)) <= set(map(key, header.cells.values()))

    # A cover sheet often comes first.
    names = [name for name, top in visible.items() if options.header and has_all_expected(top)]
    names = names or [name for name, top in visible.items() if options.header and header_at(top, options.expect)[1]]
    names = names or [name for name, top in visible.items() if len(top) > 1] or list(visible)
    if len(names) > 1 and options.sheet is None:
        raise ValueError(
            f"several sheets could hold the table ({some(list(map(repr, names)))}): pick one with --sheet, or "
            f'join them with --sheet "{ALL_SHEETS}", which takes each sheet\'s name as its label if it has none'
        )
    if others := [repr(name) for name, top in tops.items() if name not in names and len(top) > 1]:
        warn(f"{len(others)} of the {len(sheets)} sheets are not read: {some(others)}. Pick one with --sheet")
    return names


def _table(sheet: _Sheet, options: Options) -> FileTable:
    sheet.find_merged()
    table = as_table(sheet.rows, options)
    if sheet.uncomputed:
        warn(f"formulas such as {sheet.uncomputed} have no saved result, so they are read as text: save it in Excel")

    def role(name: str) -> str:
        return next((role for role, usual in USUAL.items() if key(name) in usual), key(name))

    # A hidden column is kept, as an id may be, unless it could be taken for one that shows.
    shown = [name for at, name in enumerate(table.names) if at not in sheet.hidden]
    asked = set(map(key, options.expect)) - set(map(key, shown))
    kept = [
        at
        for at, name in enumerate(table.names)
        if at not in sheet.hidden or key(name) in asked or role(name) not in map(role, shown)
    ]
    return FileTable([table.names[at] for at in kept], lambda columns: table.rows([kept[at] for at in columns]))


def read(file: IO[bytes], options: Options) -> FileTable:
    with zipfile.ZipFile(file) as archive:
        options.budget.spend("workbook", sum(member.file_size for member in archive.infolist()))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # of styles and extensions, which are not read
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
        asian = {at for at, style in enumerate(book._cell_styles) if style.numFmtId in _ASIAN_DATES}
        book._date_formats = {*book._date_formats, *asian}
        sheets = {sheet.title: _Sheet(sheet, options.typed) for sheet in book.worksheets}
        names, parts = _chosen(sheets, options), []
        if options.sheet != ALL_SHEETS:
            return _table(sheets[names[0]], options)
        for name in names:
            with naming(name):
                table = _table(sheets[name], options)
            known = {"sheet": name} if has_usual(table.names, "label") else {"sheet": name, "label": name}
            parts.append(TablePart(name, table, {key: cell for key, cell in known.items() if key not in table.names}))
    return joined(parts, options)
