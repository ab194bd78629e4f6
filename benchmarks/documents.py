"""Niu et al.'s Table 2: document vectors for 20 Newsgroups, learned for all posts without their labels."""

import sys
from collections import defaultdict

import data
import gensim
import harness
import quality
from gensim.models.doc2vec import TaggedDocument
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils import shuffle

from gensim_classvec import Doc2Vec, Word2Vec


def main():
    args = harness.arguments(__doc__, seeds=1, vector_size=400, validation=False)
    texts, labels, test_texts, test_labels = data.labelled(args.data, "20NG", args.validation)
    stop, n, results = data.stop_words(), len(texts), defaultdict(list)
    posts = [[word for word in data.words(text) if word not in stop] for text in texts + test_texts]
    # Shuffled, since PV-DBOW reads in order and suffers from posts sorted by group.
    documents = shuffle([TaggedDocument(post, [at]) for at, post in enumerate(posts)], random_state=0)
    wikipedia = [
        [sys.intern(word) for word in line if word not in stop] for line in data.wikipedia_sentences(args.data)
    ]

    def score(name, train, test):
        results[name].append(quality.svm_accuracy(train, labels, test, test_labels))
        harness.note(name, results[name])

    for seed in range(args.seeds):
        options = {"vector_size": args.vector_size, "workers": 2, "seed": seed}
        words = Word2Vec(wikipedia + posts[:n], sg=1, **options).wv
        for name, dm in (("DW, CBOW form", 1), ("DW, skip-gram form", 0)):
            model = Doc2Vec(documents, dm=dm, objective="dw", pretrained=words, freeze_words=True, **options)
            score(name, model.dv.vectors[:n], model.dv.vectors[n:])
        vectors = gensim.models.Doc2Vec(documents, dm=0, **options).dv.vectors
        score("gensim's PV-DBOW", vectors[:n], vectors[n:])
    tfidf = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit(posts[:n])
    score("TF-IDF", tfidf.transform(posts[:n]), tfidf.transform(posts[n:]))
    harness.table(["Vectors", "Accuracy"], [[name, harness.mean_sd(runs)] for name, runs in results.items()])


if __name__ == "__main__":
    main()
