"""An encoder's files: in a folder, or fetched from Hugging Face's hub as they are needed."""

import json
import os
from pathlib import Path
from typing import Any

from .._support.notices import needs

SETTINGS = "*.json"


def no_telemetry() -> None:
    """ONNX Runtime and the hub's client report to their makers, unless these are set before they are imported."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


class Files:
    """`source` is a folder, or a name on the hub, which is fetched only with `download`."""

    def __init__(self, source: str, revision: str | None, download: bool) -> None:
        no_telemetry()
        self.source = source
        self.folder = Path(source).expanduser()
        self.revision = None
        self._download, self._local = download, self.folder.is_dir()
        if not self._local:
            self.folder = self._snapshot([SETTINGS], revision)
            self.revision = self.folder.name

    def _snapshot(self, patterns: list[str], revision: str | None) -> Path:
        with needs("encoder"):
            import huggingface_hub
        options: dict[str, Any] = {"revision": revision, "local_files_only": not self._download}
        try:
            return Path(huggingface_hub.snapshot_download(self.source, allow_patterns=patterns, **options))
        except Exception as error:  # the hub's client has many kinds
            where = "can be fetched" if self._download else "is in the cache: pass it to load, as encoder="
            raise FileNotFoundError(f"the encoder {self.source!r} is no folder, and no such model {where}") from error

    def fetch(self, *patterns: str) -> None:
        if not self._local and self._download:
            self._snapshot([*patterns, SETTINGS], self.revision)  # the client complains if nothing matches

    def settings(self, name: str) -> Any:
        """What a JSON file holds. One that is absent sets nothing."""
        path = self.folder / name
        return json.loads(path.read_bytes()) if path.exists() else {}
