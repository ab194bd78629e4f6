"""`ClassVecClassifier`: a scikit-learn text classifier on class-specific embeddings."""

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ._support.checks import at_least
from ._support.files import FilePath
from ._support.notices import needs, warn
from ._support.upgrade import CLASSIFIER
from ._support.values import Label, RawText, present
from ._support.vectors import VectorSource
from ._text.encoder import EncoderSource
from .class_word2vec import ClassWord2Vec

with needs("classifier", ', or "gensim-classvec[keras]" to train the default recipe too'):
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import Tags
    from sklearn.utils.validation import check_is_fitted, check_random_state

    from ._classify import file, fitting, learning, recipes, scores, suggestions
    from ._classify.duplicates import text_hashes
    from ._classify.ensemble import Ensemble
    from ._classify.explain import explained
    from ._classify.features.texts import Reading, words_in
    from ._classify.mislabelled import least_likely_rows
    from ._classify.pool import margins
    from ._classify.settings import ClassWeight
    from ._classify.targets import LabelColumn, checked_weights

if TYPE_CHECKING:
    import keras
    import pandas as pd


class ClassVecClassifier(ClassifierMixin, BaseEstimator):
    """Classifies raw strings or token lists, with one label or several a text.

    Args:
        recipe: "blend" is a CNN over general and class-specific vectors with class evidence, blended with a linear
            model on n-grams. "paper" is Kuang and Davison's recipe alone: a tuned tower for each class's table.
            "fast" has no network. With few labels, neither that nor the blend needs TensorFlow. A recipe
            refuses an option that it cannot use.
        polarity: For each class, a word, a phrase or a list of them, from which `fit` guesses labels. One class may
            have none, and then takes the texts that fit no other. It finds topics, and not sentiment.
        n_classes: Find so many classes, with no labels and no words. Each is named by its most typical words.
        warm_start: A second `fit` on much the same text keeps the word vectors, so it is quick.
        encoder: A pretrained sentence encoder, which reads each text too: a name on Hugging Face's hub or a folder;
            or any object whose `encode` turns a list of strings into vectors.
        method: `ClassWord2Vec`'s method.
        vector_size: The embeddings' dimensions. `pretrained` brings its own.
        pretrained: KeyedVectors or a path. Its words keep their general vectors, and are known in new texts too.
        embedding_options: More arguments for `ClassWord2Vec`, such as `{"polarity": ..., "sg": 0}`.
        evidence: Whether the blend's network sees class evidence.
        class_tables: Whether its second tower reads the class tables; if not, it reads the general one.
        linear: Whether the linear model joins the blend.
        widths: The widths of the filters, in words.
        filters: How many each tower has of each width.
        epochs: The most that the network trains.
        patience: Training stops after this many epochs in a row that lower the validation loss by less than 5%.
        batch_size: Texts a step.
        validation_fraction: The share held out, by class, to choose the epoch and to calibrate. Where that is
            too few rows, cross-validation calibrates.
        max_length: The network reads this many tokens of a text. The linear model reads them all.
        lowercase: Lower-case the tokens of strings. Token lists are never changed.
        class_weight: None, "balanced", a weight for each label, or for a 0/1 matrix a dict for each column.
        random_state: One integer gives one result.
        progress: Show bars. None: on a terminal or in a notebook.
    """

    _fitted: Ensemble

    def __init__(
        self,
        *,
        recipe: str = "blend",
        polarity: Mapping[Any, str | Iterable[str]] | None = None,
        n_classes: int | None = None,
        warm_start: bool = False,
        encoder: EncoderSource | None = None,
        method: str = "joint",
        vector_size: int = 50,
        pretrained: VectorSource | None = None,
        embedding_options: Mapping[str, Any] | None = None,
        evidence: bool = True,
        class_tables: bool = True,
        linear: bool = True,
        widths: Sequence[int] = (1, 3),
        filters: int = 64,
        epochs: int = 12,
        patience: int = 2,
        batch_size: int = 64,
        validation_fraction: float = 0.1,
        max_length: int = 256,
        lowercase: bool = True,
        class_weight: ClassWeight = None,
        random_state: int | np.random.RandomState | None = None,
        progress: bool | None = None,
    ) -> None:
        self.recipe = recipe
        self.method = method
        self.vector_size = vector_size
        self.pretrained = pretrained
        self.embedding_options = embedding_options
        self.evidence = evidence
        self.class_tables = class_tables
        self.linear = linear
        self.widths = widths
        self.filters = filters
        self.epochs = epochs
        self.patience = patience
        self.batch_size = batch_size
        self.validation_fraction = validation_fraction
        self.max_length = max_length
        self.lowercase = lowercase
        self.class_weight = class_weight
        self.encoder = encoder
        self.random_state = random_state
        self.progress = progress
        self.polarity = polarity
        self.n_classes = n_classes
        self.warm_start = warm_start

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.classifier_tags.multi_label = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)

    def fit(
        self,
        X: Iterable[RawText],
        y: LabelColumn | None = None,
        sample_weight: ArrayLike | None = None,
        *,
        unlabelled: Iterable[RawText] = (),
        groups: Iterable[Hashable] | None = None,
        validation: tuple[Iterable[RawText], LabelColumn] | None = None,
        purposes: Iterable[str | None] | None = None,
    ) -> "ClassVecClassifier":
        """Fit every stage.

        Args:
            X: Strings, or lists of tokens.
            y: A string, number or boolean for each text; or a list or set of them; or a 0/1 matrix. A text whose
                label is None, NaN or blank counts as unlabelled. With `polarity` or `n_classes`, none needs a label.
            sample_weight: A weight for each text.
            unlabelled: More texts. The fewer the labels, the more these help.
            groups: A value for each text, such as its author or its article. The texts of a group are held out
                together, as copies and near copies of a text always are.
            validation: Your own (texts, labels) to hold out, in place of a share of `X`. Their labels train nothing.
            purposes: For each text, None, "teach" or "check". A row to teach was chosen for being hard, so it makes up
                no score. A row to check was drawn at random, so it scores the model and trains nothing. The texts that
                this classifier's own `worth_labelling` and `worth_checking` gave are marked already.
        """
        recipes.check_settings(self, ClassVecClassifier())
        reading = Reading(self.lowercase)
        seed = int(check_random_state(self.random_state).randint(2**30))
        earlier = self._fitted if self.__sklearn_is_fitted__() else None
        arguments = fitting.FitArguments(X, y, sample_weight, unlabelled, groups, validation, purposes)
        data = fitting.read(self, reading, arguments, earlier.history if earlier else None, seed)
        vectors = earlier.vectors if earlier and self.warm_start else None
        training = learning.training_set(self, ClassVecClassifier(), data, seed, vectors)
        tokens_given = all(text.raw is None for text in training.texts.rows or training.unlabelled)
        self._fitted = learning.learn(training, reading._replace(tokens_given=tokens_given))
        return self

    @property
    def _model(self) -> Ensemble:
        check_is_fitted(self)
        return self._fitted

    @property
    def classes_(self) -> np.ndarray:
        """The labels, sorted: the columns of `predict_proba`."""
        return self._model.labels.array()

    @property
    def multilabel_(self) -> bool:
        """Whether a text may have several labels, or none."""
        return self._model.labels.several

    @property
    def embeddings_(self) -> ClassWord2Vec:
        """Class tables over all the text, from given and guessed labels. Training them on changes no prediction."""
        if self._model.embeddings is None:
            raise AttributeError("with many labels, recipe='fast' learns no embeddings: use the default recipe")
        return self._model.embeddings

    @property
    def network_(self) -> "keras.Model":
        """The `keras.Model`, built on request. Predicting does not use it."""
        member: Any = self._model.members.get("network") or self._model.members.get("paper")
        if member is None:
            raise AttributeError("there is no network with recipe='fast', or with few labels and unlabelled text")
        return member.keras_model

    def __dir__(self) -> list[str]:
        """scikit-learn reads every listed attribute to show an estimator, and `network_` would start TensorFlow."""
        return [name for name in object.__dir__(self) if name != "network_" and hasattr(self, name)]

    @property
    def polarity_(self) -> dict[Label, list[str]]:
        """The words of each class that `polarity` named or `n_classes` found. They can be passed as `polarity`."""
        return {label: list(words) for label, words in self._model.class_words.items()}

    @property
    def calibrated_(self) -> bool:
        """Whether any label has shown how often it is right. If not, its probabilities only rank the texts."""
        return self._model.is_calibrated

    @property
    def text_columns_(self) -> list[str]:
        """The columns of a file from which `predict_file` takes the texts. `classvec train --text` sets them."""
        return list(self._model.reading.columns)

    @text_columns_.setter
    def text_columns_(self, names: Iterable[str]) -> None:
        self._model.reading = self._model.reading._replace(columns=tuple(map(str, present(names))))

    @property
    def validation_(self) -> dict[str, np.ndarray]:
        """The held-out rows' `targets`, `predicted` and `probabilities`, rows x classes, from before they taught."""
        return {name: values for name, values in self._model.validation.items() if name != "calibrated"}

    def _probabilities(self, X: Iterable[RawText], shown: bool = True) -> Iterator[np.ndarray]:
        """A batch at a time, so that memory does not grow with texts x classes."""
        model = self._model
        if shown and not model.is_calibrated:
            warn(
                "no label has calibrated this classifier, so its probabilities only rank the texts: label the rows "
                "that `worth_checking` draws, and fit again"
            )
        return (model.blend.probabilities(logits) for _, logits in model.batches(model.reading.checked(X)))

    def _chosen(self, X: Iterable[RawText]) -> np.ndarray:
        return np.concatenate([self._model.labels.decide(batch) for batch in self._probabilities(X, shown=False)])

    def predict_proba(self, X: Iterable[RawText]) -> np.ndarray:
        """Calibrated probabilities, texts x classes. With several labels a text, each class's is its own."""
        return np.concatenate(list(self._probabilities(X)))

    def margins(self, X: Iterable[RawText]) -> np.ndarray:
        """How far each text's best class is ahead of the next. It ranks the texts, and is no probability."""
        model = self._model
        return np.concatenate([margins(logits) for _, logits in model.batches(model.reading.checked(X))])

    def predict_log_proba(self, X: Iterable[RawText]) -> np.ndarray:
        """The logarithm of `predict_proba`."""
        return np.log(self.predict_proba(X))

    def predict(self, X: Iterable[RawText], min_probability: float | None = None) -> Any:
        """Labels in the form that `fit` was given, and None where the likeliest is below `min_probability`.

        With several labels a text, those that reach `min_probability`, or else the cut that `fit` chose.
        """
        labels = self._model.labels
        batches = self._probabilities(X, shown=min_probability is not None)
        parts = [labels.as_given(labels.decide(batch, min_probability)) for batch in batches]
        return [row for part in parts for row in part] if labels.form == "sets" else np.concatenate(parts)

    def top_labels(self, X: Iterable[RawText], topn: int = 3) -> list[list[tuple[Label, float]]]:
        """For each text, its likeliest labels with their probabilities."""
        at_least(1, Integral, topn=topn)
        classes = self._model.labels.classes
        return [
            [(classes[at], float(p[at])) for at in np.argsort(-p, kind="stable")[:topn]]
            for batch in self._probabilities(X)
            for p in batch
        ]

    def worth_labelling(self, X: Iterable[RawText], topn: int = 20) -> list[int]:
        """The positions of the texts whose labels would teach the most.

        None is empty, a copy of another, or a text that `fit` had a label for. So there may be fewer than `topn`.
        """
        at_least(1, Integral, topn=topn)
        return suggestions.worth_labelling(self._model, self._model.reading.read(X), topn)

    def worth_checking(self, X: Iterable[RawText], count: int = 200) -> list[int]:
        """The positions of a random sample of the texts that it did not learn from. Their labels serve `shares`."""
        at_least(1, Integral, count=count)
        seed = int(check_random_state(self.random_state).randint(2**30))
        return suggestions.worth_checking(self._model, self._model.reading.read(X), count, seed)

    def describe(self, X: Iterable[RawText]) -> "pd.DataFrame":
        """A DataFrame with each class's `label`, the `count` of texts that get it, and typical `words` and `texts`.

        The counts are biased wherever the classifier errs. `shares` gives figures to publish.
        """
        with needs("cli"):
            from ._classify.analysis import described
        return described(self._model, X)

    def shares(
        self, X: Iterable[RawText], labels: LabelColumn | None = None, by: Iterable[Hashable] | None = None
    ) -> "pd.DataFrame":
        """Each class's share of the texts, with a 95% interval that holds however biased the classifier is.

        Args:
            X: The whole corpus.
            labels: None for each text, but for a random sample that people labelled, as from `worth_checking`. A text
                that trained the model, or that `worth_labelling` chose, is no part of the sample.
            by: A value for each text, such as its month. Each value then gets its own shares.

        Returns:
            A DataFrame with `label`, `share`, `low`, `high`, the number of `checked` rows, and `by` if it was given.
        """
        with needs("cli"):
            from ._classify.analysis import class_shares
        return class_shares(self._model, X, labels, by)

    def score(self, X: Iterable[RawText], y: LabelColumn, sample_weight: ArrayLike | None = None) -> float:
        """The share of labelled texts whose labels are predicted exactly."""
        labels = self._model.labels
        _, labelled, truth, predicted = labels.compared(y, self._chosen(X))
        weights = checked_weights(sample_weight, len(truth), "sample_weight") * labelled
        return float(np.average((truth == predicted).all(axis=1), weights=weights))

    def validation_scores(self) -> dict[str, Any] | None:
        """As `evaluate`, for the rows that `fit` held out. It is None if no given label could be held out."""
        return scores.validation_summary(self._model.labels.classes, self._model.validation)

    def evaluate(self, X: Iterable[RawText], y: LabelColumn) -> dict[str, Any]:
        """Accuracy, F1, each class's scores, and accuracy against coverage, on the labelled texts, as plain values.

        Labels match classes as they would in a file, so "1" matches 1. Those that match none count as errors.
        Texts that trained the model, or that `worth_labelling` chose, are left out. Each score has a 95% interval.
        """
        model, labels, texts = self._model, self._model.labels, self._model.reading.read(X)
        probabilities = model.blend.probabilities(model.logits(texts))
        new, labelled, truth, predicted = labels.compared(y, labels.decide(probabilities))
        if not labelled.any():
            raise ValueError("no text has a label")
        is_spent = labelled & model.history.is_no_sample(text_hashes(words_in(texts)))
        if is_spent.sum() == labelled.sum():
            raise ValueError("each labelled text trained the model or was chosen for being hard: label some others")
        if is_spent.any():
            warn(
                f"{is_spent.sum()} of {labelled.sum()} labelled texts are left out, as they trained the model or were "
                "chosen for being hard"
            )
        labelled &= ~is_spent
        if new:
            warn(f"the model has no class {', '.join(map(repr, new[:5]))}, so those rows count as errors")
        result = scores.summary(list(map(str, labels.classes + new)), truth[labelled], predicted[labelled])
        right = (truth == predicted).all(axis=1)[labelled]
        confidence = probabilities.max(axis=1)[labelled]
        return (
            result
            if labels.several or not model.is_calibrated
            else result | {"coverage": scores.coverage(right, confidence)}
        )

    def decisions(self, X: Iterable[RawText], min_probability: float | None = None) -> list[list[tuple[Label, float]]]:
        """For each text, the labels that `predict` chooses, with their probabilities."""
        labels = self._model.labels
        return [
            [(labels.classes[at], float(p[at])) for at in np.flatnonzero(row)]
            for batch in self._probabilities(X)
            for p, row in zip(batch, labels.decide(batch, min_probability), strict=True)
        ]

    def explain(self, text: RawText, topn: int = 10, label: Label = None) -> list[tuple[str, float]]:
        """The words that drove a prediction, strongest first.

        A word's weight is how far the log-odds of `label` (by default the likeliest) fall when it is taken out.
        A negative one speaks against the label.
        """
        return explained(self._model, text, topn, label)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__() | {"format_version": CLASSIFIER.version}
        return state | {"_fitted": self._fitted.state()} if "_fitted" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        saved = {"fitted": state.pop("_fitted")} if "_fitted" in state else {}
        saved = CLASSIFIER.upgraded(saved, state.pop("format_version"))
        super().__setstate__(vars(ClassVecClassifier()) | state)  # a parameter may be newer than the pickle
        if saved:
            self._fitted = Ensemble.restore(saved["fitted"], self)

    def save(self, path: FilePath) -> None:
        """Write one file, which `load` reads without unpickling. If this fails, an earlier file stays whole."""
        params = self.get_params(deep=False)
        if not isinstance(self.pretrained, str | os.PathLike):  # what was used of the vectors is in the tables
            params["pretrained"] = None
        if not isinstance(self.encoder, str | os.PathLike):
            params["encoder"] = None
        file.write(path, {"params": params, "fitted": self._model.state()})

    @classmethod
    def load(cls, path: FilePath, encoder: EncoderSource | None = None) -> "ClassVecClassifier":
        """Read what `save` wrote, without TensorFlow.

        `encoder` supplies the one that it was trained with. Without it, that is sought on this machine, and nothing is
        downloaded.
        """
        saved = file.read(path)
        if "fitted" not in saved:
            raise ValueError(f"{os.fspath(path)} is not a classifier: it was trained with --embeddings-only")
        classifier = cls(**saved["params"] | ({} if encoder is None else {"encoder": encoder}))
        classifier._fitted = Ensemble.restore(saved["fitted"], classifier, supplied=encoder is not None)
        return classifier


def likely_mislabelled(X: Iterable[RawText], y: LabelColumn, topn: int = 20, *, seed: int = 0) -> list[dict[str, Any]]:
    """The rows whose labels a classifier that has not seen them most doubts, by cross-validation of `recipe="fast"`.

    Each has its `row` (from 0), its `label` and the `probability` of that, and the label that is `suggested`.
    """
    return least_likely_rows(X, y, ClassVecClassifier(recipe="fast", random_state=seed, progress=False), seed)[:topn]
