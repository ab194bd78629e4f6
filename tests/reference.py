"""Every objective in plain NumPy, one step at a time, in float64.

It reads a model's settings and arrays, and shares no code with the engine except the alias tables, which
test_kernel.py checks on their own, and the choice of a tile's size. A corpus is one piece, unless it shares nothing.
Random numbers are the kernel's: a hash of the seed and the token's position.
"""

import copy
import itertools
from collections import Counter, namedtuple

import numpy as np
from conftest import weights_of
from gensim.models.fasttext import ft_ngram_hashes

from gensim_classvec import ClassWord2Vec, Doc2Vec, FastText
from gensim_classvec._train.cpu.sharing import sharing
from gensim_classvec._train.engine.backend import Phase
from gensim_classvec._train.engine.tree import huffman
from gensim_classvec._train.kernel.arrays import Noise
from gensim_classvec._train.model.parts.attributes import Attributes
from gensim_classvec._train.model.parts.part import Parts
from gensim_classvec._train.model.parts.words import Words

GOLDEN, MASK = 0x9E3779B97F4A7C15, 2**64 - 1
Token = namedtuple(
    "Token", "position at target vector lock parts sentence label"
)  # `vector` is a view of a table's row


def mix(z):
    z &= MASK
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & MASK
    z = (z ^ z >> 27) * 0x94D049BB133111EB & MASK
    return z ^ z >> 31


def noise(slots, draws, key, lo=0, hi=None):
    """So many rows from lo to hi, and the next key."""
    rows, count = [], (len(slots) if hi is None else hi) - lo
    for _ in range(draws):
        key += GOLDEN
        r = mix(key)
        slot = lo + ((r >> 32) * count >> 32)
        rows.append(int(slots[slot, 1]) if r & 0xFFFFFFFF >= slots[slot, 0] else slot)
    return rows, key


def add(rows, changes, masses=None):
    """To each (row, lock). With masses, the changes are damped."""
    places = [] if masses is None else [row.ctypes.data for row, _ in rows]
    for at, ((row, lock), change) in enumerate(zip(rows, changes, strict=True)):
        if masses is not None and change.any():
            lock = min(lock, masses[at] / places.count(places[at]) / (change @ change))
        row += lock * change


def sharing_of(model, parts=(Words, Attributes)):
    (words,) = Parts(part(model) for part in parts).objectives(learn=False)
    tokens = model.wv.expandos["count"].sum() * model.epochs
    return sharing(words, Phase((), tokens, model.alpha, model.shared_negatives, False))


class Reference:
    """Trains float64 copies of the arrays of a model whose vocabulary is built."""

    def __init__(self, model):
        self.model = copy.deepcopy(model)
        self.weights = {name: array.astype(float) for name, array in weights_of(model).items()}
        self.shifts, self.cache, self.sharing, self.paths = None, {}, sharing_of(model), set()
        self.recent = {}  # for each table, the first row of the last prediction's class, and the noise drawn there
        self.reused = 0
        self.limit = 8 if isinstance(model, FastText) else 6
        self.losses, self.loss, self.predictions = [], 0.0, 0
        self.dw = getattr(model, "objective", None) == "dw"
        counts = {f"av[{name!r}]": av.expandos["count"] for name, av in model.av.items()}
        if self.dw:
            counts["dv"] = model.dv.expandos["word_count"]
        self.slots = {name: Noise(np.where(n > 0, n**model.ns_exponent, 0)).slots for name, n in counts.items()}
        if model.negative:
            self.slots["syn1neg"] = Noise(np.diff(model.cum_table.astype(int), prepend=0)).slots

    def step(self, hidden, outputs, alpha, w=1.0, damped=False):
        """Update the outputs, and return each hidden vector's error and mass. All scores use the rows from before."""
        rows, labels = np.array([row for row, _ in outputs]), np.array([label for _, label in outputs])
        scores = hidden @ rows.T
        self.loss += (w * np.logaddexp(0, scores * (1 - 2 * labels))).sum()
        g = alpha * w * (labels - 1 / (1 + np.exp(-scores))) * (np.abs(scores) < self.limit)
        if isinstance(self.model, FastText) and not self.model.sg and self.model.negative:
            g += alpha * w * (2 * labels - 1) * (scores * (2 * labels - 1) < -self.limit)
        add([(row, 1) for row, _ in outputs], g.T @ hidden, np.abs(g).sum(axis=0) if damped else None)
        return g @ rows, np.abs(g).sum(axis=1) if damped else None

    @property
    def windowed(self):
        """Whether it is skip-gram with a window, in which a token makes many predictions."""
        return self.model.sg and (not isinstance(self.model, Doc2Vec) or self.model.dbow_words or self.dw)

    def reusable(self, tokens, shares):
        """How many of a prediction's negatives in this piece are an earlier one's."""
        if self.windowed:
            return self.sharing.reused if shares == 1 else 0
        if not self.model.sg:
            return self.sharing.reused
        lengths = Counter(id(token.sentence) for token in tokens).values()
        documents = max(len(tokens) ** 2 // max(sum(length**2 for length in lengths), 1), 1)
        return min((self.model.negative or 5) * (documents - 1) // documents, self.sharing.reused)

    def contrast(self, name, row, slots, key, lo=0, hi=None):
        """A target and its noise as (vector, label), and the next key. Noise is kept from two predictions before."""
        if self.recent.get(name, (None,))[0] != lo:
            self.recent[name] = lo, []
        negative, before, table = self.model.negative or 5, self.recent[name][1], self.weights[name]
        kept = before[-2][negative - self.reused :] if len(before) >= 2 else []
        fresh, key = noise(slots, negative - len(kept), key, lo, hi)
        before.append(kept + fresh)
        return [(table[row], 1), *((table[drawn], 0) for drawn in before[-1] if drawn != row)], key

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
            more, key = self.contrast("pair_syn1neg", target, slots, key, lo, hi)
            return outputs + more, key
        if model.hs:
            path = zip(model.wv.expandos["point"][target], model.wv.expandos["code"][target], strict=True)
            outputs = [(weights["syn1"][node], 1 - int(code)) for node, code in path]
        if not model.negative:
            return outputs, key
        more, key = self.contrast("syn1neg", target, self.slots["syn1neg"], key)
        return outputs + more, key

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
                cbow_rate = np.clip(4 * 0.025 / model.alpha / max(model.negative / 5, 1), 1, 4)
                vector = self.weights["pair_vectors"][pair]
                lock = 1 if model.sg or model.method == "split" else cbow_rate
                if model.method == "split":
                    share = model.pair_count[pair] / (model.sample * model.pair_count[lo:hi].sum())
                    target, keep = pair, min((share**0.5 + 1) / share, 1) * (2**32 - 1)
            parts = 1
            if isinstance(model, FastText):
                vector, lock, parts = self.composed(target)
            if mix(seed + (start + at) * GOLDEN) & 0xFFFFFFFF <= keep:
                kept.append(Token(start + at, at, target, vector, lock, parts, sentence, label))
        return kept

    def parts(self, word):
        wv = self.model.wv
        own = self.weights["wv"][word], wv.vectors_vocab_lockf[word % len(wv.vectors_vocab_lockf)]
        locks, rows = wv.vectors_ngrams_lockf, ft_ngram_hashes(wv.index_to_key[word], wv.min_n, wv.max_n, wv.bucket)
        return [own, *((self.weights["wv.vectors_ngrams"][row], locks[row % len(locks)]) for row in rows)]

    def composed(self, word):
        """A word's row for the piece, how far an error moves it, and its number of parts."""
        rows, locks = zip(*self.parts(word), strict=True)
        count = max(len(rows) - 1, 1) if self.model.sg else len(rows)
        vector = self.cache.setdefault(word, (sum(rows) / count, sum(rows) / count, sum(locks) / count))[0]
        return vector, sum(locks) / count, len(rows)

    def values(self, sentence, at):
        """Each attribute's table name, and the row of its value at this word, or None."""
        for name, av in self.model.av.items():
            value = sentence.attributes.get(name)
            yield f"av[{name!r}]", av.key_to_index.get(value[at] if isinstance(value, list) else value)

    def reach(self, key, choices):
        """That of a window, which is one of so many from the whole window down."""
        return self.model.window - ((mix(key) >> 32) * choices >> 32 if self.model.shrink_windows else 0)

    def window(self, tokens, i, reach):
        """The places of a token's neighbours."""
        near = range(max(i - reach, 0), min(i + reach + 1, len(tokens)))
        return [j for j in near if j != i and tokens[j].sentence is tokens[i].sentence]

    def tile(self, tokens, centres, seed, alpha):
        """Several tokens of skip-gram, in one damped step with shared noise."""
        model, weights, count, first = self.model, self.weights, self.sharing.tile_noise, tokens[centres[0]]
        alone = first.label is not None and model.method == "split"
        layer = weights["pair_syn1neg" if alone else "syn1neg"]
        slots, among = (self.slots["syn1neg"], ())
        if alone:
            slots = Noise(model.pair_count**model.ns_exponent, model.pair_start).slots
            among = model.pair_start[first.label : first.label + 2].tolist()
        drawn, _ = noise(slots, count, mix(seed + first.position * GOLDEN), *among)
        reaches = model.window // 2 + 1
        windows = {i: self.window(tokens, i, self.reach(seed, reaches)) for i in centres}
        span = list(range(min(min([i, *windows[i]]) for i in centres), max(max([i, *windows[i]]) for i in centres) + 1))
        inputs, w = [], []
        for i in filter(windows.get, centres):
            token, own = tokens[i], np.zeros(count + len(span))
            for j in windows[i]:
                # Its chance to be in gensim's window, over its chance to be in this one.
                in_theirs, in_ours = (min((model.window + 1 - abs(j - i)) / n, 1) for n in (model.window, reaches))
                nearness = own[count + span.index(j)] = in_theirs / in_ours if model.shrink_windows else 1
                own[:count] += nearness * model.negative / count * (np.array(drawn) != tokens[j].target)
            values = [] if alone else self.values(token.sentence, token.at)
            for row in [token[3:5], *((weights[name][row], 1) for name, row in values if row is not None)]:
                inputs.append(row)
                w.append(own)
                self.predictions += own[count:].sum()
        outputs = [(layer[row], 0) for row in drawn] + [(layer[tokens[j].target], 1) for j in span]
        if inputs:
            add(inputs, *self.step(np.array([row for row, _ in inputs]), outputs, alpha, np.array(w), damped=True))

    def piece(self, sentences, seed, rate):
        """Each of `sentences` is (sentence, start, label)."""
        model = self.model
        tokens = [token for sentence, start, label in sentences for token in self.tokens(sentence, start, seed, label)]
        repeats = sum(tokens[i].target in (tokens[i - 1].target, tokens[i - 2].target) for i in range(2, len(tokens)))
        shares = max(int((0.14 * len(tokens) / max(repeats, 1e-3)) ** 2), 1)
        shares = shares if self.windowed else 16
        self.reused = self.reusable(tokens, shares)
        apart = getattr(model, "method", "") == "split"
        alone = apart and any(label is not None for _, _, label in sentences)  # such a class trains no attribute
        size = min(shares, (sharing_of(model, [Words]) if alone else self.sharing).tile)
        if size > 1 and model.sg and not model.hs and not isinstance(model, Doc2Vec):
            self.paths.add("tiles")
            for _, run in itertools.groupby(range(len(tokens)), lambda i: apart and (tokens[i].label,)):
                run = list(run)
                for at in range(0, len(run), size):
                    self.tile(tokens, run[at : at + size], seed, rate(tokens[run[at]].position))
        else:
            self.paths.add("tokens")
            in_strands = self.sharing.reused and isinstance(model, Doc2Vec) and not self.windowed
            length = -(-len(tokens) // (5 if in_strands else 1))
            order = sorted(range(len(tokens)), key=lambda i: i % length)
            drawn = []
            for turn, i in enumerate(order):
                # A token's first noise is drawn two tokens early, which decides what later draws reuse.
                for token in (tokens[j] for j in order[len(drawn) : turn + 3]):
                    drawn.append(self.word_outputs(token.target, mix(seed + token.position * GOLDEN), token.label))
                self.token(tokens, i, seed, rate, min(shares, self.sharing.most_shared), *drawn[turn])
        while self.cache:
            word, (now, before, gain) = self.cache.popitem()
            add(self.parts(word), [(now - before) / (gain or 1)] * len(self.parts(word)))

    def merged(self, tokens, near):
        """A window's words as (place, times), where each takes in its repeats among the next ten tokens."""
        words = []
        while near:
            same = [j for j in near if j <= near[0] + 10 and np.shares_memory(tokens[j].vector, tokens[near[0]].vector)]
            words.append((near[0], len(same)))
            near = [j for j in near if j not in same]
        return words

    def token(self, tokens, i, seed, rate, most, outputs, key):
        """One token, with `most` inputs to a step of skip-gram. `outputs` are those of its first step."""
        model, weights, token = self.model, self.weights, tokens[i]
        sentence, label = token.sentence, token.label
        tags = [model.dv.get_index(tag) for tag in sentence.tags] if isinstance(model, Doc2Vec) else []
        alone = label is not None and model.method == "split"
        near = self.window(tokens, i, self.reach(seed + token.position * GOLDEN, model.window))
        window = [tokens[j] for j in near]
        words, documents = [(t.vector, t.lock) for t in window], [(weights["dv"][tag], 1) for tag in tags]
        alpha = rate(token.position)
        if model.sg:
            inputs = words if not isinstance(model, Doc2Vec) or model.dbow_words or self.dw else []
            for column in zip(*(self.values(sentence, t.at) for t in window if not alone), strict=True):
                inputs += [(weights[name][row], 1) for name, row in column if row is not None]
            if self.dw:
                documents = [(vector, 1 / (2 * model.window)) for vector, _ in documents for _ in window]
            inputs += documents
            blocks = [inputs[at : at + most] for at in range(0, len(inputs), most)]
            if self.windowed and self.reused:  # each block has one input
                blocks[: len(near)] = [[tokens[j][3:5]] * times for j, times in self.merged(tokens, near)]
            for number, block in enumerate(blocks):
                if number:
                    outputs, key = self.word_outputs(token.target, key, label)
                runs = [list(run) for _, run in itertools.groupby(block, lambda row: row[0].ctypes.data)]
                rows, w = [run[0] for run in runs], np.array([[len(run)] for run in runs])
                weight = max(model.negative / 5, 1) if len(rows) < len(block) else 1
                damped = len(block) > 1 and len(block) * np.float32(alpha) * np.float32(weight) > 0.25
                add(rows, *self.step(np.array([vector for vector, _ in rows]), outputs, alpha, w, damped))
                self.predictions += len(block)
            return

        predicted = [] if alone else list(self.values(sentence, token.at))
        for name, row in predicted + [("dv", tag) for tag in tags if self.dw]:
            if row is not None:
                more, key = self.contrast(name, row, self.slots[name], key)
                outputs += more
        if getattr(model, "dm_concat", 0):
            null = weights["wv"][model.wv.key_to_index["\0"]], 1
            near = self.window(tokens, i, model.window)
            around = [j for j in range(i - model.window, i + model.window + 1) if j != i]
            inputs = documents + [tokens[j][3:5] if j in near else null for j in around]
            error = self.step(np.concatenate([vector for vector, _ in inputs])[None], outputs, alpha)[0]
            add(inputs, error.reshape(len(inputs), -1))
        elif inputs := words + ([] if self.dw else documents):
            parts = np.array([t.parts for t in window] + [1] * (len(inputs) - len(window)))
            hidden = parts @ [vector for vector, _ in inputs] / (parts.sum() if model.cbow_mean else 1)
            if label is not None and not alone:
                hidden = hidden + self.shifts[label]
            error = self.step(hidden[None], outputs, alpha)[0][0] / (1 if model.cbow_mean else parts.sum())
            add(inputs, [error] * len(inputs))
        self.predictions += bool(inputs)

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
            position -= position % max(model.batch_words, 64)
            return model.alpha - (model.alpha - model.min_alpha) * (number + position / starts[-1]) / model.epochs

        self.loss, self.predictions = 0.0, 0
        for by_class in passes:
            self.recent.clear()
            for layer in range(max(len(sentence.labels) for sentence in corpus) if by_class else 1):
                sentences = []
                for sentence, start in zip(corpus, starts, strict=False):
                    if by_class and layer < len(sentence.labels):
                        sentences.append((sentence, start, model.classes.index(sentence.labels[layer])))
                    elif not by_class or not (layer or model.method == "split"):
                        sentences.append((sentence, start, None))
                self.piece(sentences, seed, rate)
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
