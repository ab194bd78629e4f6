"""Builds the extensions; the rest of the packaging is in pyproject.toml."""

from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

PACKAGE = Path("gensim_classvec")
# No -march: each form of the step names its own instructions, and forms.c chooses among them at run time.
GCC_FLAGS = ["-O3", "-g0"]
# Windows aligns the stack to 16 bytes, and gcc puts wider vectors on it as if it were aligned to their size.
MINGW_FLAGS = [*GCC_FLAGS, "-Wa,-muse-unaligned-vector-move"]
MSVC_FLAGS = ["/O2", "/std:c11"]
# MSVC can be told a file's instructions only on its command line.
MSVC_FORMS = {"avx2.c": "/arch:AVX2", "avx512.c": "/arch:AVX512"}


class BuildExtensions(build_ext):
    """Gives each compiler its own flags."""

    def build_extension(self, extension):
        kind = self.compiler.compiler_type
        extension.extra_compile_args = {"msvc": MSVC_FLAGS, "mingw32": MINGW_FLAGS}.get(kind, GCC_FLAGS)
        if kind == "msvc" and self.plat_name == "win-amd64":
            for source in [source for source in extension.sources if Path(source).name in MSVC_FORMS]:
                flags = [*MSVC_FLAGS, MSVC_FORMS[Path(source).name]]
                extension.extra_objects += self.compiler.compile([source], self.build_temp, extra_postargs=flags)
                extension.sources.remove(source)
        super().build_extension(extension)


def extension(path):
    """Each .pyx file is an extension. The kernel's has the forms of the step too."""
    forms = sorted(path.parent.glob("*.c")) if path.stem == "train" else []
    return Extension(
        ".".join(path.with_suffix("").parts),
        [source.as_posix() for source in (path, *forms)],
        include_dirs=[path.parent.as_posix(), (PACKAGE / "_support").as_posix()],
        depends=[header.as_posix() for header in path.parent.glob("*.h")],
    )


def extensions():
    return cythonize(
        list(map(extension, sorted(PACKAGE.rglob("*.pyx")))),
        build_dir="build/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
        },
    )


if __name__ == "__main__":
    setup(ext_modules=extensions(), cmdclass={"build_ext": BuildExtensions}, options={"build_ext": {"parallel": True}})
