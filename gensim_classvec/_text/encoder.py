"""Pretrained sentence encoders, for the classifier and for contrast. No code of a hub's is ever run."""

import os
import sys
from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from .._support.cores import thread_count
from .._support.files import FilePath
from .._support.notices import needs
from .._support.vectors import unit
from .hub import Files
from .onnx import OnnxEncoder, Recipe, Unsupported
from .tokenizer import encodable

WEIGHTS = "*.safetensors", "*pytorch_model*.bin"
LIBRARY_CLASSES = "sentence_transformers.", "torch.nn."


def _after_fork() -> None:
    """A child has none of its parent's OpenMP threads, and would wait for them for ever."""
    sys.modules["torch"].set_num_threads(1)


def _refuse_own_code(files: Files) -> None:
    """Before version 6, sentence-transformers imports any class that a local folder names, whatever it is told."""
    named = [module["type"] for module in files.settings("modules.json")]
    for path in files.folder.rglob("*config*.json"):
        settings = files.settings(os.fspath(path.relative_to(files.folder)))
        if isinstance(settings, dict):
            named += settings["types"].values() if "structure" in settings else ()  # a Router's modules
            named += [settings[key] for key in ("tokenizer_class", "activation_function") if settings.get(key)]
    if foreign := [name for name in named if "." in name and not name.startswith(LIBRARY_CLASSES)]:
        raise ValueError(f"the encoder {files.source!r} names code of its own, {foreign[0]!r}, which is never run")


class Encodes(Protocol):
    def encode(self, texts: list[str], /) -> ArrayLike: ...


EncoderSource = FilePath | Encodes  # a name on the hub, a folder, or the encoder itself


class LibraryEncoder:
    """Any model of sentence-transformers', run by that library, on a GPU where there is one."""

    def __init__(self, files: Files, reason: Unsupported) -> None:
        for pattern in WEIGHTS:
            files.fetch(pattern, "*.txt", "*.model")
            if any(files.folder.glob(pattern)) or any(files.folder.glob(f"*/{pattern}")):
                break
        else:
            raise ValueError(
                f"the encoder {files.source!r} has {reason}, so it needs sentence-transformers, but it has no weights "
                "for that library: use the model as its makers publish it"
            )
        _refuse_own_code(files)
        with needs("sentence-transformers", f"; the encoder {files.source!r} has {reason}"):
            import torch
            from sentence_transformers import SentenceTransformer
        torch.set_num_threads(min(torch.get_num_threads(), thread_count(-1)))
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=_after_fork)
        self._model = SentenceTransformer(os.fspath(files.folder), local_files_only=True, trust_remote_code=False)

    def encode(self, texts: list[str]) -> np.ndarray:
        return self._model.encode(list(map(encodable, texts)), show_progress_bar=False)


class SentenceEncoder:
    """`given` is a folder, a name on the hub, or an object with `encode`. An object has no `name`.

    `recipe` gives the light path its settings, in place of the model's own, from the model's files.
    """

    def __init__(
        self,
        given: EncoderSource,
        revision: str | None = None,
        download: bool = True,
        recipe: Callable[[Files], Recipe] = Recipe.of,
    ) -> None:
        self.name = self.revision = None
        self._model: Encodes
        if isinstance(given, str | os.PathLike):
            files = Files(os.fspath(given), revision, download)
            self.name, self.revision = files.source, files.revision
            try:
                self._model = OnnxEncoder(files, recipe(files))
            except Unsupported as reason:
                self._model = LibraryEncoder(files, reason)
        elif hasattr(given, "encode"):
            self._model = given
        else:
            raise TypeError(
                f"encoder must be a name, a folder, or an object with `encode`, not a {type(given).__name__}"
            )

    def __call__(self, texts: list[str]) -> np.ndarray:
        """A vector of length 1 for each text."""
        vectors = np.asarray(self._model.encode(texts), np.float32)
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise ValueError(
                f"the encoder must give a finite vector for each of {len(texts)} texts, not {vectors.shape}"
            )
        return unit(vectors)
