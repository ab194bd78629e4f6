"""A pretrained sentence encoder, from its ONNX build. Only its weights and its tokeniser's settings are read."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from .._support.notices import needs
from .tokenizer import encodable

FILES = ["tokenizer.json", "onnx/model.onnx", "model.onnx", "1_Pooling/config.json"]
MOST_TOKENS, BATCH_TOKENS = 256, 2048


def _no_telemetry() -> None:
    """ONNX Runtime and the hub's client report to their makers, unless these are set before they are imported."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


class OnnxEncoder:
    """`source` is a folder, or a name on Hugging Face's hub, which is fetched only with `download`."""

    def __init__(self, source: str, revision: str | None, download: bool) -> None:
        _no_telemetry()
        with needs("encoder"):
            import huggingface_hub
            from tokenizers import Tokenizer
        folder, self.revision = Path(source).expanduser(), None
        if not folder.is_dir():
            try:
                options: dict[str, Any] = {"revision": revision, "local_files_only": not download}
                folder = Path(huggingface_hub.snapshot_download(source, allow_patterns=FILES, **options))
            except Exception as error:  # the hub's client has many kinds
                where = "can be fetched" if download else "is in the cache: pass it to load, as encoder="
                raise FileNotFoundError(f"the encoder {source!r} is no folder, and no such model {where}") from error
            self.revision = folder.name
        self._path = next((folder / name for name in FILES[1:3] if (folder / name).exists()), None)
        if self._path is None or not (folder / FILES[0]).exists():
            raise FileNotFoundError(f"the encoder {source!r} needs tokenizer.json, and model.onnx or onnx/model.onnx")
        pooling = json.loads((folder / FILES[3]).read_bytes()) if (folder / FILES[3]).exists() else {}
        self._first_token = pooling.get("pooling_mode_cls_token", False)
        self._tokenizer = Tokenizer.from_file(os.fspath(folder / FILES[0]))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_TOKENS)
        self._sessions: dict[int, Any] = {}

    def _session(self) -> Any:
        """Each process has its own, since a fork does not keep a session's threads."""
        if os.getpid() not in self._sessions:
            with needs("encoder"):
                from onnxruntime import InferenceSession
            self._sessions[os.getpid()] = InferenceSession(self._path, providers=["CPUExecutionProvider"])
        return self._sessions[os.getpid()]

    def encode(self, texts: list[str]) -> np.ndarray:
        """Texts of one length go together, so none is padded."""
        session, vectors = self._session(), dict[int, np.ndarray]()
        ids = [self._tokenizer.encode(encodable(text[: 50 * MOST_TOKENS])).ids for text in texts]
        lengths = np.array(list(map(len, ids)))
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            for rows in np.array_split(alike, -(-len(alike) * max(length, 1) // BATCH_TOKENS)):
                batch = np.array([ids[row] for row in rows], np.int64)
                inputs = {"input_ids": batch, "attention_mask": np.ones_like(batch), "token_type_ids": 0 * batch}
                states = session.run(None, {each.name: inputs[each.name] for each in session.get_inputs()})[0]
                pooled = states if states.ndim == 2 else states[:, 0] if self._first_token else states.mean(axis=1)
                vectors.update(zip(rows, pooled, strict=True))
        return np.array([vectors[row] for row in range(len(texts))])
