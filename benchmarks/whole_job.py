"""One unedited gensim program on Wikipedia, with gensim alone and under the patch. Ratios are medians of the turns."""

import gzip
import itertools
import json
import statistics
import tempfile
import time
import zlib
from contextlib import contextmanager
from pathlib import Path

import data
import gensim
import harness
import quality
from gensim.test.utils import datapath

WORKERS = 2


def lines_of(folder, articles):
    with gzip.open(Path(folder, "wikipedia.jsonl.gz"), "rt", encoding="utf-8") as file:
        texts = [json.loads(line)["text"] for line in itertools.islice(file, articles)]
    return [line for text in texts for line in text.splitlines() if line]


def job(folder, articles, patched, seed):
    """Each step's seconds, and what the program found."""
    if patched:
        import gensim_classvec

        gensim_classvec.patch_gensim()
    lines, seconds = lines_of(folder, articles), {}

    @contextmanager
    def step(name):
        began = time.perf_counter()
        yield
        seconds[name] = time.perf_counter() - began

    with tempfile.TemporaryDirectory() as scratch, harness.measured() as whole:
        path = str(Path(scratch, "vectors.txt"))
        with step("`simple_preprocess` on each line"):
            sentences = [gensim.utils.simple_preprocess(line) for line in lines]
        with step("`Phrases(sentences).freeze()`"):
            phrases = gensim.models.Phrases(sentences).freeze()
        with step("`Word2Vec(phrases[sentences])`"):
            model = gensim.models.Word2Vec(phrases[sentences], workers=WORKERS, seed=seed)
        with step("`save_word2vec_format`, as text"):
            model.wv.save_word2vec_format(path)
        with step("`load_word2vec_format`, as text"):
            vectors = gensim.models.KeyedVectors.load_word2vec_format(path)
        with step("`evaluate_word_analogies`"):
            analogies, _ = vectors.evaluate_word_analogies(datapath("questions-words.txt"))
    found = {
        "Peak MB": whole["megabytes"],
        "Tokens": sum(map(len, sentences)),
        "Phrases": len(phrases.phrasegrams),
        "Checksum of the phrases and their scores": zlib.crc32(repr(sorted(phrases.phrasegrams.items())).encode()),
        "Analogies": 100 * analogies,
        "WordSim-353": quality.similarity(vectors, quality.wordsim()),
    }
    return seconds | {"The whole job": whole["seconds"]}, found


def show_job(args):
    turns = []
    for seed in range(1, args.seeds + 1):
        turns.append([harness.apart(job, args.data, args.articles, patched, seed) for patched in (True, False)])
        harness.note(*turns[-1])
    rows = []
    for name in turns[0][0][0]:
        ours, theirs = ([turn[side][0][name] for turn in turns] for side in (0, 1))
        ratios = [old / new for new, old in zip(ours, theirs, strict=True)]
        rows.append(
            [name, *(f"{statistics.median(side):.2f}" for side in (ours, theirs)), harness.median_range(ratios, 1)]
        )
    harness.table(["Step", "Seconds", "gensim's", "Times gensim"], rows)
    rows = []
    for name in turns[0][0][1]:
        rows.append([name, *(round(statistics.median(turn[side][1][name] for turn in turns), 1) for side in (0, 1))])
    harness.table(["", "Under the patch", "gensim"], rows)


def show_growth(args):
    rows = []
    for articles in (args.most_articles // 10, args.most_articles):
        runs = [harness.apart(job, args.data, articles, True, seed) for seed in range(1, args.seeds + 1)]
        seconds, tokens = statistics.median(run[0]["The whole job"] for run in runs), runs[0][1]["Tokens"]
        rows.append([articles, tokens, f"{seconds:.1f}", f"{1e6 * seconds / tokens:.2f}"])
    harness.table(["Articles", "Tokens", "Seconds", "Seconds a million tokens"], rows)


def timed(function):
    began = time.perf_counter()
    result = function()
    return time.perf_counter() - began, result


def neighbours(folder, articles):
    """How many times as fast as a loop, and the share of words whose neighbours are the loop's."""
    from gensim_classvec import Word2Vec, nearest_words

    wv = Word2Vec(list(data.wikipedia_sentences(folder, articles)), workers=WORKERS).wv
    words = wv.index_to_key[:5000]
    loop, expected = timed(lambda: [wv.most_similar(word) for word in words])
    batch, found = timed(lambda: nearest_words(wv, words))
    same = [dict(near).keys() == dict(found[word]).keys() for word, near in zip(words, expected, strict=True)]
    return loop / batch, 100 * statistics.mean(same)


def inference(folder, tokens, dm):
    """A loop's time over a batch's on one worker, for the first so many tokens of each post."""
    from gensim_classvec import Doc2Vec, TaggedSentence

    posts = [data.words(post) for post in data.newsgroups(folder)[0][::4]]
    model = Doc2Vec([TaggedSentence(post, tags=[at]) for at, post in enumerate(posts)], dm=dm, workers=1)
    new = [post[:tokens] for post in posts]
    ratios = [
        timed(lambda: list(map(model.infer_vector, new)))[0] / timed(lambda: model.infer_vectors(new))[0]
        for _ in range(3)
    ]
    return harness.median_range(ratios)


def show_queries(args):
    ratios, same = zip(*(harness.apart(neighbours, args.data, args.articles) for _ in range(args.seeds)), strict=True)
    print(f"nearest_words is {harness.median_range(ratios, 1)} times as fast as a loop; {min(same):.2f}% agree\n")
    rows = [
        [tokens or "All", *(harness.apart(inference, args.data, tokens, dm) for dm in (0, 1))] for tokens in (15, None)
    ]
    harness.table(["Tokens a document", "PV-DBOW: a loop over a batch", "PV-DM"], rows)


PARTS = {"job": show_job, "growth": show_growth, "queries": show_queries}


def main():
    args = harness.arguments(__doc__, articles=1500, most_articles=6000, parts=list(PARTS))
    for part in args.parts:
        PARTS[part](args)


if __name__ == "__main__":
    main()
