"""Every way of passing a corpus gives the same model."""

import errno
import gc
import gzip
import io
import tempfile
import weakref
from collections import Counter
from collections.abc import Sequence

import gensim
import numpy as np
import pandas as pd
import pytest
from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.word2vec import LineSentence
from hypothesis import given
from hypothesis import strategies as st

from gensim_classvec import ClassWord2Vec, TaggedSentence, Word2Vec
from gensim_classvec._support import spool
from gensim_classvec._train.cpu.backend import interleaved
from gensim_classvec._train.engine import blocks, chunks
from gensim_classvec._train.engine.chunks import Schema, read_rows
from gensim_classvec._train.engine.corpus import Corpus

SMALL = {"vector_size": 8, "workers": 1, "epochs": 2}


class Stream:
    def __init__(self, make):
        self.make, self.passes = make, 0

    def __iter__(self):
        self.passes += 1
        return iter(self.make())


@pytest.mark.parametrize(
    "wrap",
    [
        tuple,
        pd.Series,
        np.array,
        lambda rows: list(map(tuple, rows)),
        lambda rows: list(map(pd.Series, rows)),
        lambda rows: Stream(lambda: map(np.array, rows)),
        lambda rows: Stream(lambda: map(iter, rows)),
        lambda rows: list(map(TaggedSentence, rows)),
    ],
)
def test_containers(sentences, wrap):
    model, plain = Word2Vec(wrap(sentences), **SMALL), Word2Vec(sentences, **SMALL)
    assert model.wv.index_to_key == plain.wv.index_to_key
    np.testing.assert_array_equal(model.wv.vectors, plain.wv.vectors)


@pytest.mark.parametrize(
    "token", [str.encode, lambda word: (word, 1), lambda word: -int.from_bytes(word.encode(), "big")]
)
def test_any_hashable_token(sentences, token):
    model, plain = Word2Vec([list(map(token, row)) for row in sentences], **SMALL), Word2Vec(sentences, **SMALL)
    assert model.wv.index_to_key == list(map(token, plain.wv.index_to_key))
    np.testing.assert_array_equal(model.wv.vectors, plain.wv.vectors)


@pytest.mark.parametrize(
    "name, start, end", [("a.txt", "", "\n"), ("a.txt", "\ufeff", " \r\n\r\n"), ("a.txt.gz", "", "\n")]
)
@pytest.mark.parametrize("block", [blocks.BLOCK_BYTES, 100])
def test_files(sentences, tmp_path, monkeypatch, name, start, end, block):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", block)
    data = (start + end.join(map(" ".join, sentences))).encode()
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    np.testing.assert_array_equal(
        Word2Vec(corpus_file=tmp_path / name, **SMALL).wv.vectors, Word2Vec(sentences, **SMALL).wv.vectors
    )


def test_a_file_that_is_not_utf8(tmp_path):
    (tmp_path / "a.txt").write_bytes("café crème".encode("latin-1"))
    with pytest.raises(ValueError, match="not UTF-8"):
        Word2Vec(corpus_file=tmp_path / "a.txt")


@pytest.mark.parametrize("corpus, message", [("a.txt", "corpus_file"), (pd.DataFrame({"text": [["a"]]}), "column")])
def test_things_that_are_no_corpus(corpus, message):
    with pytest.raises(TypeError, match=message):
        Word2Vec(corpus)


@pytest.mark.parametrize("cache, passes", [(None, 3), (False, 3), (True, 1)])
def test_a_stream_is_read_each_epoch_unless_cached(sentences, cache, passes):
    stream = Stream(lambda: sentences)
    Word2Vec(stream, cache_corpus=cache, **SMALL)
    assert stream.passes == passes


@pytest.mark.parametrize("cache", [None, False])
def test_a_line_sentence_read_by_all_workers_gives_what_iterating_over_it_gives(sentences, cache, tmp_path):
    (tmp_path / "lines").write_text("\n \n".join(" ".join(words * (at % 4)) for at, words in enumerate(sentences)))
    lines = LineSentence(str(tmp_path / "lines"), max_sentence_length=7)
    ours, listed = (Word2Vec(rows, cache_corpus=cache, **SMALL) for rows in (lines, list(lines)))
    assert ours.corpus_count == listed.corpus_count > len(sentences)
    np.testing.assert_array_equal(ours.wv.vectors, listed.wv.vectors)


def test_small_chunks_and_a_spilled_corpus_change_nothing(sentences, tmp_path, monkeypatch):
    plain = Word2Vec(sentences, **SMALL).wv.vectors
    monkeypatch.setattr(chunks, "CHUNK_TOKENS", 300)
    monkeypatch.setattr(spool, "IN_MEMORY_BYTES", 100)
    np.testing.assert_array_equal(Word2Vec(sentences, cache_dir=tmp_path, **SMALL).wv.vectors, plain)
    np.testing.assert_allclose(Word2Vec(sentences, cache_corpus=False, **SMALL).wv.vectors, plain, atol=1e-6)
    with pytest.raises(TypeError, match="row 400"):
        Word2Vec([*sentences, None], cache_dir=tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_full_disk_is_named(sentences, tmp_path, monkeypatch):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    files = []
    monkeypatch.setattr(spool, "IN_MEMORY_BYTES", 100)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **options: files.append(Full()) or files[-1])
    with pytest.raises(OSError, match=f"{tmp_path.name}.*No space left.*cache_dir"):
        Word2Vec(sentences, cache_dir=tmp_path)
    assert files and all(file.closed for file in files)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"min_count": 1, "sample": 0},
        {"max_final_vocab": 100},
        {"max_vocab_size": 900},
        {"ns_exponent": -0.5},
        {"sample": 20},
        {"sorted_vocab": 0},
        {"null_word": 1},
        {
            "trim_rule": lambda word, count, lowest: (
                gensim.utils.RULE_DISCARD if len(word) < 4 else gensim.utils.RULE_DEFAULT
            )
        },
    ],
)
def test_the_vocabulary_is_gensims(options):
    from gensim.test.utils import datapath

    corpus = list(LineSentence(datapath("lee_background.cor")))[:100]
    ours, stock = Word2Vec(**options), gensim.models.Word2Vec(**options)
    for model in (ours, stock):
        model.build_vocab(corpus, trim_rule=options.get("trim_rule"))
    assert ours.wv.index_to_key == stock.wv.index_to_key
    np.testing.assert_array_equal(ours.wv.expandos["count"], stock.wv.expandos["count"])
    np.testing.assert_allclose(ours.wv.expandos["sample_int"], stock.wv.expandos["sample_int"], atol=1)
    np.testing.assert_allclose(ours.cum_table, stock.cum_table, atol=1)
    np.testing.assert_array_equal(ours.wv.vectors, stock.wv.vectors)


@given(
    st.lists(st.lists(st.tuples(st.sampled_from("abcde"), st.none() | st.integers(-1, 2)), max_size=6), max_size=9),
    st.integers(2, 30),
)
def test_chunks_decode_to_the_rows(rows, chunk_tokens):
    tagged = [
        TaggedSentence([w for w, _ in row], attributes={"n": [n for _, n in row]} if len(row) % 2 else {})
        for row in rows
    ]
    decoded = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunks, "CHUNK_TOKENS", chunk_tokens)
        for chunk in read_rows(tagged, Schema(attributes=None)):
            keys, ids = chunk.values.get("n", ([], [-1] * len(chunk.words.ids)))
            tokens = [(chunk.words.keys[w], [*keys, None][n]) for w, n in zip(chunk.words.ids, ids, strict=True)]
            decoded += [tokens[lo:hi] for lo, hi in zip(chunk.offsets, chunk.offsets[1:], strict=False)]
        model = Word2Vec(min_count=1, vector_size=1)
        model.build_vocab(tagged)
    assert decoded == [[(w, n if len(row) % 2 else None) for w, n in row] for row in rows]
    assert {w: model.wv.get_vecattr(w, "count") for w in model.wv.index_to_key} == Counter(
        w for r in rows for w, _ in r
    )


@pytest.mark.parametrize("count", [0, 1, 15, 16, 17, 1000])
def test_interleaving_takes_each_job_once(count):
    assert sorted(interleaved(count, 2**62)) == list(range(count))


@pytest.mark.parametrize("workers, as_file, mixed", [(2, True, True), (1, True, False), (2, False, False)])
def test_only_a_file_with_several_workers_is_interleaved(tmp_path, workers, as_file, mixed):
    """The rate falls to zero over one epoch, so in order the last lines' words learn far less than the first's."""
    lines = [[f"{at // 200}-{word}" for word in range(20)] for at in range(3200)]
    (tmp_path / "a.txt").write_text("\n".join(map(" ".join, lines)))
    model = Word2Vec(workers=workers, sample=0, sg=1, vector_size=8, alpha=1e-4, min_alpha=0, batch_words=100)
    model.build_vocab(lines)
    corpus = {"corpus_file": tmp_path / "a.txt"} if as_file else {"corpus_iterable": lines}
    model.syn1neg[:], before = 0.1, model.wv.vectors.copy()
    assert model.train(**corpus, total_examples=3200, epochs=1) == (64_000, 64_000)
    moved = np.linalg.norm(model.wv.vectors - before, axis=1)
    first, last = (moved[model.wv.get_index(f"{topic}-10")] for topic in (0, 15))
    assert (last > first / 2) == mixed


class Baskets(list):
    passes = 0

    def __iter__(self):
        Baskets.passes += 1
        return super().__iter__()


class Walks(Sequence):
    def __len__(self):
        return 1

    def __getitem__(self, at):
        walk = [list("abcde")][at]
        Baskets.passes += 1
        return walk


@pytest.mark.parametrize(
    "rows", [Baskets([list("abcde")]), Walks(), [Baskets("abcde")], [TaggedSentence(Baskets("abcde"))]]
)
def test_what_may_give_new_sentences_is_read_each_epoch(rows):
    Baskets.passes = 0
    Word2Vec(rows, min_count=1, sample=0, **SMALL)
    assert Baskets.passes == 3


@pytest.mark.parametrize("as_file", [False, True])
def test_a_callback_may_edit_the_corpus(sentences, tmp_path, as_file):
    class Cut(CallbackAny2Vec):
        def on_epoch_end(self, model):
            del sentences[100:]
            (tmp_path / "a.txt").write_text("\n".join(map(" ".join, sentences)))

    (tmp_path / "a.txt").write_text("\n".join(map(" ".join, sentences)))
    model, corpus = (
        Word2Vec(**SMALL),
        {"corpus_file": tmp_path / "a.txt"} if as_file else {"corpus_iterable": sentences},
    )
    model.build_vocab(sentences)
    assert model.train(**corpus, total_examples=400, epochs=2, callbacks=[Cut()])[1] == 4000 + 1000


@pytest.mark.parametrize("workers", [1, 7])
@pytest.mark.parametrize("source", ["file", "list", "list that turns odd"])
def test_all_the_workers_count_as_gensim_does(tmp_path, monkeypatch, workers, source):
    """The order of words with one count is that in which they were first seen, whichever thread saw them."""
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 500)
    monkeypatch.setattr(chunks, "CHUNK_TOKENS", 100)
    rng = np.random.default_rng(0)
    rows = [[f"{'long' * (n % 5)}{n}" for n in rng.zipf(1.2, rng.integers(1, 30)).tolist()] for _ in range(500)]
    (tmp_path / "a.txt").write_text("\n".join(map(" ".join, rows)))
    if source == "list that turns odd":
        rows[300] = (*rows[300], 7)
    ours, stock = Word2Vec(workers=workers, min_count=1), gensim.models.Word2Vec(min_count=1)
    ours.build_vocab(**{"corpus_file": tmp_path / "a.txt"} if source == "file" else {"corpus_iterable": rows})
    stock.build_vocab(rows)
    assert ours.wv.index_to_key == stock.wv.index_to_key and ours.corpus_count == 500
    np.testing.assert_array_equal(ours.wv.expandos["count"], stock.wv.expandos["count"])


class Idle(CallbackAny2Vec):
    def on_epoch_end(self, model):
        pass


def with_phrases(rows):
    return gensim.models.Phrases(rows, threshold=0.01)[rows]


@pytest.mark.parametrize(
    "wrap, edit",
    [
        (list, lambda rows: rows[7].__setitem__(3, "oven" if rows[7][3] != "oven" else "salt")),
        (list, lambda rows: rows.reverse()),
        (list, lambda rows: rows[0].append(rows[1].pop(0))),
        (lambda rows: [TaggedSentence(row, "a") for row in rows], lambda rows: rows[0].labels.append("b")),
        (with_phrases, lambda corpus: setattr(corpus.obj, "threshold", 1e9)),
        (with_phrases, lambda corpus: corpus.obj.vocab.__setitem__("water", 10**6)),
    ],
)
def test_a_corpus_is_encoded_again_only_if_a_callback_has_changed_it(sentences, wrap, edit, monkeypatch):
    readings, read = [], Corpus._chunks
    monkeypatch.setattr(Corpus, "_chunks", lambda *arguments: readings.append(1) or read(*arguments))
    corpus = wrap(sentences)
    Word2Vec(corpus, callbacks=[Idle()], **SMALL | {"epochs": 3})
    assert len(readings) == 1

    class Edit(Idle):
        def on_epoch_end(self, model):
            if len(readings) == 2:
                edit(corpus)

    Word2Vec(corpus, callbacks=[Edit()], **SMALL | {"epochs": 3})
    assert len(readings) == 3


def test_an_empty_file_is_an_update_of_nothing(sentences, tmp_path):
    (tmp_path / "today").write_text("")
    with pytest.warns(UserWarning, match="nothing was trained"):
        assert Word2Vec(sentences, **SMALL).train(LineSentence(tmp_path / "today"), total_examples=0, epochs=1) == (
            0,
            0,
        )


@pytest.mark.parametrize("kind", [Word2Vec, ClassWord2Vec])
def test_a_model_and_its_corpus_are_freed_without_the_collector(kind, labelled):
    gc.disable()
    try:
        model = weakref.ref(kind(labelled, **SMALL))
        assert model() is None
    finally:
        gc.enable()
