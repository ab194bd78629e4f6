"""From a path to its table: which format it is, and what it is packed in."""

import os
import re
import sys
import zipfile
from collections.abc import Callable
from contextlib import ExitStack, nullcontext
from functools import partial

from . import arrow, delimited, folders, parquet, plain, records, sources, stata, workbook
from .sources import FORMAT_OF, Source, suffix_of
from .table import FileTable, Options

TEXT_READERS: dict[str, Callable[[Source, Options], FileTable]] = {
    "csv": delimited.read,
    "tsv": lambda source, options: delimited.read(source, options, "\t"),
    "jsonl": records.read,
    "fasttext": plain.fasttext,
    "label-first": plain.label_first,
    "lines": plain.lines,
    "whole": plain.whole,
}
UNREADABLE = {  # by a suffix, or by their first bytes
    rb"\.(docx?|odt|rtf) |\S* \{\\rtf": "a Word document, not a table: save it as plain text",
    rb"\.(xls|ods|numbers) ": "a workbook of another kind: save it as .xlsx or .csv",
    rb"\S* \xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password: save it as .xlsx or .csv, without one",
    rb"\.(rds|rda|rdata) |\S* (RD[XA]\d\n|X\n\0\0\0)": "an R file: load it in R, and save it with write.csv",
    rb"\.(z?sav|por) |\S* \$FL[23]": "an SPSS file: export it as CSV, or convert it with pandas.read_spss",
    rb"\.(sas7bdat|xpt) ": "a SAS file: export it as CSV, or convert it with pandas.read_sas",
    rb"\S* FEA1": "a Feather file of the first version: save it again, or as Parquet",
    rb"\S* %PDF-": "a PDF, not a table: save it as plain text",
    rb"\S* (7z\xbc\xaf|Rar!\x1a)": "a 7z or RAR archive: unpack it first",
    rb"\S* SQLite format 3": "a database: export a table as CSV",
    rb"\S* version https://git-lfs": "a Git LFS pointer, not the data: run git lfs pull",
}


def _text_format(source: Source, options: Options) -> str:
    named = FORMAT_OF.get(suffix_of(source.name))
    first = source.start(1 << 16).decode(options.encoding, "ignore").lstrip("\ufeff \t\r\n").partition("\n")[0]
    if options.header and named != "jsonl" and re.match(rf"\"?{plain.PREFIX}[^\s,;]+\s", first):
        return "fasttext"
    if named or re.match(r"\{|\[\s*(\{|$)", first):
        return named or "jsonl"
    return "fasttext" if plain.PREFIX in first else "csv"


def _file(given: Source, format: str | None, options: Options, stack: ExitStack, packed: bool = False) -> FileTable:
    """`packed` says that it is in an archive, where seeking is slow and another archive is not opened."""
    source = sources.decompressed(given, options.budget)
    start, suffix = source.start(), suffix_of(source.name)
    for pattern, kind in UNREADABLE.items():
        if re.match(pattern, (b"" if format not in (None, "whole") else os.fsencode(suffix)) + b" " + start):
            raise ValueError(f"it is {kind}")
    is_zip = start.startswith((b"PK\3\4", b"PK\5\6"))
    is_tar = start[257:262] == b"ustar" and b"\0" in start[:257]
    named = format or FORMAT_OF.get(suffix)
    if named == "stata" or start.startswith(b"<stata_dta>"):
        return stata.read(stack.enter_context(source.open()), options)
    if start.startswith((arrow.FILE_START, arrow.STREAM_START)) or named == "arrow" and not (is_zip or is_tar):
        return arrow.read(sources.on_disk(source, stack) if packed or source is not given else source, options)
    if not (is_zip or is_tar or start.startswith(b"PAR1\x15") or named in ("xlsx", "parquet", "folder")):
        return TEXT_READERS[format or _text_format(source, options)](source, options)
    if packed or source is not given:
        source = sources.on_disk(source, stack)
    if start.startswith(b"PAR1") or named == "parquet" and not (is_zip or is_tar):
        return parquet.read(source, options)
    file = stack.enter_context(source.open())
    members = zipfile.ZipFile(file).namelist() if is_zip else []
    if "xl/workbook.xml" in members or named == "xlsx" and not (is_zip or is_tar):
        return workbook.read(file, options)
    if "word/document.xml" in members:
        raise ValueError("it is a Word document, not a table: save it as plain text")
    if packed or format != options.format:
        raise ValueError(f"{source.name} is an archive among other files: unpack it first")
    file.seek(0)
    files = sources.in_archive(file, is_zip, options.budget)
    return folders.read(files, options, partial(_file, options=options, stack=stack, packed=True))


def open_table(path: str, options: Options, stack: ExitStack) -> FileTable:
    """Its rows can be read until `stack` is closed."""
    if os.path.isdir(path):
        files = sources.in_folder(path)
        options.budget.size = sum(os.path.getsize(os.path.join(path, file.name)) for file in files if not file.unread)
        return folders.read(files, options, partial(_file, options=options, stack=stack))
    opener = partial(nullcontext, sys.stdin.buffer) if path == "-" else partial(open, path, "rb")
    source = Source(os.path.basename(path), opener)
    if path == "-" or not os.path.isfile(path):
        source = sources.on_disk(source, stack)
    options.budget.size = stack.enter_context(source.open()).seek(0, os.SEEK_END)
    return _file(source, options.format, options, stack)
