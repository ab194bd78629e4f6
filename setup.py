"""Builds the extensions; the rest of the packaging is in pyproject.toml."""

import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

PACKAGE = Path("gensim_classvec")
# No -march: each form of the step names its own instructions, and forms.c chooses among them at run time.
FLAGS = ["/O2", "/std:c11"] if sys.platform == "win32" else ["-O3", "-g0"]


def extension(path):
    """Each .pyx file is an extension. The kernel's has the forms of the step too."""
    forms = sorted(path.parent.glob("*.c")) if path.stem == "train" else []
    return Extension(
        ".".join(path.with_suffix("").parts),
        [source.as_posix() for source in (path, *forms)],
        include_dirs=[path.parent.as_posix(), (PACKAGE / "_support").as_posix()],
        depends=[header.as_posix() for header in path.parent.glob("*.h")],
        extra_compile_args=FLAGS,
    )


setup(
    options={"build_ext": {"parallel": True}},
    ext_modules=cythonize(
        list(map(extension, sorted(PACKAGE.rglob("*.pyx")))),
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
