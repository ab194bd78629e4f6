"""`Doc2Vec`: gensim's paragraph vectors on our engine, and Niu et al.'s DW."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ..._support.checks import at_least, one_of
from ..._support.cores import thread_count
from ..._support.files import FilePath
from ..._support.notices import logger, warn
from ..._support.numbering import ids_in
from ..._support.vectors import clear, copy_keys
from ..engine import tables
from ..engine.census import Found
from ..engine.chunks import Schema, read_rows
from ..engine.threads import Order, each_sentence
from ..engine.vocabulary import NULL_WORD
from ..kernel.arrays import Noise, Table
from ..model import stock
from ..model.base import Model
from ..model.building import TrimRule
from ..model.objective import Terms, derived, word_terms
from ..model.settings import checked_size, refuse_renamed

NOISE_CONTEXTS = 4096
MOST_UNUSED_ROWS = 2**26  # that an integer tag may make


def _is_row(tag: Any) -> bool:
    return isinstance(tag, int | np.integer)


class Doc2Vec(Model, stock.Doc2Vec):
    """A drop-in for `gensim.models.Doc2Vec`. It also takes the keyword-only arguments of our `Word2Vec`.

    Args:
        objective: "pv" is gensim's paragraph vector. "dw" treats the document as an attribute of its words: with
            `dm=1` each context predicts it, and with `dm=0` it predicts each word's context.
    """

    __module__ = "gensim_classvec.doc2vec"  # where users and pickles find it
    _stock = stock.Doc2Vec
    dv: KeyedVectors

    def __init__(
        self,
        documents: Iterable[Any] | None = None,
        corpus_file: FilePath | None = None,
        vector_size: int = 100,
        dm_mean: int | None = None,
        dm: int = 1,
        dbow_words: int = 0,
        dm_concat: int = 0,
        dm_tag_count: int = 1,
        dv: KeyedVectors | None = None,
        dv_mapfile: str | None = None,
        comment: str | None = None,
        trim_rule: TrimRule = None,
        callbacks: Iterable[Any] = (),
        window: int = 5,
        epochs: int = 10,
        shrink_windows: bool = True,
        *,
        objective: str = "pv",
        attributes: Iterable[str] | None = None,
        pretrained: Any = None,
        freeze_words: bool = False,
        shared_negatives: bool = True,
        cache_corpus: bool | None = None,
        progress: bool | None = None,
        cache_dir: FilePath | None = None,
        **kwargs: Any,
    ) -> None:
        refuse_renamed(kwargs)
        one_of(("pv", "dw"), objective=objective)
        if objective == "dw" and dm_concat:
            raise ValueError("dm_concat=1 belongs to objective='pv'")
        if dm_mean is not None:
            kwargs["cbow_mean"] = dm_mean
        self.objective = objective
        self._configure(attributes, pretrained, freeze_words, shared_negatives, cache_corpus, progress, cache_dir)
        super().__init__(
            vector_size=checked_size(vector_size),
            dm=dm,
            dbow_words=dbow_words,
            dm_concat=dm_concat,
            dm_tag_count=dm_tag_count,
            dv=dv,
            dv_mapfile=dv_mapfile,
            comment=comment,
            window=window,
            epochs=epochs,
            shrink_windows=shrink_windows,
            **kwargs,
        )
        self._start(documents, corpus_file, trim_rule, callbacks)

    # Tags. As in gensim, integer tags are the first rows, and only the others are in dv.key_to_index.

    def _schema(self) -> Schema:
        return Schema(
            "documents",
            self.attributes,
            "Each 'words' should be a list of words (usually unicode strings).",
            self.dm_tag_count if self.dm and self.dm_concat else None,
        )

    def scan_vocab(  # type: ignore[override]
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        progress_per: int = 100000,
        trim_rule: TrimRule = None,
    ) -> tuple[int, int]:
        return super().scan_vocab(corpus_iterable, corpus_file, progress_per, trim_rule=trim_rule)

    def _numbered(self) -> int:
        return len(self.dv) - len(self.dv.key_to_index)

    def _rows(self, tags: list[Any]) -> np.ndarray:
        rows, numbered = ids_in(self.dv.key_to_index, tags), self._numbered()
        for at in np.flatnonzero(rows < 0):
            if _is_row(tags[at]) and tags[at] < numbered:
                rows[at] = tags[at]
        return rows

    def _tag_rows(self, tags: list[Any]) -> np.ndarray:
        rows = self._rows(tags)
        if (rows < 0).any():
            warn(
                f"tags such as {tags[rows.argmin()]!r} have no vector and are not trained: call "
                "build_vocab(documents, update=True) first"
            )
        return rows

    def _forget(self) -> None:
        super()._forget()
        clear(self.dv)

    def _new_rows(self, tags: list[Any]) -> tuple[list[Any], int]:
        """The tags that have no row, and how many rows the integers among them add."""
        new, numbered = [tags[at] for at in np.flatnonzero(self._rows(tags) < 0)], self._numbered()
        return new, max((int(tag) + 1 for tag in new if _is_row(tag)), default=numbered) - numbered

    def _check_found(self, found: Found) -> None:
        super()._check_found(found)
        new, gap = self._new_rows(found["tags"])
        try:
            if gap - len(new) > MOST_UNUSED_ROWS:
                raise MemoryError
            np.empty((max(gap - len(new), 0), self.vector_size + 16), np.float32)  # 16 for a row's key and counts
        except MemoryError:
            raise ValueError(
                f"the tag {self._numbered() + gap - 1} would make {gap - len(new):,} unused rows, as an integer tag "
                "is a row number: make it a string"
            ) from None

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """gensim's estimate in bytes, with our own tables, and with the tags that were scanned and have no row yet."""
        report = super().estimate_memory(vocab_size, report)
        new, gap = self._new_rows(found["tags"] if (found := self._found or self._scanned) else [])
        for name, size in (("doctag_syn0", 4 * self.vector_size), ("doctag_lookup", 200)):
            more = size * (gap + len(new) - sum(map(_is_row, new)))
            report[name], report["total"] = report[name] + more, report["total"] + more
        return report

    def _grow_words(self) -> None:
        super()._grow_words()
        self.dv.resize_vectors(self._seed_for(0))  # for tags that gensim's own scan has put there

    def _add_tables(self, found: Found) -> None:
        super()._add_tables(found)
        dv, tags, numbered = self.dv, found["tags"], self._numbered()
        new, gap = self._new_rows(tags)
        if gap > len(tags) + 1:
            logger.warning(
                "the highest integer tag, %i, makes %i rows that no document uses",
                numbered + gap - 1,
                gap - sum(map(_is_row, new)),
            )
        names = [*dv.index_to_key[numbered:], *(tag for tag in new if not _is_row(tag))]
        old = np.r_[:numbered, numbered + gap : len(dv) + gap]  # new integers push the named rows down
        vectors, locks, expandos = dv.vectors, tables.locks_of(dv, "dv"), dv.expandos

        clear(dv)
        dv.index_to_key = [*range(numbered + gap), *names]
        dv.key_to_index = {tag: row for row, tag in enumerate(names, numbered + gap)}
        dv.resize_vectors(self._seed_for(0))
        dv.vectors[old] = vectors
        dv.vectors_lockf = locks if len(locks) == 1 else np.ones(len(dv), np.float32)
        if len(locks) > 1:
            dv.vectors_lockf[old] = locks
        zeros = np.zeros(len(old), np.int64)
        for name, values in ({"doc_count": zeros, "word_count": zeros} | expandos).items():
            dv.expandos[name] = np.zeros(len(dv), values.dtype)
            dv.expandos[name][old] = values
        rows = self._rows(tags)
        dv.expandos["doc_count"][rows] += found["tag_sentences"]
        dv.expandos["word_count"][rows] += found["tag_tokens"]

    def reset_from(self, other_model: Any) -> None:
        """Take a copy of another model's vocabulary and tags, and start the weights afresh."""
        tags, self.dv = other_model.dv, KeyedVectors(self.vector_size)
        super().reset_from(other_model)
        copy_keys(tags, self.dv).resize_vectors(self._seed_for(0))

    def save_word2vec_format(
        self,
        fname: FilePath,
        doctag_vec: bool = False,
        word_vec: bool = True,
        prefix: str = "*dt_",
        fvocab: FilePath | None = None,
        binary: bool = False,
    ) -> None:
        """As in gensim, but a key with white space, which would not load again, is refused."""
        for key in [*(self.wv.index_to_key if word_vec else ()), *(self.dv.index_to_key if doctag_vec else ())]:
            if " " in str(key) or "\n" in str(key):
                raise ValueError(f"word2vec's format cannot hold the key {key!r}, which has white space: use save")
        super().save_word2vec_format(fname, doctag_vec, word_vec, prefix, fvocab, binary)

    # Training.

    def _order(self, shared_out: bool) -> Order:
        # "pv" reads in gensim's order, and so gives gensim's results.
        return "shuffled" if self.objective == "dw" else super()._order(shared_out)

    def _trains_words(self) -> bool:
        return bool(self.dm or self.dbow_words or self.objective == "dw")

    def _uses_window(self) -> bool:
        return self._trains_words() or bool(self.av)

    def _check_trainable(self) -> None:
        super()._check_trainable()
        if not len(self.dv) and (self.objective == "dw" or not self._trains_words()):
            raise ValueError("the model has no document tags: call build_vocab on tagged documents")

    def _document_rate(self) -> float:
        """Skip-gram's DW updates a document once for each pair of a window; at the full rate it learns noise."""
        return 1 / (2 * self.window) if self.objective == "dw" and not self.dm else 1

    def _beyond_gensim(self) -> str | None:
        return "objective='dw'" if self.objective == "dw" else super()._beyond_gensim()

    def _terms(self, learn: bool) -> Terms:
        """All but the tags, which differ between training and inference."""
        terms, dw = word_terms(self, learn), self.objective == "dw"
        terms = replace(terms, tags_as_attribute=dw, words_predict=bool(self.dm) or (learn and self._trains_words()))
        if not (self._uses_window() if learn else self.dm or dw):
            terms = replace(terms, window=0)
        if self.dm and self.dm_concat:
            terms = replace(terms, hidden="concat", null_word=self.wv.key_to_index[NULL_WORD])
        return terms

    def _phase_terms(self) -> list[Terms]:
        dv, predicted = self.dv, self.objective == "dw" and self.dm
        noise = tables.count_noise(dv.expandos["word_count"], self.ns_exponent) if predicted else None
        locks = tables.locks_of(dv, "dv") * self._document_rate()
        tags = tables.table("dv.vectors", dv.vectors, (len(dv), self.vector_size), locks, noise)
        return [replace(self._terms(learn=True), tags=tags)]

    def _weights(self) -> dict[str, np.ndarray]:
        return super()._weights() | {"dv": self.dv.vectors}

    def train(  # type: ignore[override]
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        callbacks: Iterable[Any] = (),
        **kwargs: Any,
    ) -> tuple[int, int]:
        """Train on tagged documents, with gensim's arguments and `compute_loss`."""
        return super().train(
            corpus_iterable,
            corpus_file,
            total_examples,
            total_words,
            epochs,
            start_alpha,
            end_alpha,
            word_count,
            queue_factor,
            report_delay,
            callbacks=callbacks,
            **kwargs,
        )

    # Inference.

    def _noise_contexts(self) -> Table:
        """Contexts of random words, which stand in for those of other documents when CBOW's DW infers."""
        counts = self.wv.expandos["count"] * (self.wv.expandos["sample_int"] / 2**32 if self.sample else 1.0)
        shape = self.window + 1, NOISE_CONTEXTS
        draws = np.random.default_rng(self._seed_for(0)).choice(len(counts), shape, p=counts / counts.sum())
        contexts = sum(self.wv.vectors[words] for words in draws) / np.float32(len(draws) if self.cbow_mean else 1)
        return Table(np.asarray(contexts), None, Noise(np.ones(NOISE_CONTEXTS)))

    def infer_vectors(
        self,
        documents: Iterable[Any],
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
        *,
        seed: int | None = None,
    ) -> np.ndarray:
        """A vector for each list of tokens, computed on `workers` threads.

        Each row depends only on the model, its own tokens and the seed (by default the model's). A document with
        no known word gets zeros.
        """
        self._require_vocabulary()
        alpha, min_alpha = self.alpha if alpha is None else alpha, self.min_alpha if min_alpha is None else min_alpha
        epochs, seed = self.epochs if epochs is None else epochs, int((self.seed or 0) if seed is None else seed)
        at_least(0, alpha=alpha, min_alpha=min_alpha)
        at_least(1, Integral, epochs=epochs)
        terms, index = self._terms(learn=False), self._index()._replace(values={})
        if self.objective == "dw" and self.dm:
            terms = replace(terms, contexts=derived(self, "contexts", self.wv.vectors, self._noise_contexts))
        slots = self._schema().tag_count or 1  # the one vector fills every tag's place in a concatenation
        results = [np.zeros((0, self.vector_size), np.float32)]
        for part in map(index.encode, read_rows(documents, Schema())):
            n = part.sentences
            results.append(np.zeros((n, self.vector_size), np.float32))
            part = part._replace(
                tags=np.arange(n, dtype=np.int32).repeat(slots), tag_offsets=np.arange(n + 1, dtype=np.int64) * slots
            )
            goal = replace(terms, tags=Table(results[-1], tables.UNLOCKED * self._document_rate())).objective()
            each_sentence(goal, part, thread_count(self.workers), seed % 2**64, alpha, min_alpha, epochs)
        return np.concatenate(results)

    def infer_vector(
        self,
        doc_words: Iterable[Any],
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
        *,
        seed: int | None = None,
    ) -> np.ndarray:
        """`infer_vectors` for one list of tokens."""
        if isinstance(doc_words, str):
            raise TypeError("doc_words must be a list of tokens, not a single string")
        return self.infer_vectors([doc_words], alpha, min_alpha, epochs, seed=seed)[0]
