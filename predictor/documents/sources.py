"""Finds and reads the documents in files, folders and standard input."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from predictor.documents.formats import READERS, read_plain
from predictor.errors import InputError
from predictor.records import Problem, Record, format_of, read_table

STANDARD_INPUT = Path("-")
MOST_BYTES = 50 * 10**6
MOST_CHARACTERS = 5 * 10**6
_TABLES = (".csv", ".tsv", ".jsonl")
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Document:
    name: str
    text: str = ""
    error: str = ""  # Why it could not be read.


def find_files(paths: Sequence[Path]) -> list[Path]:
    """Folders are searched in depth, without hidden files and Word's lock files."""

    def is_wanted(file: Path, folder: Path) -> bool:
        hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in file.relative_to(folder).parts)
        return not (hidden or file.name.lower() in _SYSTEM_FILES) and file.is_file()

    found = (
        [file for file in sorted(path.rglob("*")) if is_wanted(file, path)] if path.is_dir() else [path]
        for path in paths
    )
    return list(dict.fromkeys(file for files in found for file in files))


def _document(name: str, text: str) -> Document:
    if len(text) > MOST_CHARACTERS:
        return Document(name, error=f"the text is too large: the limit is {MOST_CHARACTERS:,} characters")
    return Document(name, text)


def _row(row: Record | Problem, column: str) -> Document:
    name = f"{row.path}:{row.line}"
    if isinstance(row, Problem):
        return Document(name, error=row.cause)
    fields = {key.lower(): value for key, value in row.fields.items()}
    if fields.get("id") not in (None, ""):
        name = f"{row.path}#{fields['id']}"
    text = fields.get(column.lower())
    return _document(name, text) if isinstance(text, str) else Document(name, error=f"no text under '{column}'")


def _read_whole(path: Path) -> str:
    reader = READERS.get(path.suffix.lower()) if path.suffix else read_plain
    if reader is None and path.exists():
        raise InputError(f"{path.suffix} files are not read; save it as .docx, .pdf, .txt, .md or .html")
    if path == STANDARD_INPUT:
        data = sys.stdin.buffer.read(MOST_BYTES + 1)
    else:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise InputError(f"the file is too large: the limit is {MOST_BYTES // 10**6} MB")
    assert reader
    return reader(data)


def read_documents(path: Path, column: str) -> Iterator[Document]:
    """One document, or one for each row of a table. A fault becomes a document's `error`."""
    name = "standard input" if path == STANDARD_INPUT else str(path)
    try:
        if format_of(path) in _TABLES:
            yield from (_row(row, column) for row in read_table(path, column))
        else:
            yield _document(name, _read_whole(path))
    except InputError as error:
        yield Document(name, error=str(error).removeprefix(f"{path}: "))
    except OSError as error:
        yield Document(name, error=error.strerror or str(error))
    except Exception as error:  # Each format's library fails in ways of its own.
        yield Document(name, error=f"the file is damaged, or is not what its name says ({error})")
