"""Finds YMM4, which has no installer: users unpack it wherever they like."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from ymm4d.config import Config
from ymm4d.errors import Ymm4dError
from ymm4d.files import write_atomically
from ymm4d.home import Home

PROGRAM = "YukkuriMovieMaker.exe"
_ASSOCIATION = r"YukkuriMovieMaker4.Project\shell\open\command"
_ADVICE = f"Run `ymm4d setup --ymm4 FOLDER` with the folder that holds {PROGRAM}."


def locate(home: Home, config: Config, given: str | None = None) -> Path:
    """From the surest source that knows of one. Never a guess between two."""
    if named := given or config.ymm4.install_dir:
        path = Path(named.strip().strip('"')).expanduser().absolute()
        folder = path.parent if path.name.lower() == PROGRAM.lower() else path
        if not (folder / PROGRAM).is_file():
            raise Ymm4dError("YMM4_NOT_FOUND", f"There is no {PROGRAM} in {folder}. {_ADVICE}")
        return folder.resolve()
    for source in (_remembered(home), running_folders(), _associated(), _in_usual_places()):
        folders = sorted({folder.resolve() for folder in source if _holds_ymm4(folder)})
        if len(folders) > 1:
            raise Ymm4dError("YMM4_AMBIGUOUS", f"YMM4 is in {' and '.join(map(str, folders))}. {_ADVICE}")
        if folders:
            return folders[0]
    raise Ymm4dError("YMM4_NOT_FOUND", f"YMM4 was not found. {_ADVICE}")


def remember(home: Home, folder: Path) -> None:
    home.create()
    write_atomically(_record(home), str(folder).encode())


def running_folders() -> Iterator[Path]:
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):  # Not every process may be looked at.
            if process.name().lower() == PROGRAM.lower():
                yield Path(process.exe()).parent.resolve()


def _record(home: Home) -> Path:
    return home.root / "ymm4-folder.txt"


def _remembered(home: Home) -> Iterator[Path]:
    if _record(home).exists():
        yield Path(_record(home).read_text(encoding="utf-8"))


def _associated() -> Iterator[Path]:
    if sys.platform == "win32":
        import winreg

        with suppress(OSError):
            if match := re.match(rf'(?i)"?(.+)\\{PROGRAM}', winreg.QueryValue(winreg.HKEY_CLASSES_ROOT, _ASSOCIATION)):
                yield Path(match[1])
    yield from ()


def _in_usual_places() -> Iterator[Path]:
    profile = Path.home()
    places = [profile / name for name in ("", "Desktop", "Downloads", "Documents")]
    places += [profile / "OneDrive" / name for name in ("Desktop", "デスクトップ", "Documents", "ドキュメント")]
    if sys.platform == "win32":
        places += [Path("C:/"), Path("D:/")]
    for place in places:
        with suppress(OSError):
            for folder in place.iterdir():
                if re.search("(?i)yukkuri|ymm|ゆっくり", folder.name):
                    yield folder
                    yield from folder.glob("*/")  # Explorer unpacks a zip into a second folder of the same name.


def _holds_ymm4(folder: Path) -> bool:
    try:
        return (folder / PROGRAM).is_file()
    except OSError:
        return False
