"""`FastText`: gensim's model with subwords, on our engine."""

from collections.abc import Callable, Iterable
from numbers import Integral

from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.fasttext import FastTextKeyedVectors

from ..._fast import ngrams
from ..._support.checks import at_least
from ..._support.files import FilePath
from ..._support.values import Sentence, Word
from ..._support.vectors import VectorSource
from ..model import stock
from ..model.build import TrimRule
from ..model.model import Model, OwnSettings
from ..model.parts.attributes import Attributes
from ..model.parts.part import Part
from ..model.parts.subwords import Subwords
from ..model.parts.words import output_layers
from ..model.settings import checked_size, refuse_unknown


class FastText(Model, stock.FastText):
    """A drop-in for `gensim.models.FastText`. It also takes `compute_loss` and our `Word2Vec`'s keyword-only arguments.

    A word found in `pretrained` starts with that vector. `freeze_words` freezes its n-grams too.
    """

    __module__ = "gensim_classvec.fasttext"  # where users and pickles find it
    _stock = stock.FastText
    wv: FastTextKeyedVectors

    def __init__(
        self,
        sentences: Iterable[Sentence] | None = None,
        corpus_file: FilePath | None = None,
        sg: int = 0,
        hs: int = 0,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        word_ngrams: int = 1,
        sample: float = 1e-3,
        seed: int = 1,
        workers: int = 3,
        min_alpha: float = 0.0001,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Word], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        min_n: int = 3,
        max_n: int = 6,
        sorted_vocab: int = 1,
        bucket: int = 2_000_000,
        trim_rule: TrimRule = None,
        batch_words: int = 10000,
        callbacks: Iterable[CallbackAny2Vec] = (),
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
        compute_loss: bool = False,
        attributes: Iterable[str] | None = None,
        pretrained: VectorSource | None = None,
        freeze_words: bool = False,
        shared_negatives: bool = True,
        cache_corpus: bool | None = None,
        progress: bool | None = None,
        cache_dir: FilePath | None = None,
        device: str | None = None,
        **unknown: object,
    ) -> None:
        refuse_unknown(unknown)
        at_least(0, Integral, min_n=min_n, max_n=max_n, bucket=bucket)
        self._configure(
            OwnSettings(
                attributes, pretrained, freeze_words, shared_negatives, cache_corpus, progress, cache_dir, device
            )
        )
        super().__init__(
            sg=sg,
            hs=hs,
            vector_size=checked_size(vector_size),
            alpha=alpha,
            window=window,
            min_count=min_count,
            max_vocab_size=max_vocab_size,
            word_ngrams=word_ngrams,
            sample=sample,
            seed=seed,
            workers=workers,
            min_alpha=min_alpha,
            negative=negative,
            ns_exponent=ns_exponent,
            cbow_mean=cbow_mean,
            hashfxn=hashfxn,
            epochs=epochs,
            null_word=null_word,
            min_n=min_n,
            max_n=max_n,
            sorted_vocab=sorted_vocab,
            bucket=bucket,
            batch_words=batch_words,
            max_final_vocab=max_final_vocab,
            shrink_windows=shrink_windows,
        )
        self.compute_loss = bool(compute_loss)
        self._start(sentences, corpus_file, trim_rule, callbacks)

    def _part_types(self) -> list[type[Part]]:
        return [Subwords, Attributes]

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """gensim's estimate in bytes, with our own tables."""
        wv, row = self.wv, 4 * self.vector_size
        report = {**(report or {}), **self._parts().memory(), "vocab": len(wv) * (700 if self.hs else 500)}
        report |= dict.fromkeys(("syn0_vocab", *output_layers(self)), len(wv) * row)
        if wv.bucket:
            hashes = len(ngrams.buckets(wv.index_to_key, wv.min_n, wv.max_n, wv.bucket)[1])
            report |= {"syn0_ngrams": wv.bucket * row, "buckets_word": 64 + 100 * len(wv) + 4 * hashes}
        return report | {"total": sum(report.values())}
