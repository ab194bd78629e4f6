"""The classifiers that ours is compared with, each with scikit-learn's fit and predict."""

import re
import tempfile
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC


def tfidf_svm():
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
    )
    return make_pipeline(features, LinearSVC(C=0.5))


class FastText:
    """Bigrams, 25 epochs, a learning rate of 0.5."""

    @staticmethod
    def _line(text):
        return " ".join(re.findall(r"[\w#@']+|[^\w\s]", text.lower()))

    def fit(self, texts, labels):
        import fasttext

        self.classes_, numbers = np.unique(labels, return_inverse=True)
        with tempfile.TemporaryDirectory() as folder:
            path, order = Path(folder, "train.txt"), np.random.default_rng(0).permutation(len(texts))
            path.write_text("".join(f"__label__{numbers[at]} {self._line(texts[at])}\n" for at in order), "utf-8")
            self.model = fasttext.train_supervised(str(path), wordNgrams=2, epoch=25, lr=0.5, thread=2, verbose=0)
        return self

    def predict(self, texts):
        labels, _ = self.model.predict([self._line(text) for text in texts])
        return self.classes_[[int(label.removeprefix("__label__")) for (label,) in labels]]


def minilm():
    """all-MiniLM-L6-v2's sentence vectors, from its ONNX build, into logistic regression."""
    from huggingface_hub import hf_hub_download
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download("Xenova/all-MiniLM-L6-v2", "tokenizer.json"))
    tokenizer.enable_padding()
    network = InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))

    def embed(texts):
        vectors = np.zeros((len(texts), 384))
        for rows in np.array_split(np.argsort([len(text) for text in texts]), len(texts) // 64 + 1):
            encoded = tokenizer.encode_batch([texts[row] for row in rows])
            ids, mask = (np.array([getattr(text, field) for text in encoded]) for field in ("ids", "attention_mask"))
            states = network.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
            vectors[rows] = (states * mask[..., None]).sum(axis=1)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    return make_pipeline(FunctionTransformer(embed), LogisticRegression(C=10, max_iter=1000))
