"""Draws training windows in which length, genre and language say nothing of the label."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate
from math import sqrt
from random import Random

from predictor.text import normalise
from predictor.training.disguise import disguise
from predictor.training.examples import Example
from predictor.training.recipe import DataRecipe

CHARACTERS_PER_TOKEN = 4.6
_FEWEST_OF_A_LABEL = 20
_OTHER_LANGUAGE_WEIGHT = 0.15
_TWIN_SHARE = 0.4
_OPENING_SHARE = 0.15


class _Pool:
    """Texts of one label and group, drawn by weight."""

    def __init__(self, weighted: list[tuple[Example, float]]) -> None:
        self._examples = [example for example, _ in weighted]
        self._cumulative = list(accumulate(weight for _, weight in weighted))
        self.weight = self._cumulative[-1]

    def draw(self, random: Random) -> Example:
        return random.choices(self._examples, cum_weights=self._cumulative)[0]


class PairSampler:
    """Draws a human and a machine text of one genre and language, often on one topic."""

    def __init__(self, examples: Sequence[Example], recipe: DataRecipe) -> None:
        sizes = Counter((example.source, example.label) for example in examples)
        self._recipe = recipe
        self._weighted = [(e, self._emphasis(e) / sqrt(sizes[e.source, e.label])) for e in examples]
        self._twins = defaultdict(list)
        for example in examples:
            if not example.label:
                self._twins[example.topic, example.lang].append(example)
        self._pools: dict[int, list[tuple[_Pool, _Pool]]] = {}

    def draw(self, random: Random, characters: int) -> tuple[Example, Example]:
        """Both texts have `characters` or more, where the data have such texts."""
        pools = self._long_enough(characters)
        humans, machines = random.choices(pools, [sqrt(h.weight * m.weight) for h, m in pools])[0]
        machine = machines.draw(random)
        twins = self._twins.get((machine.topic, machine.lang))
        if twins and random.random() < _TWIN_SHARE and len((twin := random.choice(twins)).text) >= characters:
            return twin, machine
        return humans.draw(random), machine

    def _emphasis(self, example: Example) -> float:
        recipe = self._recipe
        weight = (recipe.machine_weights if example.label else recipe.human_weights).get(example.source, 1.0)
        for attack, factor in recipe.attack_weights.items():
            weight *= factor if example.attack.startswith(attack) else 1.0
        return weight * (1.0 if example.lang in recipe.languages else _OTHER_LANGUAGE_WEIGHT)

    def _long_enough(self, characters: int) -> list[tuple[_Pool, _Pool]]:
        if characters not in self._pools:
            fitting = [pair for pair in self._weighted if len(pair[0].text) >= characters]
            counts = Counter((e.lang, e.genre, e.label) for e, _ in fitting)
            groups: dict[tuple[str, str], tuple[list, list]] = defaultdict(lambda: ([], []))
            for example, weight in fitting:
                # A genre that is nearly all of one label would put all its weight on a few texts.
                both = min(counts[example.lang, example.genre, label] for label in (0, 1)) >= _FEWEST_OF_A_LABEL
                groups[example.lang, example.genre if both else "other"][example.label].append((example, weight))
            pools = [(_Pool(human), _Pool(machine)) for human, machine in groups.values() if human and machine]
            if not pools and not characters:
                pools = [(_Pool([p for p in fitting if not p[0].label]), _Pool([p for p in fitting if p[0].label]))]
            self._pools[characters] = pools or self._long_enough(characters // 2)
        return self._pools[characters]


def excerpt(text: str, characters: int, random: Random, disguise_share: float = 0.0) -> str:
    """Whole words from a random place, `characters` long or a little more."""
    spare = len(text) - characters
    start = 0
    if spare > 0 and random.random() > _OPENING_SHARE:
        start = text.rfind(" ", 0, random.randrange(spare)) + 1
    end = text.find(" ", start + characters)
    words = text[start : end if end > 0 else None]
    return normalise(disguise(words, random)) if random.random() < disguise_share else words
