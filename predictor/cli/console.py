"""Messages and progress, on standard error."""

import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")

_MOST_FINDINGS = 20


def printable(text: str) -> str:
    """A file's name or content must not send commands to the terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def say(message: object) -> None:
    line = printable(str(message))
    if sys.stderr.isatty():
        from tqdm import tqdm

        tqdm.write(line, file=sys.stderr)
    else:
        print(line, file=sys.stderr, flush=True)


def progress(items: Iterable[Item], unit: str, initial: int = 0, total: int | None = None) -> Iterable[Item]:
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, unit=f" {unit}", initial=initial, total=total, leave=False)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class Findings:
    """Shows the first faults and the first oddities of an input, and counts the rest."""

    def __init__(self) -> None:
        self._counts = {True: 0, False: 0}

    def __call__(self, finding: object, fault: bool) -> None:
        self._counts[fault] += 1
        kind = "error" if fault else "warning"
        if self._counts[fault] <= _MOST_FINDINGS:
            say(f"{kind}: {finding}")
        elif self._counts[fault] == _MOST_FINDINGS + 1:
            say(f"Further {kind}s are counted but not shown")

    @property
    def faults(self) -> int:
        return self._counts[True]

    def summary(self) -> str:
        return "".join(
            f"; {count(self._counts[fault], kind)}"
            for fault, kind in ((True, "error"), (False, "warning"))
            if self._counts[fault]
        )
