"""Where a phrase breaks that is too long for one line."""

import pytest

from ymm4d.timeline.markup import TextStyle
from ymm4d.typesetting.wrapping import Room, wrapped


@pytest.mark.parametrize("text", ["スカイツリー\n6本分じゃない！", "イチロー\n３０００本安打達成"])
def test_it_breaks_before_a_word_and_keeps_a_number_with_its_counter(text):
    assert wrapped(text.replace("\n", ""), Room(10 * 72, TextStyle(72))) == text
