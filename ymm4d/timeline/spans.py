"""Sets of half-open ranges of frames or samples."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from ymm4d.timeline.items import Json

Span = tuple[int, int]


class Coverage:
    """The union of some spans."""

    def __init__(self, spans: Iterable[Span] = ()) -> None:
        self._starts: list[int] = []
        self._ends: list[int] = []
        for start, end in sorted(span for span in spans if span[0] < span[1]):
            if self._ends and start <= self._ends[-1]:
                self._ends[-1] = max(self._ends[-1], end)
            else:
                self._starts.append(start)
                self._ends.append(end)

    def __iter__(self) -> Iterator[Span]:
        return zip(self._starts, self._ends, strict=True)

    def add(self, start: int, end: int) -> None:
        first, last = bisect_left(self._ends, start), bisect_right(self._starts, end)
        self._starts[first:last] = [min([start, *self._starts[first:last]])]
        self._ends[first:last] = [max([end, *self._ends[first:last]])]

    def touches(self, start: int, end: int) -> bool:
        return bisect_right(self._ends, start) < bisect_left(self._starts, end)

    def within(self, start: int, end: int) -> list[Span]:
        """The parts of that span that are covered."""
        first, last = bisect_right(self._ends, start), bisect_left(self._starts, end)
        touching = zip(self._starts[first:last], self._ends[first:last], strict=True)
        return [(max(left, start), min(right, end)) for left, right in touching]

    def holes(self, start: int, end: int) -> list[Span]:
        """The parts of that span that are not covered."""
        first, last = bisect_right(self._ends, start), bisect_left(self._starts, end)
        between = zip([start, *self._ends[first:last]], [*self._starts[first:last], end], strict=True)
        return [(left, right) for left, right in between if left < right]


def total_length(spans: Iterable[Span]) -> int:
    return sum(end - start for start, end in spans)


def frame_ranges(spans: Iterable[Span]) -> list[Json]:
    """As replies show them."""
    return [{"start_frame": start, "end_frame": end} for start, end in spans]
