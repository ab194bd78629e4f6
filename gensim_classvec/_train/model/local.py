"""The driver for the threads of this process."""

from collections.abc import Callable, Sized

from ..engine.corpus import Corpus, no_rows_error
from ..engine.threads import Epoch, RunEpoch, Totals
from .run import Run


def on_engine(run: Run, corpus: Corpus, want_loss: bool, callbacks: bool) -> RunEpoch:
    """Callbacks may edit the corpus between epochs."""

    def run_epoch(epoch: Epoch, tick: Callable[[float], None]) -> Totals:
        if callbacks:
            corpus.forget_if_edited()
        goals = run.goals(want_loss)
        if corpus.path is not None:
            epoch = run.from_file(epoch)
        totals = epoch.train(goals, corpus.parts(run.index), run.workers, tick)
        if not totals.sentences and corpus.path is None and not isinstance(corpus.rows, Sized):
            raise no_rows_error(corpus.rows)
        return totals

    return run_epoch
