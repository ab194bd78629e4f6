"""What class tables give the paper's CNN when they are frozen, or come from other text: the rows, or the counts?"""

import copy

import data
import harness
import numpy as np

from gensim_classvec import ClassWord2Vec, TaggedSentence, Word2Vec
from gensim_classvec.annotate import tokenize

OPTIONS = {"vector_size": 50, "sg": 1, "min_count": 2, "workers": 1}
EPOCHS = 10  # of each of a class model's two stages
TUNED_ROWS = 1000
# Whether the rows are the classes' own, and whether the towers read the counts.
MODELS = {
    "General, trained as long": (False, False),
    "Class tables": (True, False),
    "General, with the counts": (False, True),
    "Class tables, with the counts": (True, True),
}


def tables_from(texts, labels, seed):
    """The class tables; and as many copies of a general table that has had as many epochs, each with their counts."""
    model = ClassWord2Vec(list(map(TaggedSentence, texts, labels)), epochs=EPOCHS, seed=seed, **OPTIONS)
    general = Word2Vec(texts, epochs=2 * EPOCHS, seed=seed, **OPTIONS).wv
    by_class, copies = list(model.class_wv.values()), []
    for table in by_class:
        copies.append(copy.deepcopy(general))
        for word in general.index_to_key:
            copies[-1].set_vecattr(word, "class_count", table.get_vecattr(word, "class_count"))
    return by_class, copies


def accuracy(tables, train, test, seed, **options):
    from gensim_classvec.cnn import SequenceEncoder, build_cnn, keras

    keras.utils.set_random_seed(seed)
    encode, network = SequenceEncoder(tables[0]), build_cnn(tables, **options)
    y, test_y = (np.array(labels) == train[1][0] for labels in (train[1], test[1]))
    network.fit([encode(train[0])] * len(tables), y.astype(int), epochs=5, batch_size=64, verbose=0)
    return 100 * np.mean(network.predict_on_batch([encode(test[0])] * len(tables)).argmax(axis=1) == test_y)


def scores(args, name, seed):
    """One for each of the `MODELS`. "Emoticons" is SemEval, with tables from tweets that their emoticons labelled."""
    transfer = name == "Emoticons"
    texts, labels, test_texts, test_labels = data.labelled(args.data, "SemEval" if transfer else name, args.validation)
    train, test = (list(map(tokenize, texts)), labels), (list(map(tokenize, test_texts)), test_labels)
    source = train
    if transfer:
        tweets = data.more_labels(args.data, "emoticon-tweets", "train")
        source = [tokenize(text) for text, _ in tweets], [label for _, label in tweets]
        rows = np.random.default_rng(seed).permutation(len(labels))[:TUNED_ROWS]
        train = [[column[row] for row in rows] for column in train]
    by_class, general = tables_from(*source, seed)
    return [
        accuracy(by_class if own_rows else general, train, test, seed, trainable=transfer, evidence=evidence)
        for own_rows, evidence in MODELS.values()
    ]


def main():
    args = harness.arguments(__doc__, sets=["Sandy", "SemEval", "MR", "Emoticons"], validation=False)
    columns = []
    for name in args.sets:
        runs = np.array([harness.apart(scores, args, name, seed) for seed in range(args.seeds)])
        harness.note(name, runs.round(1).tolist())
        columns.append(list(map(harness.mean_sd, runs.T)))
    harness.table(["Tables", *args.sets], zip(MODELS, *columns, strict=True))


if __name__ == "__main__":
    main()
