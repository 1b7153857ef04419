"""Tells a text's language, offline."""

import re

import pycld2

_SAMPLE = 4000
# CLD2 rejects Unicode's non-characters, and needs nothing but the letters.
_NOT_WORDS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe-\U0010ffff]")


def language_of(normalised: str) -> str:
    """The ISO 639 code of the main language, or "unknown"."""
    _, _, languages = pycld2.detect(_NOT_WORDS.sub(" ", normalised[:_SAMPLE]), isPlainText=True, bestEffort=True)
    code: str = languages[0][1]
    return "unknown" if code == "un" else code
