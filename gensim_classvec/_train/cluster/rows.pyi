import numpy as np

def differences(
    before: np.ndarray, after: np.ndarray, first: int = 0, step: int = 1
) -> tuple[np.ndarray, np.ndarray]: ...
def add_rows(
    table: np.ndarray, rows: np.ndarray, values: np.ndarray, scales: np.ndarray, twin: np.ndarray | None = None
) -> None: ...
