"""The real kernel beside each objective's gradient, pair by pair, in float64. With no GPU, Triton interprets it.

The rate is so low that the order of the steps does not matter, and all noise is the last row of its table.
"""

import numpy as np
import pytest
import torch
from conftest import weights_of
from gensim.models.fasttext import ft_ngram_hashes

from gensim_classvec import ClassWord2Vec, Doc2Vec, FastText, TaggedSentence, Word2Vec
from gensim_classvec._train.gpu import launch, tiling

pytestmark = pytest.mark.slow
ALPHA = 1e-5
PLAIN, FIXED = {"attributes": []}, {"shrink_windows": False, "window": 3}
MODES = {
    "skip-gram": (Word2Vec, PLAIN | {"sg": 1}),
    "skip-gram, wide": (Word2Vec, PLAIN | {"sg": 1, "window": 30, "vector_size": 1024, "shrink_windows": False}),
    "skip-gram, attributes": (Word2Vec, {"sg": 1, "vector_size": 1}),
    "cbow, attributes": (Word2Vec, FIXED | {"vector_size": 150}),
    "cbow sum, wide": (Word2Vec, PLAIN | FIXED | {"cbow_mean": 0, "window": 30}),
    "dbow": (Doc2Vec, PLAIN | {"dm": 0}),
    "dbow words": (Doc2Vec, PLAIN | {"dm": 0, "dbow_words": 1}),
    "dm": (Doc2Vec, PLAIN | FIXED),
    "dm sum": (Doc2Vec, PLAIN | FIXED | {"dm_mean": 0}),
    "dw cbow": (Doc2Vec, PLAIN | FIXED | {"objective": "dw"}),
    "dw skip-gram": (Doc2Vec, PLAIN | {"objective": "dw", "dm": 0}),
    "fasttext skip-gram": (FastText, PLAIN | {"sg": 1, "bucket": 30}),
    "fasttext cbow": (FastText, PLAIN | FIXED | {"bucket": 30}),
    "classes, skip-gram": (ClassWord2Vec, PLAIN | {"sg": 1}),
    "classes, cbow": (ClassWord2Vec, PLAIN | FIXED),
}


def corpus():
    """With unknown words, missing values, an empty row, and rows of no label and of two."""
    rng, rows = np.random.default_rng(0), []
    for at, length in enumerate([9, 1, 40, 0, 14, 7]):
        words = [f"w{number}" * (1 + number % 2) for number in rng.geometric(0.1, length)]
        attributes = {"topic": [[None, 7, "x"][number] for number in rng.integers(3, size=length)]}
        labels = [["a"], ["b"], ["b", "c"], ["a"], [], ["a"]][at]
        rows.append(TaggedSentence(words, labels=labels, attributes=attributes, tags=[at, "both"][: 1 + at % 2]))
    return rows


class Gradient:
    """A row is (table, number, lock)."""

    def __init__(self, model):
        self.model, self.loss, self.predictions = model, 0, 0
        self.weights = {name: array.astype(float) for name, array in weights_of(model).items()}
        self.change = {name: np.zeros_like(array) for name, array in self.weights.items()}

    def predict(self, inputs, divisor, table, target, weight=1, credit=1, shift=0, spares=True):
        hidden = sum(self.weights[name][row] for name, row, _ in inputs) / divisor + shift
        last = len(self.weights[table]) - 1  # which is no noise for itself, but in the lightest step
        for row, truth, times in (
            (target, 1, weight),
            (last, 0, weight * self.model.negative * (not spares or last != target)),
        ):
            score = hidden @ self.weights[table][row]
            error = times * (truth - 1 / (1 + np.exp(-score)))
            self.loss += times * np.logaddexp(0, score * (1 - 2 * truth))
            self.change[table][row] += error * hidden
            for name, own, lock in inputs:
                self.change[name][own] += error * lock * credit * self.weights[table][row]
        self.predictions += weight

    def rows_of(self, word, label):
        model, wv, row = self.model, self.model.wv, self.model.wv.key_to_index[word]
        if label is not None:
            lo, hi = model.pair_start[label : label + 2]
            return [("pair_vectors", lo + model.pair_word[lo:hi].tolist().index(row), 1 if model.sg else 4)]
        if not isinstance(model, FastText):
            return [("wv", row, wv.vectors_lockf[row])]
        ngrams = ft_ngram_hashes(word, wv.min_n, wv.max_n, wv.bucket)
        parts = [("wv.vectors_ngrams", ngram, wv.vectors_ngrams_lockf[ngram]) for ngram in ngrams]
        return [("wv", row, wv.vectors_vocab_lockf[row]), *parts]

    def sentence(self, sentence, label):
        model, is_dw = self.model, getattr(self.model, "objective", "") == "dw"
        places = [at for at, word in enumerate(sentence.words) if word in model.wv.key_to_index]
        words = [sentence.words[at] for at in places]
        tags = [model.dv.get_index(tag) for tag in sentence.tags] if isinstance(model, Doc2Vec) else []
        for i, word in enumerate(words):
            near = [j for j in range(len(words)) if 0 < abs(j - i) <= model.window]
            target, topic = model.wv.key_to_index[word], sentence.attributes["topic"][places[i]]
            values = [("av['topic']", model.av["topic"].key_to_index[topic])] if model.av and topic else []
            values += [("dv", tag) for tag in tags if is_dw]
            documents = [("dv", tag, 1) for tag in tags if not is_dw]
            if model.sg:
                inputs = [[(name, row, 1 / (2 * model.window) if name == "dv" else 1)] for name, row in values]
                inputs += [self.rows_of(word, label)] if not documents or model.dbow_words else []
                for j, rows in ((j, rows) for j in near for rows in inputs):
                    weight = (model.window + 1 - abs(j - i)) / model.window if model.shrink_windows else 1
                    is_light = model.window <= 5 and rows[0][0] in ("wv", "pair_vectors")
                    other = model.wv.key_to_index[words[j]]
                    self.predict(rows, max(len(rows) - 1, 1), "syn1neg", other, weight, spares=not is_light)
                for document in documents:
                    self.predict([document], 1, "syn1neg", target)
            elif rows := [row for j in near for row in self.rows_of(words[j], label)] + documents:
                divisor, credit = (len(rows), 1) if model.cbow_mean else (1, 1 / len(rows))
                shift = 0 if label is None else model.shift_vectors[label]
                for table, row in [("syn1neg", target), *values]:
                    self.predict(rows, divisor, table, row, credit=credit, shift=shift)
                self.predictions -= len(values)  # a window counts once, as on the CPU

    def of(self, rows):
        for sentence in rows:
            self.sentence(sentence, None)
            if isinstance(self.model, ClassWord2Vec):  # whose later training has both objectives in each epoch
                for label in [self.model.classes.index(label) for label in sentence.labels] or [None]:
                    self.sentence(sentence, label)
        return self


def last_row(noise, count, random):
    return torch.full((count,), noise.first + len(noise.chances) - 1, dtype=torch.int32, device=noise.chances.device)


@pytest.mark.parametrize("size", [None, 50, 100, 300] if torch.cuda.is_available() else [None])
@pytest.mark.parametrize("mode", MODES)
def test_the_kernel_follows_the_gradient(mode, size, monkeypatch):
    """A GPU compiles other code for each size, so there each is tried."""
    monkeypatch.setattr(launch, "_draw", last_row)
    monkeypatch.setattr(tiling, "LEAST_TILE", tiling.TILE)
    monkeypatch.setattr(tiling, "REPEATS", 1000)
    (kind, options), rows, rng = MODES[mode], corpus(), np.random.default_rng(1)
    options = options | ({"vector_size": size} if size else {})
    model = kind(rows, **{"vector_size": 20, "min_count": 2, "sample": 0, "epochs": 1, "workers": 1} | options)
    for weights in weights_of(model).values():
        weights[:] = rng.normal(size=weights.shape) * (0.7 if model.cbow_mean else 0.2) / model.vector_size**0.25
    model.wv.vectors_lockf = model.wv.vectors_vocab_lockf = np.r_[1, 0, 0.5, np.ones(len(model.wv) - 3)]
    model.wv.vectors_ngrams_lockf = np.arange(30) % 3 / 2
    wanted = Gradient(model).of(rows)

    model.device = "cuda"
    model.train(rows, total_examples=len(rows), epochs=1, start_alpha=ALPHA, end_alpha=ALPHA, compute_loss=True)
    for name, weights in weights_of(model).items():
        change = (weights - wanted.weights[name]) / ALPHA
        assert np.linalg.norm(change - wanted.change[name]) <= 0.02 * np.linalg.norm(wanted.change[name]), name
        assert not change[~wanted.change[name].any(axis=1)].any(), f"a locked or unused row of {name} moved"
    assert model.running_training_loss == pytest.approx(wanted.loss, rel=0.01)
    assert model.loss_history[-1] == pytest.approx(wanted.loss / wanted.predictions, rel=0.01)
