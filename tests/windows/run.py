"""Builds the package for Windows and runs pytest under Wine, with these arguments. See `make test-windows`.

MinGW compiles the Cython modules. clang compiles the forms of the step as MSVC would, with setup.py's flags for MSVC,
so the branches of the C code that only MSVC takes are run too.
"""

import os
import runpy
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import tomllib

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
HOME = ROOT / ".venv-windows"
PYTHON = HOME / "python"
PACKAGES = PYTHON / "Lib" / "site-packages"
OBJECTS = HOME / "objects"
EXTRAS = "classifier", "cli", "report"
SETUP = runpy.run_path(str(ROOT / "setup.py"))


def run(*command):
    subprocess.run(command, check=True)


def is_stale(product, sources):
    return not product.exists() or any(os.path.getmtime(source) > product.stat().st_mtime for source in sources)


def install():
    """Python for Windows, and wheels of what the package and its tests need."""
    done, requirements = HOME / "installed", HERE / "requirements.txt"
    if not is_stale(done, [ROOT / "pyproject.toml", requirements]):
        return
    shutil.rmtree(PYTHON, ignore_errors=True)
    run("micromamba", "create", "-qy", "--prefix", PYTHON, "--platform", "win-64", "-c", "conda-forge", "python=3.11")
    shutil.rmtree(PYTHON / "lib", ignore_errors=True)  # laid out for Linux, and one name with Lib on Windows
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needs = [*project["dependencies"], *(need for extra in EXTRAS for need in project["optional-dependencies"][extra])]
    wheels = "--platform", "win_amd64", "--python-version", "3.11", "--only-binary", ":all:", "--no-compile"
    quietly = "--quiet", "--no-warn-conflicts"
    run(sys.executable, "-m", "pip", "install", *quietly, "--target", PACKAGES, *wheels, "-r", requirements, *needs)
    done.touch()


def as_msvc(source):
    product = OBJECTS / f"{Path(source).stem}.obj"
    flags = [*SETUP["MSVC_FLAGS"], *SETUP["MSVC_FORMS"].get(Path(source).name, "").split()]
    without_microsofts_files = "/GS-", "/Zl", "/Gs1000000", "/clang:-ffreestanding", f"/I{HERE / 'include'}"
    always_in_msvc = "/clang:-mprfchw", "/clang:-mxsave"
    compiler = "clang", "--driver-mode=cl", "--target=x86_64-pc-windows-msvc"
    run(*compiler, *flags, *without_microsofts_files, *always_in_msvc, "/c", f"/Fo{product}", "--", source)
    return product


def build(extension):
    product = OBJECTS / f"{extension.name}.pyd"
    if is_stale(product, [*extension.sources, *extension.depends, __file__]):
        module, *forms = extension.sources
        includes = [f"-I{folder}" for folder in (*extension.include_dirs, PYTHON / "include")]
        flags = "-shared", "-DMS_WIN64", "-static-libgcc", *SETUP["MINGW_FLAGS"], *includes
        run("x86_64-w64-mingw32-gcc", *flags, module, *map(as_msvc, forms), PYTHON / "python311.dll", "-o", product)
    shutil.copy(product, PACKAGES.joinpath(*extension.name.split(".")).with_suffix(".pyd"))


def install_package():
    shutil.rmtree(PACKAGES / "gensim_classvec", ignore_errors=True)
    shutil.copytree("gensim_classvec", PACKAGES / "gensim_classvec", ignore=shutil.ignore_patterns("*.so"))
    OBJECTS.mkdir(exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(build, SETUP["extensions"]()))


def under_wine(arguments):
    wine = {"WINEPREFIX": str(HOME / "wine"), "WINEDEBUG": "-all", "WINEPATH": str(PYTHON / "Library" / "bin")}
    # The checkout, which holds the Linux build, stays off the path of every process.
    python = {"PYTHONSAFEPATH": "1", "PYTHONUNBUFFERED": "1", "OMP_NUM_THREADS": "1"}
    # Python under Wine cannot write to a file that it inherits, so its output is piped.
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = ["wine", PYTHON / "python.exe", "-m", "pytest", *arguments]
    with subprocess.Popen(command, env=os.environ | wine | python, **pipes) as process:
        while output := process.stdout.read1():
            sys.stdout.buffer.write(output)
            sys.stdout.flush()
    return process.returncode


if __name__ == "__main__":
    os.chdir(ROOT)
    install()
    install_package()
    sys.exit(under_wine(sys.argv[1:]))
