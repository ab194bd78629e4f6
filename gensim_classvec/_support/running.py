"""Running a program as Python itself does. `runpy` takes its `__main__` away as soon as its last line has run."""

import builtins
import os
import pkgutil
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader, SourcelessFileLoader
from importlib.util import find_spec, module_from_spec
from types import CodeType, ModuleType

_replaced: list[ModuleType] = []  # kept alive, since their functions are still running


def _module_spec(name: str) -> ModuleSpec | None:
    try:
        spec = find_spec(name)
    except ModuleNotFoundError:
        return None
    return spec if spec is None or spec.submodule_search_locations is None else find_spec(f"{name}.__main__")


def _program(name: str, as_module: bool) -> tuple[ModuleType, CodeType | None]:
    """Its empty module and its code. `sys.path` and `sys.argv` are set as it would find them."""
    path = os.path.abspath(name)
    first = slice(0 if getattr(sys.flags, "safe_path", False) else 1)
    if as_module:
        spec = _module_spec(name)
        sys.argv[0] = spec and spec.origin or name
    elif finder := pkgutil.get_importer(path):  # a folder or a zip archive
        sys.path[first], spec = [path], finder.find_spec("__main__")  # type: ignore[call-arg]
    elif os.path.exists(path):
        sys.path[first] = [os.path.dirname(os.path.realpath(path))][first]
        loader = (SourcelessFileLoader if path.endswith(".pyc") else SourceFileLoader)("__main__", path)
        module = ModuleType("__main__")
        vars(module).update(__file__=path, __loader__=loader, __cached__=None)
        is_source = isinstance(loader, SourceFileLoader)
        return module, compile(
            loader.get_data(path), path, "exec", dont_inherit=True
        ) if is_source else loader.get_code("__main__")
    else:
        spec = None
    if spec is None:
        sys.exit(f"gensim_classvec.patch: there is no {'module' if as_module else 'script'} {name}")
    return module_from_spec(spec), spec.loader.get_code(spec.name)  # type: ignore[union-attr]


def as_main(name: str, as_module: bool) -> None:
    module, code = _program(name, as_module)
    if code is None:
        sys.exit(f"gensim_classvec.patch: {name} has no code to run")
    vars(module).update(__name__="__main__", __builtins__=builtins)
    _replaced.append(sys.modules["__main__"])
    sys.modules["__main__"] = module
    try:
        exec(code, vars(module))
    except Exception as error:
        traceback = error.__traceback__ and error.__traceback__.tb_next  # without this function's frame
        sys.excepthook(type(error), error.with_traceback(traceback), traceback)
        sys.exit(1)
