"""All of a phase's tables as one array on the device, so that a row of any of them is one number."""

from collections.abc import Iterator

import numpy as np
import torch

from ..engine.objective import Table

SECTOR = 8  # floats that a GPU's memory moves at a time. Rows are padded with zeros, which stay zeros
MOVED = 1 << 24  # floats in one copy, each of which needs a buffer on the device
MOST_ROWS = 2**31 - 1


def width_of(tables: list[Table]) -> int:
    return -(-tables[0].size // SECTOR) * SECTOR


def bytes_for(tables: list[Table]) -> list[int]:
    """With each row's lock, and its crowding while that is counted."""
    return [len(table.rows) * 4 * (width_of(tables) + 4) for table in tables]


class Weights:
    def __init__(self, tables: list[Table], device: torch.device) -> None:
        self.tables, self.size, self.width = tables, tables[0].size, width_of(tables)
        edges = np.cumsum([0, *(len(table.rows) for table in tables)]).tolist()
        if edges[-1] > MOST_ROWS:
            raise ValueError(f"the tables have {edges[-1]:,} rows, and a GPU can number {MOST_ROWS:,}")
        self._first = {table.name: first for table, first in zip(tables, edges, strict=False)}
        self.rows = torch.zeros(edges[-1], self.width, dtype=torch.float32, device=device)
        self.locks = torch.zeros(edges[-1], dtype=torch.float32, device=device)
        for table in tables:
            for on_host, on_device in self._blocks(table):
                on_device.copy_(as_tensor(on_host))
            if table.locks is not None:
                self.locks[self._span(table)] = as_tensor(table.locks).to(device)

    def first(self, table: Table) -> int:
        return self._first[table.name]

    def _span(self, table: Table) -> slice:
        return slice(self.first(table), self.first(table) + len(table.rows))

    def _blocks(self, table: Table) -> Iterator[tuple[np.ndarray, torch.Tensor]]:
        on_device, step = self.rows[self._span(table), : self.size], MOVED // self.width
        for at in range(0, len(table.rows), step):
            yield table.rows[at : at + step], on_device[at : at + step]

    def not_finite(self) -> str | None:
        """The name of a table that has diverged. A sum needs no memory, and any such weight spoils it."""
        if self.rows.sum().isfinite():
            return None
        return next((table.name for table in self.tables if not self.rows[self._span(table)].sum().isfinite()), None)

    def pull(self) -> None:
        for table in self.tables:
            if table.locks is not None:
                for on_host, on_device in self._blocks(table):
                    torch.from_numpy(on_host).copy_(on_device)


def as_tensor(array: np.ndarray) -> torch.Tensor:
    """On the host. PyTorch has no read-only tensors, so such an array is copied."""
    return torch.from_numpy(np.require(array, requirements=["C", "W"]))
