"""The driver for the threads of this process."""

from collections.abc import Callable, Sized

from ..engine.corpus import Corpus, no_rows_error
from ..engine.threads import Epoch, RunEpoch, Totals
from .run import Run

# When gensim's workers share a file, each lowers the rate by its own share of the words only, so short runs learn more.
# This gives the mean rate of gensim's eight workers at any count, and still ends each epoch where it should.
SHARED_FILE_BEND = 15


def on_engine(run: Run, corpus: Corpus, want_loss: bool, callbacks: bool, shared_out: bool) -> RunEpoch:
    """Callbacks may edit the corpus between epochs."""

    def run_epoch(epoch: Epoch, tick: Callable[[float], None]) -> Totals:
        if callbacks:
            corpus.forget_if_edited()
        goals, bend = run.goals(want_loss), SHARED_FILE_BEND if shared_out else 1
        totals = epoch.train(goals, corpus.parts(run.index), run.workers, tick, bend)
        if not totals.sentences and corpus.path is None and not isinstance(corpus.rows, Sized):
            raise no_rows_error(corpus.rows)
        return totals

    return run_epoch
