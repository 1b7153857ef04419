"""Turns the bytes of one document into its prose. Each library is imported when first needed."""

import io
import re
import warnings
import zipfile
from collections.abc import Callable

from predictor.errors import InputError

_MOST_UNPACKED_BYTES = 200 * 10**6
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_NOT_PROSE = ["title", "script", "style", "noscript", "template", "nav", "footer", "svg"]
_BLOCKS = [
    "p",
    "div",
    "br",
    "li",
    "td",
    "th",
    "dd",
    "dt",
    "pre",
    "blockquote",
    "section",
    "article",
    "figcaption",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
]


def read_plain(data: bytes) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError("the text is not UTF-8; save it as UTF-8") from error
    if text.count("\0") > len(text) / 10:
        raise InputError("the file is binary or UTF-16; save it as UTF-8 text")
    return text


def read_html(markup: bytes | str) -> str:
    from bs4 import BeautifulSoup

    with warnings.catch_warnings(action="ignore"):  # It offers advice to programmers.
        page = BeautifulSoup(markup, "lxml")
    for element in page(_NOT_PROSE):
        element.extract()
    for block in page(_BLOCKS):
        block.insert(0, "\u2029")
        block.append("\u2029")
    paragraphs = (re.sub(r"\s+", " ", part).strip() for part in page.get_text().split("\u2029"))
    return "\n\n".join(filter(None, paragraphs))


def read_markdown(data: bytes) -> str:
    from markdown_it import MarkdownIt

    return read_html(MarkdownIt().enable("table").render(read_plain(data)))


def read_docx(data: bytes) -> str:
    import docx

    if data.startswith(_OLE_SIGNATURE):
        raise InputError("the document is encrypted, or in Word's old format; save it as .docx without a password")
    if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > _MOST_UNPACKED_BYTES:
        raise InputError(f"the document is too large: it unpacks to more than {_MOST_UNPACKED_BYTES // 10**6} MB")
    # By XPath, to reach tables, content controls and tracked insertions too.
    paragraphs = docx.Document(io.BytesIO(data)).element.body.xpath(".//w:p[not(ancestor::w:txbxContent)]")
    runs = ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::w:txbxContent)]"
    return "\n\n".join(filter(None, ("".join(run.text for run in paragraph.xpath(runs)) for paragraph in paragraphs)))


def _read_pdf(data: bytes) -> str:
    from predictor.documents.pdf import read_pdf

    return read_pdf(data)


READERS: dict[str, Callable[[bytes], str]] = {
    ".txt": read_plain,
    ".md": read_markdown,
    ".markdown": read_markdown,
    ".html": read_html,
    ".htm": read_html,
    ".docx": read_docx,
    ".pdf": _read_pdf,
}
