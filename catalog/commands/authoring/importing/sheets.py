"""Opens a workbook or a CSV file that people have edited, as lines of cells."""

import codecs
import csv
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, CellError

from catalog.commands.authoring.importing.comments import Comment, attribute, ods_comments, xlsx_comments
from catalog.render.exports.csv_format import unguarded
from catalog.support.errors import CatalogError

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_PARTS_WITH_TEXT = ("comments", "threadedComment", "drawing")
_ODS_TYPE = b"application/vnd.oasis.opendocument.spreadsheet"
_ODS_DRAWING = re.compile(rb"<(draw:[\w-]+)\b[^<>]*(?<!/)>.*?</\1>", re.DOTALL)
# The end of a drawing record and the start of a TxO record, which holds the text of each comment and text box (MS-XLS).
_XLS_TEXT_OBJECT = b"\x0d\xf0\x00\x00\x00\x00\xb6\x01\x12\x00"
_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"[^<>]*><f[ >/]')

Line = Sequence[object]


@dataclass(frozen=True)
class Formula:
    """A cell that holds a formula, or a formula's error."""

    result: object


@dataclass(frozen=True)
class EditedSheet:
    name: str
    lines: Sequence[Line]
    encoding: str = ""
    """The encoding of a CSV file. Empty for a workbook."""
    comments: Sequence[Comment] | None = ()
    """None for an .xls or .xlsb file that has comments or text boxes, as only its cells can be read."""


def read_sheets(path: Path) -> list[EditedSheet]:
    content = path.read_bytes()
    if not content.startswith((_ZIP, _OLD_EXCEL)):
        return [_csv_sheet(path, content)]
    try:
        return list(_workbook_sheets(content))
    except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError) as error:
        raise CatalogError(f"{path} cannot be read ({error}). Save it again as .xlsx, with no password.") from None


def _workbook_sheets(content: bytes) -> Iterator[EditedSheet]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(_without_ods_drawings(content)))
    formulas, comments = _formulas_and_comments(content) if content.startswith(_ZIP) else ({}, {})
    has_unread_text = not comments and _has_binary_comments(content)
    for name in book.sheet_names:
        read = book.get_sheet_by_name(name, load_merged_cells=False).to_python(False, preserve_errors=True)
        lines: list[list[object]] = [
            [Formula(one.value) if type(one) is CellError else one for one in row] for row in read
        ]
        for row, column in formulas.get(name, ()):
            lines += [[] for _ in range(row + 1 - len(lines))]
            lines[row] += [""] * (column + 1 - len(lines[row]))
            if not isinstance(lines[row][column], Formula):
                lines[row][column] = Formula(lines[row][column])
        yield EditedSheet(name, lines, comments=None if has_unread_text else comments.get(name, ()))


def _has_binary_comments(content: bytes) -> bool:
    """Tells whether an .xls or .xlsb file has a comment or a text box."""
    if content.startswith(_OLD_EXCEL):
        return _XLS_TEXT_OBJECT in content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        drawings = (archive.read(name) for name in archive.namelist() if name.startswith("xl/drawings/"))
        return any(name.startswith("xl/comments") for name in archive.namelist()) or any(
            b"txBody" in drawing for drawing in drawings
        )


def _without_ods_drawings(content: bytes) -> bytes:
    """Takes the text boxes out of an .ods file, as the library would add their text to the cell beneath."""
    if _ODS_TYPE not in content[:100]:
        return content
    cleaned = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(cleaned, "w") as new:
        for name in old.namelist():
            new.writestr(name, _ODS_DRAWING.sub(b"", old.read(name)) if name == "content.xml" else old.read(name))
    return cleaned.getvalue()


def _formulas_and_comments(content: bytes) -> tuple[dict[str, list[tuple[int, int]]], dict[str, list[Comment]]]:
    """Reads what the library leaves out, by sheet. It gives only a formula's result, which may be empty."""
    formulas, comments = {}, {}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "content.xml" in archive.namelist():
            for table in ElementTree.fromstring(archive.read("content.xml")).iterfind("{*}body/*/{*}table"):
                comments[attribute(table, "name")] = list(ods_comments(table))
        elif "xl/workbook.xml" in archive.namelist():
            parts = {id_: part for id_, _, part in _links(archive, "xl/workbook.xml")}
            for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
                if part := parts.get(attribute(sheet, "id")):
                    name, cells = sheet.get("name", ""), _FORMULA.findall(archive.read(part))
                    formulas[name] = [(int(row) - 1, _column_number(letters)) for letters, row in cells]
                    linked = (one for _, kind, one in _links(archive, part) if kind in _PARTS_WITH_TEXT)
                    comments[name] = list(xlsx_comments([ElementTree.fromstring(archive.read(one)) for one in linked]))
    return formulas, comments


def _links(archive: zipfile.ZipFile, part: str) -> Iterator[tuple[str, str, str]]:
    """Gives the id, the kind and the path of each part of an .xlsx file that `part` links to."""
    folder, file = posixpath.split(part)
    names, links = set(archive.namelist()), f"{folder}/_rels/{file}.rels"
    for link in ElementTree.fromstring(archive.read(links)) if links in names else ():
        if (path := posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")) in names:
            yield link.get("Id", ""), posixpath.basename(link.get("Type", "")), path


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters, 0) - 1


def _csv_sheet(path: Path, content: bytes) -> EditedSheet:
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding = "utf-16" if is_wide else "ascii" if content.isascii() else "utf-8-sig"
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        raise CatalogError(
            f'{path} is neither a workbook nor Unicode text. Excel\'s plain "CSV" does not say which alphabet it is '
            'in, so letters could be misread. Open it where it was saved, and save it as .xlsx or as "CSV UTF-8".'
        ) from None
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=_separator(text), skipinitialspace=True, strict=True)
    try:
        return EditedSheet(path.name, [[unguarded(cell) for cell in line] for line in reader], encoding)
    except csv.Error as error:
        raise CatalogError(f"{path}, line {reader.line_num}, is not valid CSV ({error}). Check its quotes.") from None


def _separator(text: str) -> str:
    """Finds the separator of a CSV file beside one of its headings."""
    for name in ("import[ _]key", "description", "owner"):
        if heading := re.search(rf"""([,;\t|])[ "]*{name}|{name}[ "]*([,;\t|])""", text, re.IGNORECASE):
            return heading[1] or heading[2]
    return ","
