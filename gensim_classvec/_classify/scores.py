"""How well predictions match labels, with 95% intervals. Both are boolean matrices of texts x classes."""

from typing import Any

import numpy as np

from .._support.values import Label

Z = 1.96


def wilson(hits: float, count: float) -> list[float]:
    """The interval of a share."""
    if not count:
        return [0.0, 1.0]
    centre, half = hits + Z**2 / 2, Z * np.sqrt(hits * (count - hits) / count + Z**2 / 4)
    return [max(float((centre - half) / (count + Z**2)), 0.0), min(float((centre + half) / (count + Z**2)), 1.0)]


def _share(name: str, hits: float, count: float) -> dict[str, Any]:
    return {name: float(hits / max(count, 1)), f"{name}_interval": wilson(hits, count)}


def _f1(name: str, right: float, marked: float) -> dict[str, Any]:
    """`marked` counts the labels and the predictions. F1 rises with the share of their union that is in both."""
    interval = [2 * share / (1 + share) for share in wilson(right, marked - right)]
    return {name: float(2 * right / max(marked, 1)), f"{name}_interval": interval}


def _mean_f1(name: str, right: np.ndarray, marked: np.ndarray) -> dict[str, Any]:
    """The mean over columns, which count each text's right labels, and its labels and predictions.

    The interval is Wilson's for as many rows as would give the variance that the delta method finds.
    """
    total = marked.sum(axis=0)
    each = 2 * right.sum(axis=0) / np.maximum(total, 1)
    weights = (total > 0) / np.maximum(total, 1) / max((total > 0).sum(), 1)
    influence = right @ (2 * weights) - marked @ (each * weights)
    f1, variance = float(each[total > 0].mean()) if total.any() else 0.0, float((influence**2).sum())
    rows = min(f1 * (1 - f1) / variance, len(right)) if variance > 1e-12 else len(right)
    return {name: f1, f"{name}_interval": wilson(f1 * rows, rows)}


def summary(classes: list[Label], targets: np.ndarray, predicted: np.ndarray) -> dict[str, Any]:
    """Accuracy and F1 as plain values; and, where each text has one label, the confusion matrix, true by predicted."""
    hits, marks = targets & predicted, targets.astype(np.int8) + predicted
    right, support, chosen = hits.sum(axis=0), targets.sum(axis=0), predicted.sum(axis=0)
    result = {
        "rows": len(targets),
        **_share("accuracy", (targets == predicted).all(axis=1).sum(), len(targets)),
        **_mean_f1("macro_f1", hits, marks),
        **_mean_f1("micro_f1", hits.sum(axis=1, keepdims=True), marks.sum(axis=1, keepdims=True)),
        "majority": float(np.unique(targets, axis=0, return_counts=True)[1].max() / len(targets)),
        "classes": [
            {
                "label": label,
                "rows": int(support[at]),
                **_share("precision", right[at], chosen[at]),
                **_share("recall", right[at], support[at]),
                **_f1("f1", right[at], support[at] + chosen[at]),
            }
            for at, label in enumerate(classes)
        ],
    }
    if (targets.sum(axis=1) == 1).all() and (predicted.sum(axis=1) == 1).all():
        result["confusion"] = (targets.T.astype(int) @ predicted).tolist()
    return result


def coverage(right: np.ndarray, confidence: np.ndarray) -> list[dict[str, Any]]:
    """For some values of `min_probability`, the share of texts that get an answer, and the accuracy on those."""
    answered = {least: confidence >= least for least in (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)}
    return [
        {"min_probability": least, "coverage": float(rows.mean()), **_share("accuracy", right[rows].sum(), rows.sum())}
        for least, rows in answered.items()
        if rows.any()
    ]


def validation_summary(classes: list[Label], validation: dict[str, np.ndarray]) -> dict[str, Any] | None:
    """The scores of the rows that a classifier held out, if it held out any."""
    return summary(classes, validation["targets"], validation["predicted"]) if len(validation["targets"]) else None
