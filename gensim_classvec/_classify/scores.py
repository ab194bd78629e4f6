"""How well predictions match labels. Both are boolean matrices of texts x classes."""

from typing import Any

import numpy as np


def summary(classes: list[Any], targets: np.ndarray, predicted: np.ndarray) -> dict[str, Any]:
    """Accuracy and F1 as plain values; and, where each text has one label, the confusion matrix, true by predicted."""
    right = (targets & predicted).sum(axis=0)
    support = targets.sum(axis=0)
    chosen = predicted.sum(axis=0)
    f1 = 2 * right / np.maximum(support + chosen, 1)
    result = {
        "rows": len(targets),
        "accuracy": float((targets == predicted).all(axis=1).mean()),
        "macro_f1": float(f1[support + chosen > 0].mean()) if (support + chosen).any() else 0.0,
        "micro_f1": float(2 * right.sum() / max(support.sum() + chosen.sum(), 1)),
        "majority": float(np.unique(targets, axis=0, return_counts=True)[1].max() / len(targets)),
        "classes": [
            {
                "label": label,
                "rows": int(support[at]),
                "precision": float(right[at] / max(chosen[at], 1)),
                "recall": float(right[at] / max(support[at], 1)),
                "f1": float(f1[at]),
            }
            for at, label in enumerate(classes)
        ],
    }
    if (targets.sum(axis=1) == 1).all() and (predicted.sum(axis=1) == 1).all():
        result["confusion"] = (targets.T.astype(int) @ predicted).tolist()
    return result


def coverage(right: np.ndarray, confidence: np.ndarray) -> list[dict[str, float]]:
    """For some values of `min_probability`, the share of texts that get an answer, and the accuracy on those."""
    answered = {least: confidence >= least for least in (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)}
    return [
        {"min_probability": least, "coverage": float(rows.mean()), "accuracy": float(right[rows].mean())}
        for least, rows in answered.items()
        if rows.any()
    ]


def validation_summary(classes: list[Any], validation: dict[str, np.ndarray]) -> dict[str, Any] | None:
    """The scores of the rows that a classifier held out, if it held out any."""
    return summary(classes, validation["targets"], validation["predicted"]) if len(validation["targets"]) else None
