import numpy as np

def row_hashes(words: np.ndarray, offsets: np.ndarray, seed: int) -> np.ndarray: ...
def link(
    words: np.ndarray, offsets: np.ndarray, sizes: np.ndarray, run: int, least: int, bits: int, earlier: np.ndarray
) -> None: ...
def mark(
    words: np.ndarray,
    offsets: np.ndarray,
    sizes: np.ndarray,
    earlier: np.ndarray,
    run: int,
    least: int,
    fewest: int,
    share: float,
    sources: np.ndarray,
) -> None: ...
