"""Niu et al.'s Figure 4: each topic's nearest words and topics beside LDA's likeliest words, with t-SNE.

It needs the `all` extra, and writes topics.png.
"""

from pathlib import Path

import numpy as np
from gensim.parsing.preprocessing import STOPWORDS
from gensim.test.utils import datapath
from gensim.utils import simple_preprocess
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

from gensim_classvec import Word2Vec
from gensim_classvec.annotate import add_topics


def show(model, topics, path, count=6):
    av, words = model.av["topic"], {"LDA": {}, "TW": {}}
    print("| Topic | LDA's words | TW's words | TW's topics |\n| --- | --- | --- | --- |")
    for topic in av.index_to_key[len(av) // 3 :][:count]:  # the commonest topics are the vaguest
        words["LDA"][topic] = [word for word, _ in topics.topic_words(topic, 15) if word in model.wv]
        words["TW"][topic] = [word for word, _ in model.words_near("topic", topic, 15)]
        near = [str(other) for other, _ in av.most_similar(topic, topn=3)]
        print(
            "|",
            topic,
            *(f"| {', '.join(cell)}" for cell in (words["LDA"][topic][:5], words["TW"][topic][:5], near)),
            "|",
        )
    print()

    figure = Figure((12, 5.5), layout="constrained")
    for panel, (name, by_topic) in zip(figure.subplots(1, 2), words.items(), strict=True):
        listed = [(colour, rank, word) for colour, top in enumerate(by_topic.values()) for rank, word in enumerate(top)]
        places = TSNE(perplexity=20, metric="cosine", random_state=0).fit_transform(
            np.array([model.wv[word] for *_, word in listed])
        )
        panel.scatter(*places.T, c=[f"C{colour}" for colour, *_ in listed], s=14)
        for place, (_, rank, word) in zip(places, listed, strict=True):
            panel.annotate(word if rank < 3 else "", place, fontsize=8, parse_math=False)
        panel.set(title=f"{name}'s 15 words for each topic", xticks=[], yticks=[])
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    lines = Path(datapath("lee_background.cor")).read_text("utf-8").splitlines()
    news = add_topics([[word for word in simple_preprocess(line) if word not in STOPWORDS] for line in lines], 12)
    show(Word2Vec(news, sg=1, vector_size=50, epochs=20), news, "topics.png")
