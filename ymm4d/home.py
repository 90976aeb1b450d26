"""Where things are in the ymm4d home."""

import os
from collections.abc import Mapping
from pathlib import Path


class Home:
    """Never under AppData, which Claude Desktop virtualises for the servers that it starts."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.config = root / "config.toml"
        self.database = root / "ymm4d.db"
        self.daemon_connection = root / "daemon.json"
        self.plugin_connection = root / "plugin.json"
        self.identity = root / "identity"  # Names this home in the files beside projects.
        self.cast = root / "cast.json"
        self.characters = root / "characters.json"  # Those that set_character made.
        self.tachie = root / "tachie"  # Renamed copies of 立ち絵 in an older layout. Projects name these files.
        self.readings = root / "readings.json"
        self.voicevox_speakers = root / "voicevox-speakers.json"  # As the server last listed them.
        self.logs = root / "logs"
        self.cache = root / "cache"
        self.backups = root / "backups"
        self.saved_as = root / "saved-as"  # The plugin writes a note there for each Save As in YMM4.
        self.file_editor = root / "file-editor"

    @classmethod
    def locate(cls, environment: Mapping[str, str] = os.environ) -> "Home":
        return cls(Path(environment.get("YMM4D_HOME") or "~/.ymm4d").expanduser().absolute())

    def create(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
