"""Moving from gensim: change the import, bring old models along, and hand stock ones back."""

import tempfile
from pathlib import Path

import gensim
from gensim.test.utils import datapath

from gensim_classvec import EarlyStopping, Word2Vec

news = [
    gensim.utils.simple_preprocess(line)
    for line in Path(datapath("lee_background.cor")).read_text("utf-8").splitlines()
]
model = Word2Vec(news, sg=1, epochs=30, workers=-1, compute_loss=True, callbacks=[EarlyStopping(min_delta=0.01)])
print("Loss by epoch:", *(f"{loss:.2f}" for loss in model.loss_history))
print(model.wv.most_similar("police", topn=3))

with tempfile.TemporaryDirectory() as folder:
    gensim.models.Word2Vec(news[:150]).save(f"{folder}/old.model")
    old = Word2Vec.load(f"{folder}/old.model")  # now one of ours
    old.build_vocab(news[150:], update=True)
    old.train(news[150:], total_examples=old.corpus_count, epochs=5)

    old.to_gensim().save(f"{folder}/deployed.model")  # loads where only gensim is installed
    print(type(gensim.models.Word2Vec.load(f"{folder}/deployed.model")))
