"""The one reader of users' label files: word lists, lexicons, and CSV or TSV tables."""

import csv
import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ocr_common.errors import InputError
from ocr_common.images import IMAGE_SUFFIXES, suffix_of
from ocr_common.text import canonical

UNREADABLE = '###'
_SEPARATORS = '\t,;|'
_TEXT_HEADERS = {'text', 'texts', 'label', 'labels', 'word', 'words', 'transcription', 'transcript'}


class Row(NamedTuple):
    image: str  # with forward slashes
    text: str
    line: int
    columns: dict[str, str]  # by lower-case header, if there is one


def is_counted(instance: Mapping[str, Any]) -> bool:
    return not instance.get('ignore') and instance['text'] != UNREADABLE


def read_text(path: Path) -> str:
    """UTF-8, with or without a byte-order mark. All line ends become line feeds."""
    try:
        text = path.read_text('utf-8-sig')
    except OSError as error:
        raise InputError(f'{path} cannot be read: {error.strerror}.') from error
    except UnicodeDecodeError as error:
        line = error.object.count(b'\n', 0, error.start) + 1
        raise InputError(f'{path}, line {line}: not UTF-8. Save the file as UTF-8.') from error
    if '\0' in text:
        line = text.count('\n', 0, text.index('\0')) + 1
        raise InputError(f'{path}, line {line}: holds a NUL character, so is not UTF-8 text. Save it as UTF-8.')
    return text


def read_lines(path: Path) -> list[tuple[int, str]]:
    """The lines that are not blank, stripped, with their numbers."""
    return [(number, line.strip()) for number, line in enumerate(read_text(path).split('\n'), 1) if line.strip()]


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f'{path}, line {error.lineno}: not JSON.') from error


def read_words(path: Path) -> list[str]:
    """Canonical words, parted by any white space."""
    return canonical(read_text(path)).split()


def read_lexicon(path: Path) -> list[str]:
    """One canonical entry a line, without repeats."""
    entries = list(dict.fromkeys(filter(None, (canonical(line) for _, line in read_lines(path)))))
    if not entries:
        raise InputError(f'The lexicon {path} is empty.')
    return entries


def is_image_name(cell: str) -> bool:
    return suffix_of(cell.strip()) in IMAGE_SUFFIXES


def _records(text: str, separator: str, quoted: bool) -> list[tuple[int, list[str]]]:
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(io.StringIO(text), delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True)
    try:
        return [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader if ''.join(cells).strip()]
    except csv.Error as error:
        raise InputError(f'line {reader.line_num}: a quotation mark is not closed or not doubled') from error


def _separator(text: str) -> str:
    """The one that parts the most image names from their neighbours, near the top of the file."""
    lines = text[:100_000].split('\n')

    def names_parted(separator: str) -> int:
        rows = [line.split(separator) for line in lines if separator in line]
        plain = [[cell.strip(' "') for cell in cells] for cells in rows]
        return sum(any(map(is_image_name, cells)) for cells in plain)

    return max(_SEPARATORS, key=names_parted)


def _table_records(path: Path) -> list[tuple[int, list[str]]]:
    text = read_text(path)
    separator = _separator(text)
    if separator == '\t':
        # Spreadsheets quote a cell only to double a mark in it, or quote every cell. Elsewhere a mark is a mark.
        records = _records(text, separator, quoted=False)
        quoted_names = any(c.endswith('"') and is_image_name(c[:-1]) for _, cells in records for c in cells)
        if not quoted_names and '""' not in text:
            return records
    try:
        return _records(text, separator, quoted=True)
    except InputError as error:
        raise InputError(f'{path}, {error}.') from error


def read_table(path: Path) -> list[Row]:
    """Rows of an image's name and its text. A header is needed only to pick the text among further columns."""
    records = _table_records(path)
    named = [i for i, (_, cells) in enumerate(records) if any(map(is_image_name, cells))]
    if all(len(records[i][1]) == 1 for i in named):
        raise InputError(f'{path} has no row with an image name (such as a.jpg) and its text in separate columns.')
    first = named[0]
    first_line, first_cells = records[first]
    image_column = next(i for i, cell in enumerate(first_cells) if is_image_name(cell))
    above = [[cell.lower() for cell in cells] for _, cells in records[:first]]
    header = next((cells for cells in reversed(above) if _TEXT_HEADERS.intersection(cells)), [])
    text_columns = [i for i, name in enumerate(header) if name in _TEXT_HEADERS]
    if len(text_columns) > 1:
        raise InputError(f'{path}: the header names more than one text column. Keep one, and call it "text".')
    if not header:
        used = {i for _, cells in records[first:] for i, cell in enumerate(cells) if cell} - {image_column}
        text_columns = [min(used, default=image_column + 1)]
    text_column = text_columns[0]
    known = {image_column, text_column} | set(range(len(header)))

    rows = []
    for line, cells in records[first:]:
        if header and [cell.lower() for cell in cells] == header:
            continue
        if any(cell for i, cell in enumerate(cells) if i not in known):
            raise InputError(
                f'{path}, line {line}: more columns than an image and its text. Quote text that holds the '
                'separator, or add a header row that calls one column "text".'
            )
        if len(cells) <= image_column or not is_image_name(cells[image_column]):
            raise InputError(f'{path}, line {line}: no image name where line {first_line} has one.')
        text = canonical(cells[text_column]) if text_column < len(cells) else ''
        rows.append(Row(cells[image_column].replace('\\', '/'), text, line, dict(zip(header, cells))))
    return rows
