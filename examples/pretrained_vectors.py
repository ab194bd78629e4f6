"""Start from vectors learned on other text, keep them frozen, and let only the classes' rows move."""

from docstrings import labelled

from gensim_classvec import ClassWord2Vec, SequenceEncoder, Word2Vec, build_cnn

# A path serves too: pretrained="GoogleNews-vectors-negative300.bin", with vector_size=300.
vectors = Word2Vec(labelled("numpy")[0], sg=1, vector_size=50, epochs=20).wv

train, test = labelled("click", "email")
model = ClassWord2Vec(train, sg=1, vector_size=50, min_count=2, epochs=20, pretrained=vectors, freeze_words=True)

encode, network = SequenceEncoder(model), build_cnn(model, trainable=False)
network.fit([encode(train)] * 2, encode.targets(row.label for row in train), epochs=8, verbose=0)
scores = network.evaluate([encode(test)] * 2, encode.targets(row.label for row in test), verbose=0)
print(f"Held-out accuracy: {scores[1]:.1%}")
