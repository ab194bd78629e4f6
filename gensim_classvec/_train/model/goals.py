"""What a model trains: the hooks that a `Run` calls."""

import numpy as np

from ..engine.corpus import Corpus
from ..engine.threads import Order
from . import objective, settings
from .building import Building
from .objective import Terms


class Goals(Building):
    """As they stand here, the hooks give word2vec with attributes."""

    def _weights(self) -> dict[str, np.ndarray]:
        """Every array that training changes."""
        weights = {"wv": getattr(self.wv, self._word_rows), **{f"av[{n!r}]": av.vectors for n, av in self.av.items()}}
        return weights | {name: getattr(self, name) for name in self._layers()}

    def _uses_window(self) -> bool:
        return True

    def _check_trainable(self) -> None:
        self._require_vocabulary()
        settings.check_model(self)
        if self.hs and not self.negative and len(self.wv) < 2:
            raise ValueError("hs=1 needs at least two words in the vocabulary, and there is one")
        if absent := [name for name in self.attributes or () if name not in self.av]:
            raise ValueError(f"the attributes {absent} have no values: build_vocab saw none beside a known word")

    def _admit(self, corpus: Corpus) -> None:
        """Make room for what a corpus holds that `build_vocab` may not have seen."""

    def _order(self, shared_out: bool) -> Order:
        """How jobs are taken. A corpus that workers share out, as gensim's do a file, has no order to keep."""
        return "interleaved" if shared_out else "forward"

    def _phases(self) -> list[str]:
        """Each has `epochs` epochs."""
        return ["general"]

    def _begin_phase(self, phase: str) -> None:
        self.phase = phase

    def _phase_terms(self) -> list[Terms]:
        """The objectives that an epoch of the current phase trains."""
        return [objective.word_terms(self, learn=True)]

    def _end_epoch(self) -> None:
        """Bring up to date whatever follows the weights."""

    def _clear_post_train(self) -> None:
        super()._clear_post_train()
        self._forget_derived()

    def _forget_derived(self) -> None:
        objective.forget_derived(self)
        for av in self.av.values():
            av.norms = None
