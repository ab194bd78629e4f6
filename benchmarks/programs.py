"""Calls as gensim's users write them, with gensim alone and under the patch, on two workers.

Each side runs in a process of its own. A call's result must be the same on both, unless it is a trained model's score.
"""

import statistics
import tempfile
import time
import zlib
from pathlib import Path

import data
import gensim
import harness
import numpy as np
import quality
from gensim.models.callbacks import CallbackAny2Vec

import gensim_classvec


class Idle(CallbackAny2Vec):
    def on_epoch_end(self, model):
        pass


def digest(arrays):
    return zlib.crc32(b"".join(np.asarray(array).tobytes() for array in arrays))


def analogies(model):
    return f"{quality.analogies(model.wv, quality.google()):.1f}"


# Each takes the sentences and the folder of saved models. It returns the call to time, and what to make of its result.


def phrases_and_callback(rows, folder):
    phrases = gensim.models.Phrases(rows)
    return lambda: gensim.models.Word2Vec(phrases[rows], workers=2, callbacks=[Idle()]), analogies


def from_list(rows, folder):
    return lambda: gensim.models.Word2Vec(rows, workers=2), analogies


def with_callback(rows, folder):
    return lambda: gensim.models.Word2Vec(rows, workers=2, callbacks=[Idle()]), analogies


def small_updates(rows, folder):
    model = gensim.models.Word2Vec(sg=1, min_count=1, workers=2)
    model.build_vocab_from_freq({str(item): 1 + 10**6 // (item + 1) for item in range(300_000)})
    baskets = np.random.default_rng(0).integers(300_000, size=(200, 20, 6)).astype(str).tolist()
    return lambda: [model.train(some, total_examples=20, epochs=5) for some in baskets], len


def load_fasttext(rows, folder):
    return lambda: gensim.models.FastText.load(f"{folder}/fasttext").wv.vectors, digest


def load_fasttext_vectors(rows, folder):
    return lambda: gensim.models.KeyedVectors.load(f"{folder}/vectors").vectors, digest


def load_facebook(rows, folder):
    return lambda: gensim.models.fasttext.load_facebook_vectors(f"{folder}/facebook.bin").vectors, digest


def mean_vectors(rows, folder):
    wv = gensim.models.KeyedVectors.load(f"{folder}/words")
    return lambda: [wv.get_mean_vector(row) for row in rows], digest


def recommender(rows, folder):
    """The items nearest to each item, and to the mean of each basket."""
    wv = gensim.models.KeyedVectors.load(f"{folder}/words")
    baskets = [known for row in rows[:2000] if (known := [word for word in row[:10] if word in wv])]
    asked = [*wv.index_to_key[:2000], *baskets]
    return lambda: [[wv.get_index(item) for item, _ in wv.most_similar(items)] for items in asked], digest


def similarities(rows, folder):
    """As a search for duplicate questions compares pairs of texts."""
    wv = gensim.models.KeyedVectors.load(f"{folder}/words")
    texts = [known for row in rows[:20_000] if (known := [word for word in row if word in wv])]
    return lambda: [wv.n_similarity(a, b) for a, b in zip(texts, texts[1:], strict=False)], digest


def self_ranks(rows, folder):
    """gensim's tutorial checks a Doc2Vec model by ranking all its documents for each one's inferred vector."""
    documents = [gensim.models.doc2vec.TaggedDocument(row, [at]) for at, row in enumerate(rows) if len(row) > 50][:1000]
    documents = [document._replace(tags=[at]) for at, document in enumerate(documents)]

    def program():
        model = gensim.models.Doc2Vec(documents, vector_size=50, min_count=2, epochs=40, workers=2)
        ranked = (model.dv.most_similar([model.infer_vector(each.words)], topn=len(model.dv)) for each in documents)
        return [ranks[0][0] == at for at, ranks in enumerate(ranked)]

    return program, lambda first: f"{np.mean(first):.2f}"


CALLS = {
    "`Word2Vec(phrases[rows])`, not frozen, with a callback": phrases_and_callback,
    "`Word2Vec(rows)`": from_list,
    "The same, with a callback": with_callback,
    "`train` on 20 rows, in a model of 300,000 words": small_updates,
    "`FastText.load`": load_fasttext,
    "Loading its vectors": load_fasttext_vectors,
    "`load_facebook_vectors`": load_facebook,
    "`get_mean_vector` for each row": mean_vectors,
    "`most_similar` in a loop": recommender,
    "`n_similarity` in a loop": similarities,
    "Doc2Vec's tutorial": self_ranks,
}


def save_models(folder):
    path = f"{folder}/text"
    gensim_classvec.Word2Vec(corpus_file=path, workers=2, epochs=1).wv.save(f"{folder}/words")
    model = gensim_classvec.FastText(corpus_file=path, workers=2, epochs=1, min_count=2).to_gensim()
    model.save(f"{folder}/fasttext")
    model.wv.save(f"{folder}/vectors")
    gensim.models.fasttext.save_facebook_model(model, f"{folder}/facebook.bin")


def timed(call, folder, patched):
    if patched:
        gensim_classvec.patch_gensim()
    run, judge = call(data.read_lines(f"{folder}/text"), folder)
    if call.__name__.startswith("load"):
        run()  # so that both sides find the file in memory
    began = time.perf_counter()
    result = run()
    return time.perf_counter() - began, judge(result)


def main():
    args, rows = harness.arguments(__doc__, articles=1500, calls=[call.__name__ for call in CALLS.values()]), []
    with tempfile.TemporaryDirectory() as folder:
        data.write_lines(data.wikipedia_sentences(args.data, args.articles), Path(folder, "text"))
        harness.apart(save_models, folder)
        for name, call in ((name, call) for name, call in CALLS.items() if call.__name__ in args.calls):
            turns = [[harness.apart(timed, call, folder, side) for side in (True, False)] for _ in range(args.seeds)]
            ours, theirs = (statistics.median(seconds for seconds, _ in side) for side in zip(*turns, strict=True))
            (_, our_result), (_, their_result) = turns[0]
            results = "The same" if our_result == their_result else f"{our_result} / {their_result}"
            rows.append([name, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}", results])
            harness.note(*rows[-1])
    harness.table(["Call", "Our seconds", "gensim's seconds", "Times gensim", "Results"], rows)


if __name__ == "__main__":
    main()
