"""The dual-input CNN written out in Keras, as a start for a network of your own."""

import keras
from docstrings import labelled

from gensim_classvec import ClassWord2Vec, SequenceEncoder
from gensim_classvec.cnn import embedding_layer

train, test = labelled("gensim", "nltk")
model = ClassWord2Vec(train, sg=1, vector_size=32, min_count=2, epochs=10)

inputs, features = [], []
for kv in model.class_wv.values():
    ids = keras.Input((None,), dtype="int32")
    # Conv1D ignores Keras's masks, so zero the padding before and after it.
    mask = keras.ops.cast(keras.ops.not_equal(ids, 0), "float32")[..., None]
    responses = keras.layers.Conv1D(32, 3, padding="same", activation="relu")(embedding_layer(kv)(ids) * mask)
    inputs.append(ids)
    features.append(keras.layers.GlobalMaxPooling1D()(responses * mask))
network = keras.Model(inputs, keras.layers.Dense(2, "softmax")(keras.layers.concatenate(features)))
network.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])

encode = SequenceEncoder(model)
network.fit([encode(train)] * 2, encode.targets(row.label for row in train), epochs=2, verbose=0)
_, accuracy = network.evaluate([encode(test)] * 2, encode.targets(row.label for row in test), verbose=0)
print(f"Held-out accuracy: {accuracy:.1%}")
