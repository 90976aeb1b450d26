"""Replacing a file that another program has open, which Windows refuses."""

import json

from tests.support.wine import run_python, windows_path

# The holder acts during a pause between tries, so nothing depends on timing.
WRITE_WHILE_HELD = """
import json, sys, time
from pathlib import Path
from ymm4d.errors import explain
from ymm4d.files import write_atomically

def outcome(act):
    path = Path(sys.argv[1])
    path.write_bytes(b"old")
    with path.open("ab") as held:
        time.sleep = lambda seconds: act(held)
        try:
            write_atomically(path, b"new")
            code = None
        except OSError as error:
            code = explain(error).code if error.filename == str(path) else error.filename
    return code, path.read_text()

acts = [lambda held: held.close(), lambda held: None, lambda held: (held.write(b", theirs"), held.close())]
print(json.dumps([outcome(act) for act in acts]))
"""


def test_a_brief_holder_is_waited_out_and_a_lasting_or_writing_one_keeps_its_file(windows_home, tmp_path):
    done = run_python("-c", WRITE_WHILE_HELD, windows_path(tmp_path / "動画.ymmp"))

    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == [
        [None, "new"],
        ["PERMISSION_DENIED", "old"],
        ["PERMISSION_DENIED", "old, theirs"],
    ]
    assert not list(tmp_path.glob(".ymm4d-*"))
