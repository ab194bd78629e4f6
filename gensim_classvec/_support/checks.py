"""Checks on arguments."""

import math
from numbers import Integral, Real


def at_least(lowest: float, kind: type = Real, **values: object) -> None:
    for name, value in values.items():
        if not (isinstance(value, kind) and math.isfinite(value) and value >= lowest):  # type: ignore[arg-type, operator]
            raise ValueError(
                f"{name} must be {'an integer' if kind is Integral else 'a number'} of at least {lowest}, not {value!r}"
            )


def one_of(choices: tuple[object, ...], **values: object) -> None:
    for name, value in values.items():
        if value not in choices:
            raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
