"""A labelled text, and its cleaning."""

import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from predictor.text import normalise

# Chat preambles, titles and headings give the label away in most corpora, and are the
# first thing that someone who hides a text's origin deletes.
_PREAMBLE = re.compile(r"\A\s*(?:Sure|Certainly|Of course|Okay|Here(?:'s|’s| is| are))\b[^\n:]{0,200}:\s*")
_TITLE = re.compile(r"\A\s*[^\n]{0,120}[^\s.!?,;\"”]\s*\n\s*\n")
_HEADING = re.compile(
    r"^(?:#+ .{0,120}|\*\*[^\n*]{0,100}\*\*:?|(?:Title|Headline|Abstract|Article): ?.{0,140})[ \t]*\n", re.MULTILINE
)

_SIGNATURE_LENGTH, _BAND_LENGTH = 64, 8
_MULTIPLIERS = np.random.default_rng(0).integers(0, 2**31, (_SIGNATURE_LENGTH, 1), dtype=np.uint32) * 2 + 1


@dataclass(slots=True)
class Example:
    text: str
    label: int  # 1 is machine.
    source: str
    topic: str
    genre: str = "other"
    lang: str = ""
    attack: str = "none"


def clean(text: str, skip_words: int = 0) -> str:
    """The normalised body of a training text, without its first `skip_words` words."""
    body = normalise(_HEADING.sub("", _TITLE.sub("", _PREAMBLE.sub("", text))))
    return body.split(" ", skip_words)[-1]


def without_near_duplicates(examples: Iterable[Example], similarity: float) -> Iterator[Example]:
    """Keep the first of texts whose word trigrams overlap by more than `similarity` (Jaccard, by MinHash)."""
    seen: dict[bytes, np.ndarray] = {}
    for example in examples:
        words = np.fromiter(map(zlib.crc32, [b"", b"", *example.text.lower().encode().split()]), np.uint32)
        trigrams = words[2:] + words[1:-1] * np.uint32(0x9E3779B1) + words[:-2] * np.uint32(0x85EBCA6B)
        signature = (_MULTIPLIERS * trigrams).min(axis=1)
        bands = [band.tobytes() for band in signature.reshape(-1, _BAND_LENGTH)]
        if not any(band in seen and np.mean(seen[band] == signature) > similarity for band in bands):
            seen.update(dict.fromkeys(bands, signature))
            yield example
