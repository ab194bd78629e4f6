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
WORK = HOME / "work"  # a copy of the tests, away from the Linux build
EXTRAS = "classifier", "keras", "topics", "cli", "report"
SETUP = runpy.run_path(str(ROOT / "setup.py"))
ENVIRONMENT = os.environ | {
    "WINEPREFIX": str(HOME / "wine"),
    "WINEPATH": str(PYTHON / "Library" / "bin"),
    "WINEDEBUG": "-all",
    # Microsoft's own C library, which comes with Python; and no debugger, which would wait for a person.
    "WINEDLLOVERRIDES": "ucrtbase=native,builtin;winedbg.exe=",
    "PYTHONUNBUFFERED": "1",
}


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
    needs = [need for need in needs if not need.startswith(project["name"])]
    wheels = "--platform", "win_amd64", "--python-version", "3.11", "--only-binary", ":all:", "--no-compile"
    quietly = "--quiet", "--no-warn-conflicts"
    run(sys.executable, "-m", "pip", "install", *quietly, "--target", PACKAGES, *wheels, "-r", requirements, *needs)
    subprocess.run(["wine", "winecfg", "-v", "win10"], env=ENVIRONMENT, check=True)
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
    if is_stale(product, [*extension.sources, *extension.depends, "setup.py"]):
        module, *forms = extension.sources
        includes = [f"-I{folder}" for folder in (*extension.include_dirs, PYTHON / "include")]
        flags = "-shared", "-DMS_WIN64", "-static-libgcc", *SETUP["MINGW_FLAGS"], *includes
        run("x86_64-w64-mingw32-gcc", *flags, module, *map(as_msvc, forms), PYTHON / "python311.dll", "-o", product)
    shutil.copy(product, PACKAGES.joinpath(*extension.name.split(".")).with_suffix(".pyd"))


def copy(folder, parent):
    shutil.rmtree(parent / folder, ignore_errors=True)
    shutil.copytree(folder, parent / folder, ignore=shutil.ignore_patterns("*.so", "__pycache__"))


def install_package():
    copy("gensim_classvec", PACKAGES)
    for folder in ("tests", "benchmarks", "examples"):
        copy(folder, WORK)
    shutil.copy("pyproject.toml", WORK)
    OBJECTS.mkdir(exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(build, SETUP["extensions"]()))


def under_wine(arguments):
    # Python under Wine cannot write to a file that it inherits, so its output is piped.
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = ["wine", PYTHON / "python.exe", "-m", "pytest", *arguments]
    with subprocess.Popen(command, cwd=WORK, env=ENVIRONMENT, **pipes) as process:
        while output := process.stdout.read1():
            sys.stdout.buffer.write(output)
            sys.stdout.flush()
    return process.returncode


if __name__ == "__main__":
    os.chdir(ROOT)
    install()
    install_package()
    sys.exit(under_wine(sys.argv[1:]))
