"""Normalisation: removes layout and disguise, the same way in training and scoring.

Line breaks are folded before any other rule looks at the text, so no rule can depend on
how the text was wrapped.
"""

import html
import re
import unicodedata
from functools import cache

from predictor.lookalikes import fold_foreign, repair_ascii

_UNUSUAL = re.compile(r"[^ -~]")
_TYPOGRAPHY = {
    **dict.fromkeys("“”„‟«»″", '"'),
    **dict.fromkeys("‘’‛‹›`´", "'"),
    **dict.fromkeys("—―─━", " - "),
    **dict.fromkeys("•◦▪‣●■", " - "),
}
# Invisible, though Unicode files them as letters, marks or symbols.
_INVISIBLE = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\ufffd\U000e0100-\U000e01ef]"
)
# Opens a German quotation; anywhere else it is a look-alike of the comma.
_LOW_QUOTE = re.compile(r"‚(?<!\S‚)")
# NFKC takes quadratic time over a run of combining marks.
_RUN_OF_MARKS = re.compile(r"((?:[^\w -~]|[\uff9e\uff9f]){16})(?:[^\w -~]|[\uff9e\uff9f])++")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#x?[0-9a-fA-F]{1,6});")

_LAYOUT_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"</?(?:br|p|div|li|ul|ol|h[1-6]) ?/?>|\\n", " "),
        (r"</?(?:b|i|u|em|strong|span|a)(?: [a-z]+=[^<>]{1,300})?>", ""),
        (r"\[([^\[\]]{0,200})\]\((?:https?:|/|#)[^ ()]{0,500}\)", r"\1"),
        (r"https?://[^ ]*[^ .,;:)\"']", ""),
        (r"[*\\]|~~", ""),
        (r"_(?:(?<![^\W_]_)_*|_*+(?![^\W_]))", ""),
        (r" (?:#++|>++|[|=:+-]{3,}+|\|)(?= )", ""),
        (r"--+|ー(?<=[ -~]ー)", " - "),
        # Quotes of every style become one free-standing mark; apostrophes stay.
        (r" (n't|'(?:s|re|ve|ll|d|m))(?=[ .,;:!?])", r"\1"),
        (r"'(?:'+|(?<!\w')|(?!\w))|\"", ' " '),
        (r"  +", " "),
        (r'"(?: ")+', '"'),
        (r'" ([.,]) ', r'\1 " '),
        (r" (?=[.,;:!?)%](?!\w))", ""),
        (r"([($]) ", r"\1"),
        (r"\.(?<=[a-z]{2}\.)(?=[A-Z][a-z ])", ". "),
        # A dash that starts a sentence is a list's bullet.
        (r" (?<![^.:!?] )(?:[-+] )+", " "),
        (r"- (?<=\w- )", "-"),
    ]
]


@cache
def _plain(character: str) -> str:
    if character.isspace():
        return " "
    if unicodedata.category(character) in ("Cc", "Cf", "Cs", "Co") or _INVISIBLE.match(character):
        return ""
    return _TYPOGRAPHY.get(character, character)


def normalise(text: str) -> str:
    """One line of plain words, which is all that the scorers see of a text."""
    text = _ENTITY.sub(lambda match: html.unescape(match[0]), _COLOUR_CODE.sub("", text))
    text = _UNUSUAL.sub(lambda match: _plain(match[0]), text).replace("`", "'")
    if not text.isascii():
        text = _RUN_OF_MARKS.sub(r"\1", _LOW_QUOTE.sub('"', text))
        text = fold_foreign(unicodedata.normalize("NFKC", text))
    text = f" {' '.join(text.split())} "
    for pattern, replacement in _LAYOUT_RULES:
        text = pattern.sub(replacement, text)
    return repair_ascii(text).strip()
