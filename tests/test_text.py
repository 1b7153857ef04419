import textwrap
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from predictor.text import normalise
from predictor.training.disguise import disguise
from tests.support import HUMAN, MACHINE, RUSSIAN

PLAIN = 'She said, "It\'s a well-known trick" - and left. Nobody followed her.'
anything = st.text(st.characters(codec=None) | st.sampled_from(" \n\"'*-#_.|l1rn"))


@pytest.mark.parametrize(
    "variant",
    [
        "She said, “It’s a well-known trick”—and left.\n\nNobody followed her.",
        "She said, 'It's a well-known trick' -- and left.  Nobody followed her.",
        "\x1b[32mShe <b>said</b>, \"It's a <a href='x'>well-known</a> trick\" - and left.</p><p>Nobody followed her.",
        "She said, „It’s a well-known trick“ – and left.Nobody followed her.",
        "She said , `` It 's a well-known trick '' - and left . Nobody followed her .",
        '## She **said**, "It\'s a _well-\nknown_ [trick](https://example.org)" - and left.\n- Nobody followed her.',
        "> Ｓｈｅ said, &quot;It's a well-known tr\u200bick&quot; - and le\xadft.<br />Nobody\xa0followed her.",
        'Shе sаid, "Іt\'s а wе11-knоwn triсk" - аnd lеft. Νоbоdу fоǀlоwеd hеr.',
    ],
)
def test_layout_and_disguise_leave_no_trace(variant):
    assert normalise(variant) == normalise(PLAIN)


@pytest.mark.parametrize(
    "text",
    [
        RUSSIAN,
        "Η γλώσσα είναι όμορφη και ο ουρανός γαλανός.",
        "Größere Äpfel für müde Bären.",
        "We learn to govern 1st in 2010.",
        "a </s> b <extra_id_0>",
    ],
)
def test_real_writing_survives(text):
    assert normalise(text) == text


def test_nearly_every_word_comes_back_from_pans_attack():
    words = normalise(HUMAN + " " + MACHINE).split()
    recovered = set(normalise(disguise(HUMAN + " " + MACHINE, Random(0))).split())
    assert sum(word in recovered for word in words) > 0.96 * len(words)


def test_a_flood_of_combining_marks_is_cut_short():
    assert len(normalise("a" + "\u0301\u0323" * 10_000)) < 20


@given(st.integers(20, 200))
def test_wrapping_changes_nothing(width):
    assert normalise(textwrap.fill(HUMAN + " " + MACHINE, width)) == normalise(HUMAN + " " + MACHINE)


@given(anything)
def test_any_text_becomes_one_line_of_valid_unicode(text):
    result = normalise(text)
    assert result.encode().decode() == result == result.strip()
    assert len(result.splitlines()) <= 1


@given(anything, st.sampled_from(["\n", "\r\n", "\t", "\u2028", "\x85", "\xa0"]))
def test_every_kind_of_space_is_the_same(text, space):
    assert normalise(text.replace(" ", space)) == normalise(text)


@given(anything, st.sampled_from("\u200b\u200d\ufeff\u2060\xad"))
def test_invisible_characters_are_ignored(text, invisible):
    assert normalise(invisible.join(text)) == normalise(text)
