"""Which of the kernel's forms, one for each instruction set, this processor runs."""

import os

from ..kernel.train import supports

FORMS = ("avx512", "avx2", "neon", "portable")


def instruction_sets() -> list[str]:
    """The forms of the kernel that this processor can run, fastest first."""
    return [form for form in FORMS if supports(form)]


def instruction_set() -> str:
    """The form of the kernel in use: the fastest, unless the environment variable `CLASSVEC_SIMD` names another."""
    available = instruction_sets()
    form = os.environ.get("CLASSVEC_SIMD", "").lower() or available[0]
    if form not in available:
        raise ValueError(f"CLASSVEC_SIMD={form} is not among the forms that this processor runs: {available}")
    return form
