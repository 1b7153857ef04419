"""Streams the records of JSON Lines and CSV files. Every command reads them here."""

import csv
import gzip
import io
import json
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, Self

from predictor.errors import InputError

LINE_LIMIT = 32 * 2**20  # Characters: ten times War and Peace.
_PIECE = 2**20
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open}
_ROWS_BEFORE_HEADER = 20
_NOT_UTF8 = "not valid UTF-8; save the file as UTF-8"


@dataclass(frozen=True)
class Record:
    path: Path
    line: int
    fields: dict[str, Any]

    def problem(self, cause: str) -> "Problem":
        return Problem(self.path, self.line, cause)


@dataclass(frozen=True)
class Problem:
    path: Path
    line: int
    cause: str

    def __str__(self) -> str:
        return f"{self.path}, line {self.line}: {self.cause}"


class WrittenFloat(float):
    """Remembers its spelling, so that an id such as 1.10 comes back as it was given."""

    __slots__ = ("spelling",)
    spelling: str

    def __new__(cls, spelling: str) -> Self:
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number


_decode_json = json.JSONDecoder(parse_float=WrittenFloat, strict=False).decode


def format_of(path: Path) -> str:
    """The file's ending in lower case, less that of its compression."""
    return (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).suffix.lower()


@contextmanager
def _open(path: Path, newline: str | None) -> Iterator[IO[str]]:
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as binary:
            if binary.peek(2)[:2] in (b"\xff\xfe", b"\xfe\xff", b"{\x00", b"\x00{"):
                raise InputError(f"{path}: the file is UTF-16; save it as UTF-8")
            # Bad bytes become surrogates, so that they cost one line and not the file.
            yield io.TextIOWrapper(binary, encoding="utf-8-sig", errors="surrogateescape", newline=newline)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def _is_utf8(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def _lines(file: IO[str]) -> Iterator[str | None]:
    """Each line, or None for one over the limit, whose rest is read and dropped in pieces."""
    while line := file.readline(LINE_LIMIT + 1):
        if len(line) <= LINE_LIMIT or line.endswith("\n"):
            yield line
            continue
        while line and not line.endswith("\n"):
            line = file.readline(_PIECE)
        yield None


def _parse(line: str | None) -> dict[str, Any] | str:
    """The line's object, or why it has none."""
    if line is None:
        return f"the line is longer than the limit of {LINE_LIMIT:,} characters"
    if not _is_utf8(line):
        return _NOT_UTF8
    try:
        fields = _decode_json(line.lstrip("\ufeff"))  # Joined files keep their byte-order marks.
    except RecursionError:
        return "the JSON is nested too deeply"
    except json.JSONDecodeError as error:
        fault = f"{error.msg.removesuffix(' at')} at column {error.pos + 1}"
        return f"broken JSON ({fault}); each line must hold one whole object"
    except ValueError:
        return "a number has too many digits"
    return fields if isinstance(fields, dict) else "not a JSON object; each line must hold one whole object"


def read_jsonl(path: Path) -> Iterator[Record | Problem]:
    with _open(path, newline=None) as file:
        for number, line in enumerate(_lines(file), 1):
            if line is None or line.strip("\ufeff\x1a \t\n"):
                parsed = _parse(line)
                yield Problem(path, number, parsed) if isinstance(parsed, str) else Record(path, number, parsed)


def _find_header(path: Path, lines: list[str], column: str) -> tuple[int, str, list[str]]:
    """The first row that names `column`: its index, its delimiter and its names."""
    for index, line in enumerate(lines):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [cell.strip().lower() for cell in cells]
            if names.count(column) > 1:
                raise InputError(f"{path}: several columns are named '{column}'")
            if column in names:
                return index, delimiter, names
    raise InputError(f"{path}: no column is named '{column}'")


def read_csv(path: Path, column: str) -> Iterator[Record | Problem]:
    """The rows under the header that names `column`. Keys are in lower case."""
    csv.field_size_limit(LINE_LIMIT)
    with _open(path, newline="") as file:
        top = list(islice(file, _ROWS_BEFORE_HEADER))
        header, delimiter, names = _find_header(path, top, column.lower())
        rows = csv.reader(chain(top[header + 1 :], file), delimiter=delimiter, skipinitialspace=True, strict=True)
        while True:
            line = header + rows.line_num + 2
            try:
                row = next(rows)
            except StopIteration:
                return
            except csv.Error as error:
                yield Problem(path, line, f"broken CSV ({error}); check the row's quotes")
                continue
            if not "".join(row).strip("\x1a \t") or [cell.strip().lower() for cell in row] == names:
                continue
            if not _is_utf8("".join(row)):
                yield Problem(path, line, _NOT_UTF8)
            elif any(row[len(names) :]):
                yield Problem(
                    path,
                    line,
                    f"{len(row)} cells under {len(names)} columns; put quotes around a text that holds '{delimiter}'",
                )
            else:
                yield Record(path, line, dict(zip(names, row, strict=False)))


def read_table(path: Path, column: str) -> Iterator[Record | Problem]:
    return read_csv(path, column) if format_of(path) in (".csv", ".tsv") else read_jsonl(path)


def only_records(rows: Iterator[Record | Problem]) -> Iterator[Record]:
    """For callers that cannot do without a line: the first problem is an error."""
    for row in rows:
        if isinstance(row, Problem):
            raise InputError(str(row))
        yield row
