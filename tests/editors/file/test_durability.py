import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.editors.file.projects import saved
from tests.support.editors import SMALL, add, commit, make
from ymm4d.editors.file.edit_log import EditLog
from ymm4d.editors.port import CommitRefused
from ymm4d.errors import Ymm4dError
from ymm4d.timeline.changes import Change, update

EDIT_AND_SAVE = """
import asyncio, sys
from pathlib import Path
from tests.support.editors import editor_context, make
from ymm4d.editors.file.editor import FileEditor
from ymm4d.timeline.changes import Change

async def main(home, target):
    program = FileEditor(editor_context(home))
    await program.start()
    editor = program.workspace_for(None)
    base = await editor.snapshot()
    await editor.commit("second", base, [Change(None, await make(editor, "TextItem", "second", Layer=1))])
    await editor.save_project(base.epoch, target)
    await editor.open_project(target)

asyncio.run(main(*map(Path, sys.argv[1:])))
"""


def texts_in(path):
    return [item["Text"] for item in json.loads(path.read_bytes())["Timelines"][0]["Items"]]


def log_of(tmp_path):
    [log] = (tmp_path / "home/file-editor").glob("*/edits.log")
    return log


async def test_a_restart_keeps_edits_handles_receipts_and_history(editor, start_editor, path):
    on_disk = path.read_bytes()
    first = await add(editor, "TextItem", "𠮷😀～")
    await editor.commit("moved", await editor.snapshot(), [update(first, {"Frame": 5})])
    await add(editor, "TextItem", "undone", Layer=1)
    await editor.run_command("undo")
    assert not await editor.settle("called off")
    before = await editor.snapshot()

    again = await start_editor()
    assert await again.status() == await editor.status()
    assert [(item.handle, item.data) for item in (await again.snapshot()).items] == [
        (first.handle, before.items[0].data)
    ]
    assert await again.settle("moved")
    with pytest.raises(CommitRefused):
        await again.commit("called off", before, [update(before.items[0], {"Frame": 9})])
    await again.run_command("redo")
    assert [item.text for item in (await again.snapshot()).items] == ["𠮷😀～", "undone"]
    assert path.read_bytes() == on_disk


@pytest.mark.parametrize(
    ("point", "name", "landed", "was_saved"),
    [
        ("file.commit.checked", None, False, False),
        ("file.commit.logged", None, True, False),
        ("file.save.written", None, True, False),
        ("file.save.written", "other.ymmp", True, False),
        ("file.save.renamed", None, True, True),
        ("file.save.renamed", "other.ymmp", True, True),
        ("file.saved.logged", None, True, True),
        ("file.open.copied", None, True, True),
    ],
)
async def test_a_kill_leaves_the_state_before_or_after(editor, start_editor, path, point, name, landed, was_saved):
    await add(editor, "TextItem", "first")
    target = path.with_name(name or path.name)
    killed = subprocess.run(
        [sys.executable, "-c", EDIT_AND_SAVE, path.with_name("home"), target],
        env={**os.environ, "YMM4D_FAULT": point},
        cwd=Path(__file__).parents[3],
        capture_output=True,
    )
    assert killed.returncode and not killed.stderr

    again = await start_editor()
    state, expected = await again.status(), ["first", "second"] if landed else ["first"]
    assert [item.text for item in (await again.snapshot()).items] == expected
    assert (state.unsaved, state.pin.path) == (not was_saved, str(target if was_saved else path))
    assert texts_in(Path(state.pin.path)) == (expected if was_saved else [])
    if state.epoch == (await editor.status()).epoch:
        assert await again.settle("second") == landed
    await saved(again, target)
    assert texts_in(target) == expected
    assert not list(path.parent.glob(".ymm4d-*"))


async def test_a_torn_last_record_is_dropped_wherever_it_was_cut(editor, start_editor, tmp_path):
    await add(editor, "TextItem", "kept")
    state, whole = await editor.status(), log_of(tmp_path).stat().st_size
    await add(editor, "TextItem", "torn", Layer=1)
    content = log_of(tmp_path).read_bytes()
    for size in (whole + 1, whole + 9, whole + 200, len(content) - 1):
        log_of(tmp_path).write_bytes(content[:size])
        again = await start_editor()
        assert await again.status() == state
        await add(again, "TextItem", "later", Layer=1)
        assert [item.text for item in (await (await start_editor()).snapshot()).items] == ["kept", "later"]


async def test_damage_inside_the_log_starts_an_epoch_so_that_nothing_is_taken_on_trust(editor, start_editor, tmp_path):
    for layer, text in enumerate(("kept", "damaged", "after")):
        await add(editor, "TextItem", text, Layer=layer)
    log_of(tmp_path).write_bytes(log_of(tmp_path).read_bytes().replace(b"damaged", b"dam\0ged"))
    snapshot = await (again := await start_editor()).snapshot()
    assert [item.text for item in snapshot.items] == ["kept"]
    assert snapshot.epoch != (await editor.status()).epoch
    assert (await again.status()).unsaved


async def test_state_that_cannot_be_read_is_kept_and_tried_again(editor, start_editor, home):
    await add(editor, "TextItem", "unsaved")
    [original] = home.file_editor.glob("*/original.json")
    content = original.read_bytes()
    original.write_bytes(content[:20])
    assert await (await start_editor()).status() is None
    assert b"unsaved" in next(home.backups.glob("*/edits.log")).read_bytes()
    original.write_bytes(content)
    assert await (await start_editor()).status() == await editor.status()


async def test_on_a_full_disk_nothing_is_edited_or_saved(editor, start_editor, path, monkeypatch):
    await add(editor, "TextItem", "kept")
    state, on_disk, item = await editor.status(), path.read_bytes(), await make(editor, "TextItem", "lost", Layer=1)

    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        for attempt in (commit(editor, Change(None, item)), saved(editor, path), editor.open_project(path)):
            with pytest.raises(Ymm4dError) as failure:
                await attempt
            assert failure.value.code == "DISK_FULL"
    assert await editor.status() == await (await start_editor()).status() == state
    assert path.read_bytes() == on_disk


async def test_a_file_changed_by_another_program_is_not_overwritten(editor, start_editor, path):
    await add(editor, "TextItem", "ours")
    status = path.stat()
    theirs = path.read_bytes().replace(b'"FPS":30', b'"FPS":60')
    path.write_bytes(theirs)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    again = await start_editor()
    with pytest.raises(Ymm4dError) as conflict:
        await saved(again, path)
    assert conflict.value.code == "FILE_CHANGED_ON_DISK"
    assert path.read_bytes() == theirs
    await saved(again, path.with_name("both.ymmp"))
    assert texts_in(path.with_name("both.ymmp")) == ["ours"]


async def test_a_file_that_is_open_in_ymm4_is_not_overwritten(editor, start_editor, path):
    async def is_open(candidate):
        return candidate == path

    editor = await start_editor(is_open_in_ymm4=is_open)
    await add(editor, "TextItem", "ours")
    for attempt in (saved(editor, path), editor.new_project(path, SMALL)):
        with pytest.raises(Ymm4dError) as conflict:
            await attempt
        assert conflict.value.code == "PROJECT_OPEN_IN_YMM4"
    assert texts_in(path) == []


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege on Windows")
async def test_saving_keeps_a_link_and_the_permissions(editor, path):
    link = path.with_name("link.ymmp")
    link.symlink_to(path)
    path.chmod(0o640)
    await editor.open_project(link)
    await add(editor, "TextItem", "ours")
    await saved(editor, link)
    assert (link.is_symlink(), texts_in(path), path.stat().st_mode & 0o777) == (True, ["ours"], 0o640)


def test_importing_the_editor_loads_no_media_library():
    check = "import sys, ymm4d.editors.file.editor; print({'av', 'numpy', 'PIL', 'pyopenjtalk'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check]).strip() == b"set()"


async def test_a_read_only_file_is_not_replaced_though_its_folder_allows_that(editor, path):
    # Root writes anywhere, unless it gives that right up.
    is_root = sys.platform != "win32" and os.geteuid() == 0
    if is_root and not shutil.which("setpriv"):
        pytest.skip("root needs setpriv to be bound by permissions")
    bound = ["setpriv", "--bounding-set=-dac_override"] if is_root else []
    path.chmod(0o444)
    refused = subprocess.run(
        [*bound, sys.executable, "-c", EDIT_AND_SAVE, path.with_name("home"), path],
        cwd=Path(__file__).parents[3],
        capture_output=True,
    )
    assert b"Ymm4dError: The file is read-only" in refused.stderr
    assert (texts_in(path), list(path.parent.glob(".ymm4d-*"))) == ([], [])


async def test_a_save_that_could_not_be_logged_is_not_mistaken_for_another_programs(editor, path, monkeypatch):
    append = EditLog.append

    def full_after_the_rename(log, record):
        if record["do"] == "saved":
            raise OSError(errno.ENOSPC, "No space left on device")
        append(log, record)

    await add(editor, "TextItem", "first")
    with monkeypatch.context() as patch, pytest.raises(Ymm4dError):
        patch.setattr(EditLog, "append", full_after_the_rename)
        await saved(editor, path)
    await add(editor, "TextItem", "second", Layer=1)

    await saved(editor, path)
    assert texts_in(path) == ["first", "second"]


async def test_a_saved_project_that_another_program_changed_is_neither_edited_nor_rendered(editor, path):
    await add(editor, "TextItem", "ours")
    await saved(editor, path)
    path.write_bytes(path.read_bytes())
    (await editor.open_renderer(await editor.snapshot())).close()
    path.write_bytes(path.read_bytes().replace(b"ours", b"theirs"))

    for attempt in (add(editor, "TextItem", "more", Layer=1), editor.open_renderer(await editor.snapshot())):
        with pytest.raises(Ymm4dError) as conflict:
            await attempt
        assert conflict.value.code == "FILE_CHANGED_ON_DISK"
    await editor.open_project(path)
    await add(editor, "TextItem", "more", Layer=1)
    await saved(editor, path)
    assert texts_in(path) == ["theirs", "more"]


async def test_two_copies_of_a_file_are_parsed_once_and_edited_apart(editor, path):
    await add(editor, "TextItem", "both")
    await saved(editor, path)
    await editor.open_project(path)
    copy = path.with_name("copy.ymmp")
    copy.write_bytes(path.read_bytes())
    other = editor.editor.workspace_for(copy)
    await other.open_project(copy)
    [ours], [theirs] = (await editor.snapshot()).items, (await other.snapshot()).items
    assert ours.as_json() is theirs.as_json()
    await add(other, "TextItem", "the copy", Layer=1)
    await saved(other, copy)
    await saved(editor, path)
    assert (texts_in(path), texts_in(copy)) == (["both"], ["both", "the copy"])
