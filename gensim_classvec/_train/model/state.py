"""What the trainer may read and write of a model. The names are gensim's, since its code and files expect them."""

from collections.abc import Hashable
from typing import Protocol

import numpy as np
from gensim.models import KeyedVectors

from ..engine.counting import VocabularyCounts


class ModelState(Protocol):
    # Settings.
    vector_size: int
    layer1_size: int
    window: int
    shrink_windows: bool
    sg: int
    cbow_mean: int
    hs: int
    negative: int
    ns_exponent: float
    shared_negatives: bool
    sample: float
    min_count: int
    max_final_vocab: int | None
    sorted_vocab: int
    null_word: int
    attributes: tuple[str, ...] | None
    freeze_words: bool
    alpha: float
    min_alpha: float
    epochs: int
    batch_words: int
    seed: int
    workers: int
    device: str
    compute_loss: bool
    progress: bool | None
    cache_dir: str | None

    # The vocabulary.
    raw_vocab: dict[Hashable, int]
    effective_min_count: int
    corpus_count: int
    corpus_total_words: int
    cum_table: np.ndarray
    _highest_count: int
    _scanned: VocabularyCounts | None  # as long as its raw_vocab is kept
    _found: VocabularyCounts | None  # between prepare_vocab and prepare_weights

    # The weights. The output layers, `syn1` and `syn1neg`, are there only if `hs` and `negative` ask for them.
    wv: KeyedVectors
    av: dict[str, KeyedVectors]
    _usual: dict[str, np.ndarray]  # see `Attributes`
    _pretrained: KeyedVectors | None
    _had_pretrained: bool

    # The course of training.
    random: np.random.RandomState
    phase: str | None
    stop_training: bool
    stop_phase: bool
    loss_history: list[float]
    running_training_loss: float
    min_alpha_yet_reached: float
    total_train_time: float
    train_count: int

    # gensim's own loop calls these, so a user's subclass may have overridden them.

    def add_lifecycle_event(self, event_name: str, **event: object) -> None: ...
    def add_null_word(self) -> None: ...
    def create_binary_tree(self) -> None: ...
    def make_cum_table(self) -> None: ...
    def init_weights(self) -> None: ...
    def _clear_post_train(self) -> None: ...
    def _log_epoch_end(self, *figures: object) -> None: ...
    def _log_train_end(self, *figures: object) -> None: ...
    def _check_training_sanity(self, **totals: int | None) -> None: ...


class DocumentState(ModelState, Protocol):
    dv: KeyedVectors
    objective: str
    dm: bool
    dm_concat: int
    dm_tag_count: int
    dbow_words: int
