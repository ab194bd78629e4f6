"""`Word2Vec`: gensim's model on our engine, with attributes (Niu et al.'s TW, LW and TLW)."""

from collections.abc import Callable, Iterable

from gensim.models.callbacks import CallbackAny2Vec

from ..._support.files import FilePath
from ..._support.values import Sentence, Word
from ..._support.vectors import VectorSource
from ..model.build import TrimRule
from ..model.model import Model, OwnSettings
from ..model.settings import checked_size, refuse_unknown


class Word2Vec(Model):
    """A drop-in for `gensim.models.Word2Vec`, with its arguments, order and defaults. Ours are keyword-only.

    Args:
        attributes: The names of the attributes to learn. None: all that the sentences carry. "label" is learned
            only if named.
        pretrained: KeyedVectors or a path. The words in common start from it.
        freeze_words: Freeze the words found in `pretrained`.
        shared_negatives: False draws fresh negatives for every pair, as gensim does.
        cache_corpus: True encodes the corpus once; False reads it every epoch; None encodes once whatever is known
            not to change: lists, arrays, files, gensim's file readers and our annotators. It is encoded
            again if a callback changes it.
        progress: Show a bar. None: on a terminal or in a notebook.
        cache_dir: The folder for a large encoded corpus; by default the system's temporary folder.
        device: Where it trains: "cpu", "cuda", or one of several GPUs, such as "cuda:1". None is the CPU, unless
            `patch_gensim` was given a device.

    Attributes:
        wv: The word vectors.
        av: For each attribute, KeyedVectors whose keys are its values.
        loss_history: With `compute_loss=True`, each epoch's mean loss a prediction.
    """

    __module__ = "gensim_classvec.word2vec"  # where users and pickles find it

    def __init__(
        self,
        sentences: Iterable[Sentence] | None = None,
        corpus_file: FilePath | None = None,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-3,
        seed: int = 1,
        workers: int = 3,
        min_alpha: float = 0.0001,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Word], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        trim_rule: TrimRule = None,
        sorted_vocab: int = 1,
        batch_words: int = 10000,
        compute_loss: bool = False,
        callbacks: Iterable[CallbackAny2Vec] = (),
        comment: str | None = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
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
        self._configure(
            OwnSettings(
                attributes, pretrained, freeze_words, shared_negatives, cache_corpus, progress, cache_dir, device
            )
        )
        super().__init__(
            vector_size=checked_size(vector_size),
            alpha=alpha,
            window=window,
            min_count=min_count,
            max_vocab_size=max_vocab_size,
            sample=sample,
            seed=seed,
            workers=workers,
            min_alpha=min_alpha,
            sg=sg,
            hs=hs,
            negative=negative,
            ns_exponent=ns_exponent,
            cbow_mean=cbow_mean,
            hashfxn=hashfxn,
            epochs=epochs,
            null_word=null_word,
            sorted_vocab=sorted_vocab,
            batch_words=batch_words,
            compute_loss=compute_loss,
            comment=comment,
            max_final_vocab=max_final_vocab,
            shrink_windows=shrink_windows,
        )
        self._start(sentences, corpus_file, trim_rule, callbacks)
