"""Folds look-alike characters to Latin ones, and leaves real foreign words alone."""

import re
import unicodedata
from functools import cache, lru_cache

from confusable_homoglyphs.confusables import confusables_data

# Stands for a look-alike of "l", "I" and "1" until its neighbours tell which it is.
_STROKE = "|"
_GERMAN = frozenset("äöüÄÖÜß")
_MOST_FOREIGN_IN_LATIN_TEXT = 0.15
_LONGEST_CACHED_WORD = 40

_NON_ASCII = re.compile(r"[^\x00-\x7f]")
_NON_ASCII_WORD = re.compile(r"(?<!\S)[!-~]*+[^\x00-\x7f]\S*")
_ASCII_LETTER = re.compile(r"[A-Za-z]")

# Swaps within ASCII, which only the context reveals. Each pattern starts with its rare
# character, because that lets the regex engine skip ahead.
_ASCII_REPAIRS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\|(?:(?<=\d\|)(?![a-z])|(?=\d))", "1"),
        (r"\|(?:(?<=[A-Z]\|)(?![a-z])|(?=[A-Z]))", "I"),
        (r"\|(?:(?<=[a-zA-Z|']\|)|(?=[a-z|']))", "l"),
        (r"1(?<=[a-z]1)(?![02-9])1?", lambda match: "l" * len(match[0])),
        (r"1(?<![\d.,]1)(?=[aeiouy][a-z])", "l"),
        (r"I(?<=[a-z]I)(?<!McI)(?![A-HJ-Z])I?", lambda match: "l" * len(match[0])),
        (r"l(?<![\w']l)(?=[cdfgmnrstv]|'(?:m|ve|d|ll)\b| [a-z])", "I"),
        (r"l(?:(?<=\dl)(?![a-z])|(?<![a-z]l)(?=\d))", "1"),
        (r"O(?:(?<=\dO)O*(?![A-Za-z])|(?<![A-Za-z]O)O*(?=\d))", lambda match: "0" * len(match[0])),
        (r"0(?<![\d.,]0)(?=[a-z]{2})", "O"),
        (r"I(?<!\wI)(?=[eiuy]|o[^nw]|a[^n])(?=[a-z]{2})", "l"),
        # No word has "rn" after a consonant, and hardly one has it in these other places.
        (r"rn(?:(?<![aeouäöüAEOU]rn)(?!ess)|(?=p|ent|m[iou]))", "m"),
        (r"rn(?:(?<=frorn)|(?<= thern)|(?<= (?:[Ss]o|[fnst]a|hu|re|de|wo)rn)(?=[aeio]))", "m"),
    ]
]


def lookalikes_of(character: str) -> list[str]:
    """Unicode's confusables of a character, read in both directions."""
    return [entry["c"].replace("\u200e", "") for entry in confusables_data.get(character, [])]


@cache
def _tables() -> tuple[dict[int, str], dict[int, str], dict[str, str]]:
    """Look-alikes after NFKC: all, those of punctuation, and those that NFKC splits."""
    everything: dict[int, str] = {}
    split: dict[str, str] = {}
    for target in [*map(chr, range(33, 127)), "rn", "''", *sorted(_GERMAN)]:
        for lookalike in lookalikes_of(target):
            form = unicodedata.normalize("NFKC", lookalike)
            if form.isascii() or form in _GERMAN:
                continue
            if len(form) == 1:
                everything.setdefault(ord(form), {"l": _STROKE, "rn": "m"}.get(target, target))
            elif len(form) == 2 and form[0] == " ":
                split[form] = target
    punctuation = {code: to for code, to in everything.items() if not chr(code).isalnum() and not to.isalnum()}
    return everything, punctuation, split


@cache
def _is_foreign(character: str) -> bool:
    """A letter of another script that no Latin letter resembles."""
    if not character.isalpha() or "LATIN" in unicodedata.name(character, ""):
        return False
    return ord(unicodedata.normalize("NFD", character)[0]) not in _tables()[0]


def _fold_word(word: str, latin_text: bool) -> str:
    everything, punctuation, _ = _tables()
    has_latin = _ASCII_LETTER.search(word) is not None
    has_foreign = any(map(_is_foreign, word))
    if (has_latin and latin_text) or (not has_foreign and (has_latin or latin_text)):
        # Decomposed first, so that a Cyrillic "ӓ" becomes "ä".
        folded = unicodedata.normalize("NFD", word.translate(everything)).translate(everything)
        return "I" if folded == _STROKE else unicodedata.normalize("NFC", folded)
    return word.translate(punctuation)


_fold_short_word = lru_cache(maxsize=16384)(_fold_word)


def fold_foreign(text: str) -> str:
    """Replace non-ASCII look-alikes in an NFKC text."""
    for form, target in _tables()[2].items():
        text = text.replace(form, target)
    foreign = sum(map(_is_foreign, _NON_ASCII.findall(text)))
    latin_text = foreign <= _MOST_FOREIGN_IN_LATIN_TEXT * (len(text) - text.count(" "))

    def fold(match: re.Match[str]) -> str:
        word = match[0]
        return (_fold_short_word if len(word) <= _LONGEST_CACHED_WORD else _fold_word)(word, latin_text)

    return _NON_ASCII_WORD.sub(fold, text)


def repair_ascii(text: str) -> str:
    """Undo swaps such as "wi11" and "ln", where the context leaves no doubt."""
    for pattern, replacement in _ASCII_REPAIRS:
        text = pattern.sub(replacement, text)  # type: ignore[call-overload]
    return text
