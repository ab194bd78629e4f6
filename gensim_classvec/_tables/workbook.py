"""Excel's workbooks, as they show on screen. openpyxl's own rows are dense, so this takes cells from its parser."""

import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import IO, Any

from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils import range_boundaries
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from .._support.notices import warn
from .columns import USUAL, key
from .grid import Row, as_table, head, header_at
from .table import FileTable, Options, cell

_ESCAPED = re.compile(r"(?:_x(?:00[01][0-9A-F]|D[89A-F][0-9A-F]{2})_)+", re.IGNORECASE)  # what XML cannot hold
_NUMBER_FORMAT = re.compile(r"(#,##)?(0+)(?:\.(0+))?(%)?")
_MERGED = re.compile(rb"<(?:\w+:)?mergeCell\s+ref=\"([A-Z]+\d+:[A-Z]+\d+)\"")


def _unescaped(found: re.Match[str]) -> str:
    return bytes.fromhex(re.sub("[_xX]", "", found[0])).decode("utf-16-be", "surrogatepass")


def _shown(value: Any, number_format: str) -> str:
    """Numbers have the zeros that their format pads them with, as in 007 and 1.10."""
    if isinstance(value, str):
        return _ESCAPED.sub(_unescaped, value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return cell(value)
    if not (found := _NUMBER_FORMAT.fullmatch(number_format.split(";")[0])):
        return str(value) if isinstance(value, int) else f"{value:.15g}"
    thousands, digits, decimals, percent = found.groups("")
    width = len(digits) + len(decimals) + bool(decimals) + (value < 0)
    return f"{value * (100 if percent else 1):0{width}{',' * bool(thousands)}.{len(decimals)}f}{percent}"


class _Parser(WorkSheetParser):
    uncomputed = None  # the first formula that was saved without its result

    def parse_cell(self, element: Any) -> dict[str, Any]:
        parsed = super().parse_cell(element)
        if parsed["data_type"] == "e":  # #N/A and its kin
            parsed["value"] = None
        elif parsed["value"] is None and element.get("t") != "str" and (formula := element.findtext(FORMULA_TAG)):
            parsed["value"], self.uncomputed = f"={formula}", self.uncomputed or element.get("r")
        return parsed


class _Sheet:
    def __init__(self, sheet: Any) -> None:
        self.sheet, self.hidden, self.uncomputed = sheet, set[int](), None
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
        book, carried, formats = self.sheet.parent, dict[int, tuple[str, int]](), dict[int, str]()
        with self.sheet._get_source() as xml:
            dates = book.epoch, book._date_formats, book._timedelta_formats
            parser = _Parser(xml, self.sheet._shared_strings, True, *dates)
            for line, parsed in parser.parse():
                carried = {column: own for column, own in carried.items() if own[1] >= line}
                cells = {}
                for each in (each for each in parsed if each["value"] not in (None, "")):
                    if (style := each["style_id"]) not in formats:
                        formats[style] = ReadOnlyCell(self.sheet, **each).number_format
                    cells[each["column"] - 1] = _shown(each["value"], formats[style])
                if cells:
                    yield Row(line, {column: text for column, (text, _) in carried.items()} | cells)
                carried |= {at: (cells[at], last) for at, last in self.merged.get(line, ()) if at in cells}
                parser.row_dimensions.clear()
        self.uncomputed = parser.uncomputed
        for columns in parser.column_dimensions.values():
            if columns.get("hidden") in ("1", "true"):
                self.hidden.update(range(int(columns["min"]) - 1, int(columns["max"])))


def _chosen(book: Any, options: Options) -> _Sheet:
    sheets = {sheet.title: _Sheet(sheet) for sheet in book.worksheets}
    if options.sheet is not None:
        if options.sheet not in sheets:
            raise ValueError(f"there is no sheet {options.sheet!r}; pick one of {list(sheets)} with --sheet")
        return sheets[options.sheet]
    tops = {name: head(own.rows()) for name, own in sheets.items() if own.sheet.sheet_state == "visible"}
    # A cover sheet often comes first.
    names = [name for name, top in tops.items() if options.header and header_at(top, options.expect)[1]]
    names = names or [name for name, top in tops.items() if len(top) > 1] or [name for name in tops if tops[name]]
    if not names:
        raise ValueError(f"it is empty, but for any hidden sheets among {list(sheets)}, which --sheet picks")
    if len(names) > 1:
        warn(f"the sheet {names[0]!r} is read, and not {', '.join(map(repr, names[1:]))}: pick another with --sheet")
    return sheets[names[0]]


def read(file: IO[bytes], options: Options) -> FileTable:
    with zipfile.ZipFile(file) as archive:
        options.budget.spend("workbook", sum(member.file_size for member in archive.infolist()))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # of styles and extensions, which are not read
        sheet = _chosen(load_workbook(file, read_only=True, data_only=True, keep_links=False), options)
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
