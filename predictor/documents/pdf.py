"""The prose of a PDF, without page numbers, running heads and line-end hyphens."""

import re
from collections import Counter

import pypdfium2

from predictor.errors import InputError

# PDFium's marks for a hyphen at a line's end. It joins on the next line, even if that is the footer.
_LINE_END_HYPHEN = re.compile(r"[\ufffe\x02](?:\r?\n)?")
_BROKEN_WORD = re.compile(r"(?<!\w)(\w+)[-‐\xad]\n(\w+)")
_PAGE_NUMBER = re.compile(r"[-– ]*(?:page |seite )?#(?: ?(?:/|of|von) ?#)?[-– ]*")
_FEWEST_CHARACTERS_ON_A_PAGE = 20
_LONGEST_RUNNING_HEAD = 80


def _without_margins(pages: list[list[str]]) -> list[str]:
    def shape(line: str) -> str:
        return re.sub(r"\d+", "#", line.strip().lower())

    edges = Counter(edge for lines in pages for edge in {shape(line) for line in lines[:1] + lines[-1:]})

    def is_margin(line: str) -> bool:
        recurs = edges[shape(line)] > max(1, len(pages) / 2) and len(line) < _LONGEST_RUNNING_HEAD
        return recurs or _PAGE_NUMBER.fullmatch(shape(line)) is not None

    return [
        line for lines in pages for index, line in enumerate(lines) if 0 < index < len(lines) - 1 or not is_margin(line)
    ]


def _rejoin(text: str) -> str:
    """Keep a line-end hyphen only where the rest of the text suggests a compound."""
    words = set(re.findall(r"\w+(?:-\w+)?", _BROKEN_WORD.sub(" ", text).lower()))

    def join(match: re.Match[str]) -> str:
        first, second = match[1].lower(), match[2].lower()
        both_words = min(len(first), len(second)) > 3 and {first, second} <= words and first + second not in words
        is_compound = f"{first}-{second}" in words or both_words or not match[2][0].islower()
        return match[1] + "-" * is_compound + match[2]

    return _BROKEN_WORD.sub(join, text)


def read_pdf(data: bytes) -> str:
    try:
        with pypdfium2.PdfDocument(data) as document:
            pages = [_LINE_END_HYPHEN.sub("-\n", page.get_textpage().get_text_range()) for page in document]
            scanned = sum(
                len(text.strip()) < _FEWEST_CHARACTERS_ON_A_PAGE
                and any(document[index].get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
                for index, text in enumerate(pages)
            )
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise InputError("the PDF is encrypted; save a copy without the password") from error
        raise InputError("the file is damaged, or is no PDF") from error
    if 2 * scanned > len(pages):
        raise InputError("the PDF is scanned: its pages are pictures, not text; run OCR on it first")
    return _rejoin("\n".join(_without_margins([page.strip().splitlines() for page in pages])))
