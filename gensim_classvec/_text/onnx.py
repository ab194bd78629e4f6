"""The light way to run an encoder: its ONNX build, where that gives exactly what sentence-transformers would."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._support.cores import thread_count
from .._support.notices import needs
from .._support.thread_pool import ThreadPool
from .hub import Files, no_telemetry
from .tokenizer import encodable

BUILDS = "onnx/model.onnx", "model.onnx"
INPUTS: dict[str, Any] = {"input_ids": np.asarray, "attention_mask": np.ones_like, "token_type_ids": np.zeros_like}
POOLINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {  # of texts x tokens x dimensions, with no padding
    "mean": lambda states: states.mean(axis=1),
    "max": lambda states: states.max(axis=1),
    "cls": lambda states: states[:, 0],
    "lasttoken": lambda states: states[:, -1],
}
MOST_TOKENS = 512  # where the model states no limit
BATCH_TOKENS = 1024


class Unsupported(ValueError):
    """What a model asks for that the light path does not do."""


class Recipe(NamedTuple):
    pooling: str
    most_tokens: int
    lowercase: bool = False
    cut_side: str = "right"
    dimensions: int | None = None  # the first so many are kept

    @classmethod
    def of(cls, files: Files) -> "Recipe":
        """As the model's makers state it, in the files of any version of sentence-transformers."""
        modules = {module["type"].rpartition(".")[2]: module["path"] for module in files.settings("modules.json")}
        if others := [kind for kind in modules if kind not in ("Transformer", "Pooling", "Normalize")]:
            raise Unsupported(f"a {others[0]} module after its pooling")
        whole = files.settings("config_sentence_transformers.json")
        if (whole.get("prompts") or {}).get(whole.get("default_prompt_name")):
            raise Unsupported("a prompt before each input")
        pooling = files.settings(f"{modules.get('Pooling', '1_Pooling')}/config.json")
        flags = [key.removeprefix("pooling_mode_") for key, on in pooling.items() if "pooling_mode_" in key and on]
        modes = pooling.get("pooling_mode") or [flag.removesuffix("_tokens").removesuffix("_token") for flag in flags]
        if (mode := "+".join([modes] if isinstance(modes, str) else modes) or "mean") not in POOLINGS:
            raise Unsupported(f"the pooling {mode!r}")
        transformer = files.settings("sentence_bert_config.json")
        tokenizer = files.settings("tokenizer_config.json")
        limits = tokenizer.get("model_max_length"), files.settings("config.json").get("max_position_embeddings")
        most = transformer.get("max_seq_length") or min((n for n in limits if n and 0 < n < 2**31), default=MOST_TOKENS)
        lowercase = bool(transformer.get("do_lower_case"))
        cut_side = tokenizer.get("truncation_side", "right")
        return cls(mode, int(most), lowercase, cut_side, whole.get("truncate_dim"))


class OnnxEncoder:
    def __init__(self, files: Files, recipe: Recipe) -> None:
        files.fetch(*(f"{build}*" for build in BUILDS))  # large weights lie in a file beside the graph
        self._path = next((files.folder / build for build in BUILDS if (files.folder / build).exists()), None)
        if self._path is None or not (files.folder / "tokenizer.json").exists():
            raise Unsupported("no ONNX build with a tokenizer.json")
        with needs("encoder"):
            from tokenizers import Tokenizer
        self.recipe = recipe
        self._tokenizer = Tokenizer.from_file(os.fspath(files.folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(recipe.most_tokens, direction=recipe.cut_side)
        if others := [port.name for port in self._session.get_inputs() if port.name not in INPUTS]:
            raise Unsupported(f"the input {others[0]!r}")
        if "logits" in (output := self._session.get_outputs()[0].name):
            raise Unsupported(f"an ONNX build that ends in a task's head, with the output {output!r}")

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_session"}

    @cached_property
    def _session(self) -> Any:
        """It has no threads of its own, which would leave the process's cores, and hang a forked child at its exit."""
        no_telemetry()
        with needs("encoder"):
            import onnxruntime
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        return onnxruntime.InferenceSession(self._path, options, providers=["CPUExecutionProvider"])

    def _pooled(self, ids: list[list[int]]) -> np.ndarray:
        batch = np.array([row or [0] for row in ids], np.int64)
        inputs = {port.name: INPUTS[port.name](batch) for port in self._session.get_inputs()}
        states = self._session.run(None, inputs)[0]
        return (states if states.ndim == 2 else POOLINGS[self.recipe.pooling](states)) * bool(ids[0])

    def encode(self, texts: list[str]) -> np.ndarray:
        """Texts of one length go together, so none is padded."""
        ids = [self._tokenizer.encode(encodable(text.lower() if self.recipe.lowercase else text)).ids for text in texts]
        lengths = np.array(list(map(len, ids)))
        batches = list[np.ndarray]()
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            batches += np.array_split(alike, min(len(alike) * length // BATCH_TOKENS + 1, len(alike)))
        with ThreadPool(thread_count(-1)) as pool:
            vectors = np.concatenate(list(pool.map(self._pooled, ([ids[row] for row in rows] for rows in batches))))
        return vectors[np.argsort(np.concatenate(batches)), : self.recipe.dimensions]
