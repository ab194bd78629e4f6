"""Builds the extensions; the rest of the packaging is in pyproject.toml."""

import sys

from Cython.Build import cythonize
from setuptools import Extension, setup

KERNEL = "gensim_classvec/_kernel"
FORMS = [f"{KERNEL}/{name}.c" for name in ("forms", "avx512", "avx2", "neon", "portable", "scalar")]
# No -march: each form names its own instructions, and forms.c chooses among them at run time.
FLAGS = ["/O2", "/std:c11"] if sys.platform == "win32" else ["-O3", "-g0"]


def extension(name, sources=()):
    return Extension(
        f"gensim_classvec._kernel.{name}",
        [f"{KERNEL}/{name}.pyx", *sources],
        include_dirs=[KERNEL],
        depends=[f"{KERNEL}/block.h", f"{KERNEL}/step.h"] if sources else [],
        extra_compile_args=FLAGS,
    )


setup(
    options={"build_ext": {"parallel": True}},
    ext_modules=cythonize(
        [
            *map(extension, ("arrays", "encode", "hashes", "layers", "linear", "ngrams", "rows", "uses", "words")),
            extension("train", FORMS),
        ],
        build_dir="build/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
        },
    ),
)
