"""`Doc2Vec`: gensim's paragraph vectors on our engine, and Niu et al.'s DW."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.callbacks import CallbackAny2Vec

from ..._support.checks import one_of
from ..._support.files import FilePath
from ..._support.values import Sentence
from ..._support.vectors import VectorSource
from ...sentences import words_of
from ..model import inference, stock
from ..model.build import TrimRule
from ..model.model import Model, OwnSettings
from ..model.parts.documents import Documents
from ..model.parts.part import Part
from ..model.settings import checked_size, refuse_renamed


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
        documents: Iterable[Sentence] | None = None,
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
        callbacks: Iterable[CallbackAny2Vec] = (),
        window: int = 5,
        epochs: int = 10,
        shrink_windows: bool = True,
        *,
        objective: str = "pv",
        attributes: Iterable[str] | None = None,
        pretrained: VectorSource | None = None,
        freeze_words: bool = False,
        shared_negatives: bool = True,
        cache_corpus: bool | None = None,
        progress: bool | None = None,
        cache_dir: FilePath | None = None,
        device: str | None = None,
        **kwargs: Any,
    ) -> None:
        refuse_renamed(kwargs)
        one_of(("pv", "dw"), objective=objective)
        if objective == "dw" and dm_concat:
            raise ValueError("dm_concat=1 belongs to objective='pv'")
        if dm_mean is not None:
            kwargs["cbow_mean"] = dm_mean
        self.objective = objective
        self._configure(
            OwnSettings(
                attributes, pretrained, freeze_words, shared_negatives, cache_corpus, progress, cache_dir, device
            )
        )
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

    def _part_types(self) -> list[type[Part]]:
        return [*super()._part_types(), Documents]

    def scan_vocab(  # type: ignore[override]
        self,
        corpus_iterable: Iterable[Sentence] | None = None,
        corpus_file: FilePath | None = None,
        progress_per: int = 100000,
        trim_rule: TrimRule = None,
    ) -> tuple[int, int]:
        return super().scan_vocab(corpus_iterable, corpus_file, progress_per, trim_rule=trim_rule)

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """gensim's estimate in bytes, with our own tables, and with the tags that were scanned and have no row yet."""
        report = super().estimate_memory(vocab_size, report)
        counted = self._found or self._scanned
        rows = Documents(self).rows_for(counted["tags"]) if counted else 0
        for name, row_size in (("doctag_syn0", 4 * self.vector_size), ("doctag_lookup", 200)):
            report[name] += rows * row_size
            report["total"] += rows * row_size
        return report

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

    def train(  # type: ignore[override]
        self,
        corpus_iterable: Iterable[Sentence] | None = None,
        corpus_file: FilePath | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        callbacks: Iterable[CallbackAny2Vec] = (),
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

    def infer_vectors(
        self,
        documents: Iterable[Sentence],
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
        return inference.document_vectors(self, documents, inference.Schedule.of(self, alpha, min_alpha, epochs, seed))

    def infer_vector(
        self,
        doc_words: Sentence,
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
        *,
        seed: int | None = None,
    ) -> np.ndarray:
        """`infer_vectors` for one list of tokens."""
        if isinstance(doc_words, str):
            raise TypeError("doc_words must be a list of tokens, not a single string")
        schedule = inference.Schedule.of(self, alpha, min_alpha, epochs, seed)
        return inference.document_vector(self, words_of(doc_words, 0), schedule)
