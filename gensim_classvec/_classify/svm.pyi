import numpy as np

def tfidf(columns: np.ndarray, starts: np.ndarray, idf: np.ndarray, chars: int) -> np.ndarray: ...
def descend(
    x: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    y: np.ndarray,
    cost: np.ndarray,
    variance: np.ndarray,
    rows: np.ndarray,
    alpha: np.ndarray,
    w: np.ndarray,
) -> float: ...
