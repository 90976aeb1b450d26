"""Named points at which a test can have the process killed."""

import itertools
import os
import signal

# YMM4D_FAULT=commit.sent:3 kills the process the third time it passes "commit.sent".
_point, _, _pass_number = os.environ.get("YMM4D_FAULT", "").partition(":")
_passes = itertools.count(1)


def fault_point(name: str) -> None:
    if name == _point and next(_passes) == int(_pass_number or 1):
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
