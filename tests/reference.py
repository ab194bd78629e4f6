"""Every objective in plain NumPy, one step at a time, in float64.

It reads a model's settings and arrays, and shares no code with the engine except the alias tables, which
test_kernel.py checks on their own. Random numbers are the kernel's: a hash of the seed and the token's position.
"""

import copy
from collections import namedtuple

import numpy as np

from gensim_classvec import ClassWord2Vec, Doc2Vec
from gensim_classvec._kernel.arrays import Noise, huffman

GOLDEN, MASK = 0x9E3779B97F4A7C15, 2**64 - 1
Token = namedtuple("Token", "position at target vector lock")  # `vector` is a view of a table's row


def mix(z):
    z &= MASK
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & MASK
    z = (z ^ z >> 27) * 0x94D049BB133111EB & MASK
    return z ^ z >> 31


def contrast(table, row, slots, negative, key, lo=0, hi=None):
    """A target and its noise as (vector, label), and the next key."""
    outputs, count = [(table[row], 1)], (len(table) if hi is None else hi) - lo
    for _ in range(negative):
        key += GOLDEN
        r = mix(key)
        slot = lo + ((r >> 32) * count >> 32)
        drawn = int(slots[slot, 1]) if r & 0xFFFFFFFF >= slots[slot, 0] else slot
        if drawn != row:
            outputs.append((table[drawn], 0))
    return outputs, key


class Reference:
    """Trains float64 copies of the arrays of a model whose vocabulary is built."""

    def __init__(self, model):
        self.model = copy.deepcopy(model)
        self.weights = {name: array.astype(float) for name, array in model._weights().items()}
        self.shifts = None
        self.losses, self.loss, self.predictions = [], 0.0, 0
        self.dw = getattr(model, "objective", None) == "dw"
        counts = {f"av[{name!r}]": av.expandos["count"] for name, av in model.av.items()}
        if self.dw:
            counts["dv"] = model.dv.expandos["word_count"]
        self.slots = {name: Noise(np.where(n > 0, n**model.ns_exponent, 0)).slots for name, n in counts.items()}
        if model.negative:
            self.slots["syn1neg"] = Noise(np.diff(model.cum_table.astype(int), prepend=0)).slots

    def step(self, hidden, outputs, alpha):
        """Update the outputs, and return each hidden vector's error. All scores use the rows from before."""
        rows, labels = np.array([row for row, _ in outputs]), np.array([label for _, label in outputs])
        scores = hidden @ rows.T
        self.loss += np.logaddexp(0, scores * (1 - 2 * labels)).sum()
        self.predictions += len(hidden)
        g = alpha * (labels - 1 / (1 + np.exp(-scores))) * (np.abs(scores) < 6)
        for (row, _), change in zip(outputs, g.T @ hidden, strict=True):
            row += change
        return g @ rows

    def word_outputs(self, target, key, label):
        model, weights, outputs = self.model, self.weights, []
        if label is not None and model.method == "split":
            lo, hi = model.pair_start[label : label + 2].tolist()
            if model.hs:
                start, node, code = huffman(model.pair_count[lo:hi])
                path = range(start[target - lo], start[target - lo + 1])
                outputs = [(weights["pair_syn1"][lo + node[at]], 1 - int(code[at])) for at in path]
            if not model.negative:
                return outputs, key
            slots = Noise(model.pair_count**model.ns_exponent, model.pair_start).slots
            noise, key = contrast(weights["pair_syn1neg"], target, slots, model.negative, key, lo, hi)
            return outputs + noise, key
        if model.hs:
            path = zip(model.wv.expandos["point"][target], model.wv.expandos["code"][target], strict=True)
            outputs = [(weights["syn1"][node], 1 - int(code)) for node, code in path]
        if not model.negative:
            return outputs, key
        noise, key = contrast(weights["syn1neg"], target, self.slots["syn1neg"], model.negative, key)
        return outputs + noise, key

    def tokens(self, sentence, start, seed, label):
        """The words that are known and survive subsampling."""
        model, kept = self.model, []
        for at, word in enumerate(sentence.words):
            if word not in model.wv.key_to_index:
                continue
            target = model.wv.key_to_index[word]
            keep = model.wv.expandos["sample_int"][target]
            vector, lock = self.weights["wv"][target], model.wv.vectors_lockf[target % len(model.wv.vectors_lockf)]
            if label is not None:
                lo, hi = model.pair_start[label : label + 2].tolist()
                pair = lo + model.pair_word[lo:hi].tolist().index(target)
                vector, lock = self.weights["pair_vectors"][pair], 1 if model.sg or model.method == "split" else 4
                if model.method == "split":
                    share = model.pair_count[pair] / (model.sample * model.pair_count[lo:hi].sum())
                    target, keep = pair, min((share**0.5 + 1) / share, 1) * (2**32 - 1)
            if mix(seed + (start + at) * GOLDEN) & 0xFFFFFFFF <= keep:
                kept.append(Token(start + at, at, target, vector, lock))
        return kept

    def values(self, sentence, at):
        """Each attribute's table name, and the row of its value at this word, or None."""
        for name, av in self.model.av.items():
            value = sentence.attributes.get(name)
            yield f"av[{name!r}]", av.key_to_index.get(value[at] if isinstance(value, list) else value)

    def sentence(self, sentence, start, seed, rate, label=None):
        model, weights, tokens = self.model, self.weights, self.tokens(sentence, start, seed, label)
        tags = [model.dv.get_index(tag) for tag in sentence.tags] if isinstance(model, Doc2Vec) else []
        alone = label is not None and model.method == "split"
        for i, token in enumerate(tokens):
            key = mix(seed + token.position * GOLDEN)
            reach = model.window - ((key >> 32) * model.window >> 32 if model.shrink_windows else 0)
            window = tokens[max(i - reach, 0) : i] + tokens[i + 1 : i + 1 + reach]
            words, documents = [(t.vector, t.lock) for t in window], [(weights["dv"][tag], 1) for tag in tags]
            alpha = rate(token.position)
            if model.sg:
                inputs = words if not isinstance(model, Doc2Vec) or model.dbow_words or self.dw else []
                for column in zip(*(self.values(sentence, t.at) for t in window if not alone), strict=True):
                    inputs += [(weights[name][row], 1) for name, row in column if row is not None]
                if self.dw:
                    documents = [(vector, 1 / (2 * model.window)) for vector, _ in documents for _ in window]
                inputs += documents
                size = 16 if model.shared_negatives else 1
                for block in (inputs[at : at + size] for at in range(0, len(inputs), size)):
                    outputs, key = self.word_outputs(token.target, key, label)
                    errors = self.step(np.array([vector for vector, _ in block]), outputs, alpha)
                    for (vector, lock), error in zip(block, errors, strict=True):
                        vector += lock * error
                continue

            outputs, key = self.word_outputs(token.target, key, label)
            predicted = [] if alone else list(self.values(sentence, token.at))
            for name, row in predicted + [("dv", tag) for tag in tags if self.dw]:
                if row is not None:
                    more, key = contrast(weights[name], row, self.slots[name], model.negative or 5, key)
                    outputs += more
            if getattr(model, "dm_concat", 0):
                null = weights["wv"][model.wv.key_to_index["\0"]], 1
                around = [j for j in range(i - model.window, i + model.window + 1) if j != i]
                inputs = documents + [tokens[j][3:] if 0 <= j < len(tokens) else null for j in around]
                error = self.step(np.concatenate([vector for vector, _ in inputs])[None], outputs, alpha)
                for (vector, lock), part in zip(inputs, error.reshape(len(inputs), -1), strict=True):
                    vector += lock * part
            elif inputs := words + ([] if self.dw else documents):
                hidden = sum(vector for vector, _ in inputs) / (len(inputs) if model.cbow_mean else 1)
                if label is not None and not alone:
                    hidden = hidden + self.shifts[label]
                error = self.step(hidden[None], outputs, alpha)[0] / (1 if model.cbow_mean else len(inputs))
                for vector, lock in inputs:
                    vector += lock * error

    def start_classes(self):
        """Kuang's V(class), and the rows that start from it."""
        model, general = self.model, self.weights["wv"]
        unit, self.shifts = general / np.linalg.norm(general, axis=1, keepdims=True), []
        for at, label in enumerate(model.classes):
            polarity = [model.wv.key_to_index[word] for word in model.polarity_words[label]]
            nearest = [row for row in np.argsort(-unit @ unit[polarity].mean(axis=0)) if row not in polarity]
            self.shifts.append(general[nearest[: model.polarity_topn]].mean(axis=0))
            pairs = slice(*model.pair_start[at : at + 2])
            if model.method == "joint":
                self.weights["pair_vectors"][pairs] = general[model.pair_word[pairs]] + model.sg * self.shifts[-1]

    def epoch(self, corpus, number, passes):
        """`passes` says, for each pass, whether it trains the classes."""
        model, seed = self.model, int.from_bytes(self.model.random.bytes(8), "little")
        starts = np.cumsum([0, *map(len, corpus)]).tolist()
        assert not (isinstance(model, ClassWord2Vec) or self.dw) or starts[-1] <= 256, "more would be shuffled"

        def rate(position):
            return model.alpha - (model.alpha - model.min_alpha) * (number + position / starts[-1]) / model.epochs

        self.loss, self.predictions = 0.0, 0
        for by_class in passes:
            for layer in range(max(len(sentence.labels) for sentence in corpus) if by_class else 1):
                for sentence, start in zip(corpus, starts, strict=False):
                    if by_class and layer < len(sentence.labels):
                        self.sentence(sentence, start, seed, rate, model.classes.index(sentence.labels[layer]))
                    elif not by_class or not (layer or model.method == "split"):
                        self.sentence(sentence, start, seed, rate)
        self.losses.append(self.loss / self.predictions)

    def train(self, corpus):
        method = getattr(self.model, "method", None)
        for number in range(self.model.epochs):
            self.epoch(corpus, number, [False, True] if method == "split" else [False])
        if method:
            self.start_classes()
        for number in range(self.model.epochs if method == "joint" else 0):
            self.epoch(corpus, number, [True])
        return self
