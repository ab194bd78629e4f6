import gc
import os
import shutil

import numpy as np
import pytest
from hypothesis import settings

from gensim_classvec import TaggedSentence

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
if not shutil.which("nvidia-smi"):  # device="cuda" then runs the real kernel on the CPU
    os.environ.setdefault("TRITON_INTERPRET", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
gc.set_threshold(100_000)  # with TensorFlow imported, collecting at the usual rate takes a twentieth of the time


def pytest_collection_modifyitems(items):
    """Slow files start first, so that the short ones can even out the two processes at the end."""
    slow_files = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in slow_files)


TOPICS = {
    "storm": ["flood", "rain", "wind", "surge", "coast", "levee"],
    "recipe": ["flour", "salt", "boil", "dough", "oven", "stir"],
}
COMMON = ["water", "the", "and", "some", "more"]


def labelled_rows(n=400, seed=0):
    """Two classes that share a few words, "water" among them, and have the rest to themselves."""
    rng = np.random.default_rng(seed)
    labels = [list(TOPICS)[at % 2] for at in range(n)]
    return [
        TaggedSentence(rng.choice(TOPICS[label] * 2 + COMMON, 10).tolist(), label=label, tags=[at])
        for at, label in enumerate(labels)
    ]


def planted(n=3000):
    """Twelve themes of eight words. Each class has four of its own; "bank" joins one theme in each."""
    rng, rows = np.random.default_rng(0), []
    for at in range(n):
        label, theme = at * 2 // n, int(rng.integers(8))  # sorted by label
        theme += 4 * (label and theme >= 4)
        words = [f"t{theme}w{word}" for word in range(8)] + ["bank"] * (theme in (4, 8))
        rows.append(TaggedSentence(rng.choice(words, 10).tolist(), label))
    return rows


@pytest.fixture
def labelled():
    return labelled_rows()


@pytest.fixture
def sentences(labelled):
    return [row.words for row in labelled]


def written(plan, seed=0):
    """Rows on eight themes, and the run that each is in. `plan` has (label, theme of "bank") for each run of 40."""
    rng, rows = np.random.default_rng(seed), []
    for label, sense in plan:
        for theme in rng.integers(8, size=40):
            words = [f"t{theme}w{word}" for word in range(8)] + ["bank", "bank"] * int(theme == sense) + [","]
            rows.append(TaggedSentence(rng.choice(words, 10).tolist(), label))
    return rows, np.repeat(range(len(plan)), 40)


def weights_of(model):
    """Every array that training may change."""
    own = "vectors_vocab" if hasattr(model.wv, "vectors_vocab") else "vectors"
    arrays = {"wv": getattr(model.wv, own), "wv.vectors_ngrams": getattr(model.wv, "vectors_ngrams", None)}
    arrays |= {name: getattr(model, name, None) for name in ("syn1", "syn1neg")}
    arrays |= {f"av[{name!r}]": av.vectors for name, av in model.av.items()}
    arrays |= {"dv": model.dv.vectors} if hasattr(model, "dv") else {}
    arrays |= {name: getattr(model, name, None) for name in ("pair_vectors", "pair_syn1", "pair_syn1neg")}
    return {name: array for name, array in arrays.items() if array is not None and array.size}
