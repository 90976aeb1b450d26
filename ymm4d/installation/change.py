"""Set-up decides first and acts second, so a dry run is the real run without its second half."""

from collections.abc import Callable
from typing import NamedTuple


class Change(NamedTuple):
    description: str
    make: Callable[[], object] | None = None  # None: there is nothing to do, and the description says why.
