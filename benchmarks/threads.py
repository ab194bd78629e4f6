"""What limits many cores, as far as any machine can show it: the calling thread's work, and rows that threads share."""

import tempfile
import time
from pathlib import Path

import data
import harness
import numpy as np

from gensim_classvec import Word2Vec
from gensim_classvec._train.cpu.common_rows import RowUses, chosen

RECENT = 1000  # tokens, within which a row that another thread wrote is still in that core's cache


def calling_share(**corpus):
    """In percent of the CPU time that CBOW's training takes, with two workers."""
    model = Word2Vec(workers=2)
    model.build_vocab(**corpus)
    own, whole = time.thread_time(), time.process_time()
    model.train(**corpus, total_examples=model.corpus_count, total_words=model.corpus_total_words, epochs=5)
    return model, 100 * (time.thread_time() - own) / (time.process_time() - whole)


def contended(model, threads):
    """In percent of the writes to words' rows, those that another thread has just made too: without copies, and with.

    It is worked out from the words' counts, as if each thread read its own random text.
    """
    shares = model.wv.expandos["count"] * (model.wv.expandos["sample_int"] / 2**32) / model.corpus_total_words
    common = chosen(RowUses(np.arange(len(shares)), shares), False, threads, 5 * model.corpus_total_words)
    writes = shares.copy()
    writes[common.rows] = 1 / common.periods
    return [100 * own @ -np.expm1(-(threads - 1) * RECENT * own) / shares.sum() for own in (shares, writes)]


def main():
    args = harness.arguments(__doc__, articles=0, threads=[2, 16, 64])
    with tempfile.TemporaryDirectory() as folder:
        path = data.write_lines(data.wikipedia_sentences(args.data, args.articles or None), Path(folder, "words.txt"))
        model, of_file = calling_share(corpus_file=path)
        of_lists = calling_share(corpus_iterable=data.read_lines(path))[1]
    harness.table(["The calling thread's share", "%"], [("A file", f"{of_file:.1f}"), ("Lists", f"{of_lists:.1f}")])
    rows = [[count, *(f"{share:.0f}" for share in contended(model, count))] for count in args.threads]
    harness.table(["Threads", "% of writes contended, with no copies", "With copies"], rows)


if __name__ == "__main__":
    main()
