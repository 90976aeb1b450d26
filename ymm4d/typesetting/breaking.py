"""Where a row of letters may be divided into lines."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ymm4d.typesetting.letters import Letter

# Kinsoku: the Japanese rules for the ends of a line.
_NEVER_STARTS_A_LINE = frozenset(
    "、。，．,.！？!?‼⁇⁈⁉：；:;・…‥ー～〜゠–‐々〻ゝゞヽヾ゛゜％%℃ \u3000"
    "」』）)】〕］]｝}〉》〙〗〟｠»’”"
    "ぁぃぅぇぉっゃゅょゎゕゖァィゥェォッャュョヮヵヶㇰㇱㇲㇳㇴㇵㇶㇷㇸㇹㇺㇻㇼㇽㇾㇿ"
    "｡､｣･ｧｨｩｪｫｬｭｮｯｰﾞﾟ"
)
_NEVER_ENDS_A_LINE = frozenset("「『（(【〔［[｛{〈《〘〖〝｟«‘“｢")
_ROUNDING = 1e-6

# Whether a line may begin with the letter at that index.
Rule = Callable[[int], bool]


class Piece(NamedTuple):
    """Letters that stay on one line."""

    start: int
    advance: float
    width: float  # Without the spaces at its end, which may hang over the end of a line.


def obeys_kinsoku(letters: Sequence[Letter], at: int) -> bool:
    return letters[at - 1].text not in _NEVER_ENDS_A_LINE and letters[at].text[0] not in _NEVER_STARTS_A_LINE


def is_between_words(letters: Sequence[Letter], at: int) -> bool:
    """Whether a break there obeys kinsoku and divides no Latin word or number."""
    pair = letters[at - 1].text[0] + letters[at].text[0]
    return obeys_kinsoku(letters, at) and not all((each.isalnum() and each < "\u0530") or each in "'’" for each in pair)


def starts_a_word(letters: Sequence[Letter], at: int) -> bool:
    """Whether the script changes there as it does before a Japanese word: not to hiragana, nor to a number's unit."""
    before, after = _script_of(letters[at - 1]), _script_of(letters[at])
    return before not in (after, "DIGIT") and after != "HIRAGANA" and is_between_words(letters, at)


def _script_of(letter: Letter) -> str:
    """The first word of its Unicode name, such as CJK or DIGIT. ー counts as katakana."""
    name = unicodedata.name(unicodedata.normalize("NFKC", letter.text)[0], "")
    return name.replace("-", " ").partition(" ")[0]


def width_of(letters: Sequence[Letter]) -> float:
    """Pixels, without the spaces at the end."""
    stop = len(letters)
    while stop and letters[stop - 1].text.isspace():
        stop -= 1
    return sum(letter.advance for letter in letters[:stop])


def pieces_of(letters: Sequence[Letter], room: float, rules: Sequence[Rule]) -> list[Piece]:
    """Divides by the first rule, what is still wider than `room` by the next, and at last between any letters."""

    def divided(start: int, stop: int, rules: Sequence[Rule]) -> Iterator[Piece]:
        width = width_of(letters[start:stop])
        if width <= room + _ROUNDING or not rules:
            yield Piece(start, sum(letter.advance for letter in letters[start:stop]), width)
            return
        cuts = [at for at in range(start + 1, stop) if letters[at - 1].may_end_a_line and rules[0](at)]
        for first, last in pairwise([start, *cuts, stop]):
            yield from divided(first, last, rules[1:])

    return list(divided(0, len(letters), [*rules, lambda _: True]))


def filled(pieces: Sequence[Piece], room: float) -> list[int]:
    """The letters that begin a new line, when each line takes as many pieces as fit."""
    starts, used = [], pieces[0].advance
    for piece in pieces[1:]:
        if used + piece.width > room + _ROUNDING:
            starts.append(piece.start)
            used = 0
        used += piece.advance
    return starts
