"""Saved state from each version of its format to the next.

To change what is saved, add a step: the number of steps sets the version that is written.
"""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

State = dict[str, Any]


class Format:
    def __init__(self, *steps: Callable[[State], State]) -> None:
        self.steps, self.version = steps, len(steps) + 1

    def upgraded(self, state: State, version: int) -> State:
        """State of that version, as this release would have saved it."""
        if version > self.version:
            raise ValueError(
                f"this file has format version {version}, from a newer gensim-classvec; this release reads "
                f"up to version {self.version}, so upgrade it"
            )
        for step in self.steps[version - 1 :]:
            state = step(state)
        return state


def _shapes_1(state: State) -> dict[str, tuple[int, ...]]:
    """The shapes that the arrays in side files must have, as far as the main file tells."""
    shapes: dict[str, tuple[int, ...]] = {
        f"{name}.vectors": (len(part.index_to_key), part.vector_size)
        for name, part in state.items()
        if "vectors" in getattr(part, "__numpys", ())
    }
    words, size = len(state["wv"]), state["vector_size"]
    if all(len(values) == words for values in state["wv"].expandos.values()):  # or a user has edited the vocabulary
        shapes |= dict.fromkeys(("syn1", "syn1neg"), (words, state["layer1_size"]))
    if "pair_start" in state.keys() - state["__numpys"]:
        pairs = int(state["pair_start"][-1])
        shapes |= dict.fromkeys(("pair_vectors", "pair_syn1", "pair_syn1neg"), (pairs, size))
        shapes["pair_word"] = shapes["pair_count"] = (pairs,)
        shapes["shift_vectors"] = len(state["classes"]), size
    return {name: shape for name, shape in shapes.items() if name not in state and state["train_count"]}


def _model_2(state: State) -> State:
    """Version 2 keeps a scan with its raw vocabulary, its arrays' shapes, and what it knows of pretrained vectors."""
    had_pretrained = state["freeze_words"] or state["_pretrained"] is not None
    state = state | {"_scanned": state["_found"], "_had_pretrained": had_pretrained}
    if state.get("_side_token"):
        state["_shapes"] = _shapes_1(state)
    return state | {"split_start": np.zeros((0, 0), np.float32)} if "classes" in state else state


def _model_3(state: State) -> State:
    """Version 3 knows where it trains, and which words its class tables are for."""
    words = {"_pair_words": list(state["wv"].index_to_key)} if "classes" in state else {}
    return state | words | {"device": "cpu"}


def _classifier_2(state: State) -> State:
    """Version 2 has named members, each of which holds all that it reads."""
    if "fitted" not in state:  # embeddings alone, or a pickle made before `fit`
        return state
    old = state["fitted"]
    settings, model, (weights, bias, _) = old["settings"], old["embeddings"], old["blend"]
    network = {name: settings[name] for name in ("widths", "filters", "max_length")}
    network |= {"weights": old["network"], "history": old["history"]}
    if settings["recipe"] == "paper":
        members = {"paper": network | {"words": list(model.wv.index_to_key), "towers": len(model.classes)}}
    else:
        read = copy.deepcopy(model)
        if model.method == "split":  # its network learned on rows chosen by the rule of skip-gram's "joint"
            read.method = "joint"
            read.sg = 1
            read._settled = len(model.classes)
        network |= {"embeddings": read, "extra_words": old["extra_words"], "keys": old["keys"]}
        network |= {"counts": old["evidence"][0], "evidence": settings["evidence"]}
        members = {"network": network | {"class_tables": settings["class_tables"], "gain": 1}}
    if old["linear"]:
        linear = dict(zip(("idf", "coefficients", "intercepts"), old["linear"], strict=True))
        members["linear"] = linear | {"keys": old["keys"]}
    fitted = {
        "labels": dict(zip(("classes", "form"), old["labels"], strict=True)),
        "reading": {"lowercase": settings["lowercase"], "tokenizer": 1, "tokens_given": False},
        "embeddings": model,
        "members": members,
        "blend": {"weights": weights, "bias": bias},
        "validation": old["validation"],
    }
    return state | {"fitted": fitted}


def _classifier_3(state: State) -> State:
    """Version 3 runs an encoder as its makers say, and may have a later tokeniser."""
    if "encoder" not in (members := state.get("fitted", {}).get("members", {})):
        return state
    return state | {
        "fitted": state["fitted"] | {"members": members | {"encoder": members["encoder"] | {"guessed": True}}}
    }


def _classifier_4(state: State) -> State:
    """Version 4 knows which texts were labelled and the names of a label matrix's columns, and may start warm."""
    if "fitted" not in state:
        return state
    fitted = state["fitted"] | {"labelled_hashes": np.zeros(0, np.uint64), "vectors": None}
    fitted["labels"] = fitted["labels"] | {"columns": None}
    if encoder := fitted["members"].get("encoder"):  # it may have learned from more dimensions than its makers keep
        fitted["members"] = fitted["members"] | {"encoder": encoder | {"untruncated": True}}
    return state | {"fitted": fitted}


def _classifier_5(state: State) -> State:
    """Version 5 has a history of labels, each class's words, and whether it is calibrated."""
    if "fitted" not in state:
        return state
    fitted = dict(state["fitted"])
    fitted["history"], fitted["class_words"] = {"taught": fitted.pop("labelled_hashes")}, {}
    fitted["validation"] = fitted["validation"] | {"calibrated": np.array(len(fitted["validation"]["targets"]) > 0)}
    return state | {"fitted": fitted}


def _manifest_2(state: State) -> State:
    """Version 2 names each class's file of counts, and of words where the format keeps those apart."""
    words = {"words": "metadata.tsv"} if state["format"] == "projector" else {}
    return state | {"classes": [entry | words for entry in state["classes"]]}


def _sequence_encoder_2(state: State) -> State:
    """Version 2 has the names of the classes."""
    return state | {"classes": []}


MODEL = Format(_model_2, _model_3)
CLASSIFIER = Format(_classifier_2, _classifier_3, _classifier_4, _classifier_5)
SEQUENCE_ENCODER = Format(_sequence_encoder_2)
MANIFEST = Format(_manifest_2)
