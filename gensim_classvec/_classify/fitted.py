"""The stages of the classifier: embeddings, evidence, network, linear model, and their blend."""

import itertools
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .._notices import progress_bar
from ..cnn import build_cnn
from ..sentences import TaggedSentence
from . import embeddings, network
from .blend import Blend
from .evidence import Evidence, out_of_fold
from .inputs import Positions, Tables, Text
from .linear import Linear
from .ngrams import Ngrams
from .targets import Labels, held_out

MOST_TOWERS = 8  # of the paper's recipe; more classes share one tower and freeze their tables
EPOCHS_UNWATCHED = 3  # when no row can be held out


@dataclass
class Settings:
    """The parameters on which a fitted classifier's predictions depend."""

    recipe: str
    evidence: bool
    class_tables: bool
    widths: tuple[int, ...]
    filters: int
    max_length: int
    lowercase: bool


class Fitted:
    """All that predicts. Its state is arrays and plain values, which both pickle and the artefact hold."""

    blend: Blend
    history: list[float]  # the validation loss of each epoch
    validation: dict[str, np.ndarray]  # the held-out rows' targets and probabilities

    def __init__(self, settings: Settings, labels: Labels, tables: Tables, seed: int = 0) -> None:
        self.settings, self.labels, self.tables = settings, labels, tables
        self.keys = np.zeros(0, np.uint64)
        self.evidence: Evidence | None = None
        self.linear: Linear | None = None
        model, n = tables.model, len(labels.classes)
        if settings.recipe == "paper":
            few = len(model.classes) <= MOST_TOWERS
            self.network = build_cnn(
                model.class_wv,
                n,
                trainable=few,
                share_towers=not few,
                widths=settings.widths,
                filters=settings.filters,
                multilabel=labels.several,
                seed=seed,
            )
        else:
            self.network = network.build(model.vector_size, n, labels.several, settings.widths, settings.filters, seed)

    def state(self) -> dict[str, Any]:
        return {
            "settings": vars(self.settings),
            "labels": tuple(self.labels),
            "embeddings": self.tables.model,
            "extra_words": self.tables.extra,
            "keys": self.keys,
            "network": self.network.get_weights(),
            "evidence": self.evidence and tuple(self.evidence),
            "linear": self.linear and tuple(self.linear),
            "blend": tuple(self.blend),
            "history": self.history,
            "validation": self.validation,
        }

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "Fitted":
        labels = Labels(*state["labels"])
        tables = Tables(state["embeddings"], state["extra_words"], labels.classes)
        self = cls(Settings(**state["settings"]), labels, tables)
        self.network.set_weights(state["network"])
        self.keys, self.history, self.validation = state["keys"], state["history"], state["validation"]
        self.evidence = state["evidence"] and Evidence(*state["evidence"])
        self.linear, self.blend = state["linear"] and Linear(*state["linear"]), Blend(*state["blend"])
        return self

    def batches(self, positions: Positions) -> network.Batch:
        return partial(
            positions.batch,
            recipe=self.settings.recipe,
            evidence=self.settings.evidence,
            class_tables=self.settings.class_tables,
        )

    def scores(self, texts: list[Text]) -> np.ndarray:
        """Models x texts x classes: the network's scores, and then the linear model's."""
        positions, linear = Positions(texts, self.tables, self.settings.max_length), []
        if self.evidence:
            grams = Ngrams.of([text.words for text in texts], self.keys)
            positions.evidence = self.evidence.at(grams, positions.tokens)
            linear = [self.linear.scores(grams, grams.presence())] if self.linear else []
        batch, everything = self.batches(positions), np.arange(len(texts))
        return np.array(
            [network.scores(self.network, batch, everything, positions.lengths, self.labels.several), *linear]
        )

    def logits(self, texts: list[Text]) -> np.ndarray:
        parts = [self.blend.logits(self.scores(texts[at : at + 2000])) for at in range(0, len(texts), 2000)]
        return np.concatenate([np.zeros((0, len(self.labels.classes))), *parts])


class Fit:
    """One run of training. The held-out rows' labels reach no stage until the epoch and the blend are chosen."""

    def __init__(
        self,
        params: Any,
        settings: Settings,
        labels: Labels,
        texts: list[Text],
        targets: np.ndarray,
        sample_weight: np.ndarray,
        unlabelled: list[Text],
        seed: int,
    ) -> None:
        self.params, self.targets, self.rng = params, targets, np.random.default_rng(seed)
        self.counted = sample_weight / sample_weight.mean()
        weights = sample_weight * labels.weights(targets, params.class_weight)
        self.weights = (weights / weights.mean()).astype(np.float32)
        self.held = held_out(targets, params.validation_fraction, self.rng)
        rows = [
            TaggedSentence(text.words, labels=itertools.compress(labels.classes, () if held else target))
            for text, target, held in zip(texts, targets, self.held, strict=True)
        ]
        rows += [TaggedSentence(text.words) for text in unlabelled]
        options = {
            "method": params.method,
            "seed": seed,
            "progress": params.progress,
            **(params.embedding_options or {}),
        }
        model, extra = embeddings.learn(rows, params.vector_size, params.pretrained, **options)
        if settings.recipe == "paper":  # its towers hold the vocabulary's words only
            extra = type(extra)(model.vector_size)
        self.fitted = Fitted(settings, labels, Tables(model, extra, labels.classes), seed)
        self.positions = Positions(texts, self.fitted.tables, settings.max_length)
        if settings.recipe != "paper":
            self.grams, self.presence = Ngrams.commonest([text.words for text in texts])
            self.fitted.keys = self.grams.keys

    def _count(self, known: np.ndarray) -> list[np.ndarray]:
        """Fit the evidence and the linear model to the `known` rows. Returns the latter's scores of the rest."""
        if self.fitted.settings.recipe == "paper":
            return []
        counted, tokens = self.counted * known, self.positions.tokens
        self.fitted.evidence = Evidence.of(self.presence, self.targets, counted)
        self.positions.evidence = out_of_fold(self.grams, self.presence, self.targets, counted, tokens, self.rng)
        new = ~known.repeat(self.positions.lengths)
        self.positions.evidence[new] = self.fitted.evidence.at(self.grams, tokens[new])
        if not self.params.linear:
            return []
        self.fitted.linear = Linear.fit(self.grams, self.presence[known], self.targets[known], self.weights[known])
        return [self.fitted.linear.scores(self.grams, self.presence)[~known]]

    def _epoch(self, known: np.ndarray) -> list[np.ndarray]:
        y = self.targets if self.fitted.labels.several else self.targets.argmax(axis=1).astype(np.int32)
        return network.train_epoch(
            self.fitted.network,
            self.fitted.batches(self.positions),
            np.flatnonzero(known),
            self.positions.lengths,
            y,
            self.weights,
            self.params.batch_size,
            self.rng,
        )

    def run(self) -> Fitted:
        fitted, held, model = self.fitted, self.held, self.fitted.network
        several, truth = fitted.labels.several, (self.targets[held], self.weights[held])
        epochs = self.params.epochs if held.any() else min(self.params.epochs, EPOCHS_UNWATCHED)
        fitted.history = []
        with progress_bar(self.params.progress, "classifier", total=epochs, unit=" epochs") as bar:
            linear, waited = self._count(~held), 0
            while len(fitted.history) < epochs and waited < self.params.patience:
                mean, last = self._epoch(~held), model.get_weights()
                model.set_weights(mean)
                scores = network.scores(
                    model, fitted.batches(self.positions), np.flatnonzero(held), self.positions.lengths, several
                )
                model.set_weights(last)
                loss, waited = Blend.fit(scores[None], *truth, several)[1], waited + 1
                if not held.any() or loss < min(fitted.history, default=np.inf):
                    best, best_scores, waited = mean, scores, 0
                fitted.history.append(loss)
                bar.set_postfix(validation_loss=f"{loss:.4f}", refresh=False)
                bar.update()
            model.set_weights(best)
            scores = np.array([best_scores, *linear])
            fitted.blend = Blend.fit(scores, *truth, several)[0]
            probabilities = fitted.blend.probabilities(fitted.blend.logits(scores))
            fitted.validation = {
                "targets": truth[0] > 0,
                "probabilities": probabilities,
                "predicted": fitted.labels.decide(probabilities),
            }
            if held.any() and fitted.settings.recipe != "paper":  # their work done, the held-out rows teach too
                self._count(np.ones_like(held))
                model.set_weights(self._epoch(np.ones_like(held)))
        return fitted
