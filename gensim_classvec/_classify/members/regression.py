"""Logistic regression on a vector for each text."""

import numpy as np
from sklearn.linear_model import LogisticRegression

CERTAIN = 8  # the log-odds of a class that every row has


def fit(x: np.ndarray, targets: np.ndarray, weights: np.ndarray, several: bool, cost: float) -> np.ndarray:
    """Coefficients, and in the last row intercepts. A class that the rows lack is never likely."""
    result = np.zeros((x.shape[1] + 1, targets.shape[1]), np.float32)
    result[-1] = np.where(targets.all(axis=0), CERTAIN, -CERTAIN)
    tasks = [(column, [at]) for at, column in enumerate(targets.T)] if several else [(targets.argmax(axis=1), None)]
    for y, columns in (task for task in tasks if len(np.unique(task[0])) > 1):
        model = LogisticRegression(C=cost, max_iter=1000).fit(x, y, weights)
        fitted = np.c_[model.coef_, model.intercept_].T
        if columns is None and len(model.classes_) == 2:
            fitted = fitted * [-0.5, 0.5]
        result[:, columns or model.classes_] = fitted
    return result


def scores(x: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    return x @ coefficients[:-1] + coefficients[-1]
