"""The kernel's building blocks, and its bounds. `make sanitize` runs these under AddressSanitizer and UBSan."""

import heapq
from array import array

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_classvec import Word2Vec, instruction_set, instruction_sets
from gensim_classvec._support.keys import number
from gensim_classvec._train.cpu.common_rows import RowUses, chosen
from gensim_classvec._train.engine.lexicon import Joined, Lexicon
from gensim_classvec._train.engine.tree import huffman
from gensim_classvec._train.kernel.arrays import Classes, Noise, Paths, Subwords, Table, Text
from gensim_classvec._train.kernel.train import Jobs, Objective, Worker

ONE = np.ones(1, np.float32)


def split_lines(data, lexicon=None):
    lexicon = lexicon or Lexicon()
    ends = lexicon.split(data)
    return lexicon.new_words(), lexicon.ids(), ends


@given(st.lists(st.integers(0, 10**9), min_size=1, max_size=50).filter(any))
def test_the_alias_table_gives_each_row_its_share(weights):
    threshold, alias = Noise(weights).slots.T
    mass = threshold / 2**32
    np.add.at(mass, alias, 1 - mass.copy())
    np.testing.assert_allclose(mass / len(weights), np.array(weights) / sum(weights), atol=1e-8)


@given(st.lists(st.integers(1, 10**6), min_size=2, max_size=60))
def test_huffman_codes_are_prefix_free_and_shortest(counts):
    start, _, code = huffman(np.array(counts))
    codes = sorted(code[lo:hi].tobytes() for lo, hi in zip(start, start[1:], strict=False))
    assert not any(b.startswith(a) for a, b in zip(codes, codes[1:], strict=False))
    heap, cost = sorted(counts), 0
    while len(heap) > 1:
        merged = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, merged)
        cost += merged
    assert np.diff(start) @ counts == cost


@given(
    st.text(st.sampled_from("ab é語😀\n\t\r\x0b\x1c\x85\xa0\u2003\u2028\u3000\u200b\0") | st.characters(codec="utf-8"))
)
def test_a_file_is_split_as_python_splits_it(text):
    keys, ids, ends = split_lines(text.encode())
    lines = text.removesuffix("\n").split("\n") if text else []
    assert [[keys[i] for i in line] for line in np.split(ids, ends)[:-1]] == [line.split() for line in lines]
    assert len(set(keys)) == len(keys)


@given(st.lists(st.lists(st.text("a \0é\n", max_size=20) | st.text(max_size=9), max_size=50), max_size=5))
def test_token_lists_keep_their_tokens_whatever_those_hold(rows):
    lexicon = Lexicon()
    ends = lexicon.take(Joined([*rows, ["half", "\ud800"], ["never"]], 0, 1000))
    keys = lexicon.new_words()
    assert [[keys[i] for i in row] for row in np.split(lexicon.ids(), ends)[:-1]] == rows
    assert keys == list(dict.fromkeys(token for row in rows for token in row))


def test_many_distinct_words_outgrow_the_hash_table():
    words = [str(n % 5000) for n in range(12000)]
    keys, ids, _ = split_lines(" ".join(words).encode(), lexicon := Lexicon())
    assert [keys[i] for i in ids] == words and len(keys) == 5000
    keys, ids, _ = split_lines(b"7 new 4999", lexicon)
    assert keys[5000:] == ["new"] and ids.tolist() == [7, 5000, 4999]


@given(st.lists(st.text(max_size=2) | st.integers(-3, 3) | st.binary(max_size=1) | st.tuples(st.integers(0, 1))))
def test_keys_are_numbered_in_the_order_seen(keys):
    index, ids = {}, array("i")
    number(keys, index, ids, True)
    number([object()], index, ids, False)
    assert list(index) == list(dict.fromkeys(keys))
    assert list(ids) == [index[key] for key in keys] + [-1]


@pytest.mark.parametrize("form", instruction_sets())
def test_the_loss_is_right_at_any_score(form, monkeypatch):
    monkeypatch.setenv("CLASSVEC_SIMD", form)
    model = Word2Vec([["a", "b"]], sg=1, hs=1, negative=0, min_count=1, sample=0, vector_size=16)
    model.wv.vectors[:] = 1 / 16
    for score in [*np.linspace(-20, 20, 161), 70, 500, 1e30]:
        model.syn1[:] = score  # of the tree's one node, at which the two words part
        expected = np.logaddexp(0, score) + np.logaddexp(0, -score)
        assert -model.score([["a", "b"]])[0] == pytest.approx(expected, abs=4e-6, rel=1e-6)


WILD = st.integers(-2, 7) | st.sampled_from([-(2**31), 2**31 - 1])


@given(
    st.lists(st.tuples(st.lists(WILD, max_size=40), st.lists(WILD, max_size=4)), max_size=6),
    st.integers(1, 40),
    st.sampled_from(["skip-gram", "mean", "sum", "concat"]),
    st.sampled_from(["documents", "dw", "classes", "apart", "subwords"]),
    st.integers(0, 30),
    st.integers(0, 20),
    st.sampled_from(instruction_sets()),
    st.integers(1, 50),
    st.integers(0, 30),
)
def test_any_ids_write_only_inside_the_tables(rows, size, hidden, tags, window, negative, form, job_words, tile):
    guarded = []

    def table(count, width=size, starts=None):
        guarded.append(np.full((count + 2, width), 0.01, np.float32))
        return Table(guarded[-1][1:-1], ONE, Noise(np.ones(count), starts))

    tags = "documents" if hidden == "concat" else tags
    width, targets = size * (2 * window + 1) if hidden == "concat" else size, 4 if tags == "apart" else 20
    starts = np.array([0, 3, 3, 4])
    terms = {"tags": table(3), "tags_as_attribute": tags == "dw"}
    if tags in ("classes", "apart"):
        terms = {"classes": Classes(starts, np.array([0, 2, 4, 1], np.int32), table(4), table(3), tags == "apart")}
    if tags == "subwords":
        terms = {"subwords": Subwords(np.r_[0, 3, 3, 4, [9] * 17], np.arange(9, dtype=np.int32) % 3, table(3))}
    if tile and hidden == "skip-gram" and "tags" not in terms:  # words that seldom repeat, and no tree
        rows = [
            ([word if word < 0 else 5 + at % 15 for at, word in enumerate(words)] + words[:2], own)
            for words, own in rows
        ]
        terms |= {"tile": tile, "tile_noise": 1 + negative}
    else:
        terms |= {"nodes": table(targets - 1, width), "paths": Paths(*huffman(np.arange(1, targets + 1)))}
    goal = Objective(
        form=form,
        hidden=hidden,
        words=table(20),
        window=window,
        negative=negative,
        reused=negative * 4 // 5,
        want_loss=True,
        outputs=table(targets, width, starts if tags == "apart" else None),
        attributes=[table(2, width)],
        **terms,
    )
    (words, offsets), (ids, tag_offsets) = (
        (np.array([i for row in rows for i in row[k]], np.int32), np.cumsum([0, *(len(row[k]) for row in rows)]))
        for k in (0, 1)
    )
    worker = Worker(
        goal, Text(words, offsets, ids, tag_offsets, [words[::-1].copy()]), Jobs(-(-len(words) // job_words))
    )
    worker.train(1, 0, 0.05, 0.01, job_words)
    assert all((rows[[0, -1]] == np.float32(0.01)).all() and np.isfinite(rows).all() for rows in guarded)
    if tags in ("documents", "dw"):
        assert worker.trained == ((words >= 0) & (words < 20)).sum()


@pytest.mark.parametrize("offsets", [[1, 3], [0, 2], [0, 4], [0, 5, 3], [0, -1, 3], []])
def test_offsets_that_do_not_fit_are_refused(offsets):
    with pytest.raises(ValueError, match="sentence offsets"):
        Text(
            np.zeros(3, np.int32), np.array(offsets, np.int64), np.zeros(0, np.int32), np.zeros(len(offsets), np.int64)
        )


@pytest.mark.parametrize(
    "change",
    [
        {"outputs": Table(np.zeros((2, 4), np.float32), ONE, Noise([1, 1]))},
        {"outputs": Table(np.zeros((3, 5), np.float32), ONE, Noise([1, 1, 1]))},
        {"outputs": Table(np.zeros((3, 4), np.float32), ONE)},
        {"keep": np.zeros(2, np.uint32)},
        {"nodes": Table(np.zeros((1, 4), np.float32), ONE), "paths": Paths(*huffman(np.ones(3)))},
        {"attributes": [Table(np.zeros((3, 2), np.float32), ONE)]},
        {"window": -1},
        {"tile": 8},
        {"reused": 2},
        {"form": "mmx"},
    ],
)
def test_tables_that_do_not_fit_are_refused(change):
    terms = {
        "form": "portable",
        "hidden": "skip-gram",
        "words": Table(np.zeros((3, 4), np.float32), ONE),
        "window": 2,
        "negative": 2,
        "outputs": Table(np.zeros((3, 4), np.float32), ONE, Noise([1, 1, 1])),
    }
    Objective(**terms)
    with pytest.raises(ValueError):
        Objective(**terms | change)


def test_the_form_can_be_asked_for_and_overridden(monkeypatch):
    monkeypatch.delenv("CLASSVEC_SIMD", raising=False)
    assert instruction_set() == instruction_sets()[0]
    monkeypatch.setenv("CLASSVEC_SIMD", "portable")
    assert instruction_set() == "portable"
    monkeypatch.setenv("CLASSVEC_SIMD", "mmx")
    with pytest.raises(ValueError, match="CLASSVEC_SIMD=mmx"):
        instruction_set()


def zipf_training(hidden, threads, alpha, words_by_worker, is_once=False):
    """The tables before and after workers have taken their texts in turn, all with copies made at the start.

    With `is_once`, each exchanges its copies only at its end.
    """
    rng, count = np.random.default_rng(0), 2000
    chances = 1 / np.arange(20, count + 20)
    tables = rng.normal(0, 0.1, (2, count, 300)).astype(np.float32)
    first = tables.copy()
    common = chosen(RowUses(np.arange(count), chances / chances.sum()), False, threads, 1e9) if threads > 1 else None
    if is_once:
        common = common and common._replace(periods=np.full_like(common.periods, 8192))
    goal = Objective(
        form=instruction_set(),
        hidden=hidden,
        words=Table(tables[0], (np.arange(count) != 1).astype(np.float32), None, common),
        outputs=Table(tables[1], ONE, Noise(chances), common),
        window=5,
        negative=5,
        **({"tile": 24, "tile_noise": 12} if hidden == "skip-gram" else {"reused": 4}),
    )
    workers = []
    for seed in words_by_worker:
        words = np.random.default_rng(seed).choice(count, 4000, p=chances / chances.sum()).astype(np.int32)
        text = Text(words, np.arange(0, 4001, 50), np.zeros(0, np.int32), np.zeros(81, np.int64))
        workers.append(Worker(goal, text, Jobs(4)))
    for seed, worker in zip(words_by_worker, workers, strict=True):
        worker.train(seed, 0, alpha, alpha, 1000)
    return (tables - first)[:, :30]


@pytest.mark.parametrize("hidden", ["skip-gram", "mean"])
@pytest.mark.parametrize("threads", [2, 3, 16, 64])
def test_a_lone_workers_copies_change_nothing(hidden, threads):
    plain, copied = (zipf_training(hidden, many, 0.025, [1]) for many in (1, threads))
    assert np.linalg.norm(copied - plain) < 1e-4 * np.linalg.norm(plain)


@pytest.mark.parametrize("hidden", ["skip-gram", "mean"])
@pytest.mark.parametrize("threads", [2, 3, 16, 64])
def test_copies_of_common_words_lose_nobodys_changes_and_keep_locks(hidden, threads):
    plain, copied = (zipf_training(hidden, many, 1e-3, [1, 2, 3]) for many in (1, threads))
    assert not copied[0, 1].any() and not np.array_equal(copied, plain)
    for seed in (1, 2, 3):  # how much of each worker's own change is there
        own = zipf_training(hidden, 1, 1e-3, [seed])
        assert (copied * own).sum() > 0.75 * (own**2).sum()
    assert np.linalg.norm(copied - plain) < 0.5 * np.linalg.norm(plain)


@pytest.mark.parametrize("hidden", ["skip-gram", "mean"])
def test_a_change_that_all_the_copies_make_counts_twice_at_most(hidden):
    once, twice = (zipf_training(hidden, 2, 1e-3, [1] * workers) for workers in (1, 2))
    assert np.linalg.norm(twice) / np.linalg.norm(once) == pytest.approx(2, abs=0.15)
    summed, by_all = (zipf_training(hidden, threads, 1e-3, [1] * 3, is_once=True)[:, :5] for threads in (1, 3))
    assert 0.6 < np.linalg.norm(by_all) / np.linalg.norm(summed) < 0.9
