"""Where a model trains."""

import re

from ..._support.cores import thread_count
from ..._support.notices import needs
from ..cpu.backend import Threads
from ..cpu.forms import instruction_set
from ..engine.backend import Backend, CorpusPass
from ..gpu import limits
from .parts.part import Plan
from .state import ModelState

patched: str | None = None  # the device that `patch_gensim` was given


def checked(device: object) -> str:
    """A device's name, from that or from a `torch.device`. None is the patch's device, or else the CPU."""
    name = (patched or "cpu") if device is None else str(device)
    if not re.fullmatch(r"cpu|cuda(:\d+)?", name):
        raise ValueError(f"device must be 'cpu', 'cuda' or one such as 'cuda:1', not {device!r}")
    return name


def check_present(device: str) -> None:
    """That this machine has the device, and the libraries for it."""
    if device != "cpu":
        with needs("gpu"):
            from ..gpu.backend import find_device
        find_device(device)


def check(model: ModelState, plan: Plan) -> None:
    """Refuse, before the corpus is read, what the model's device cannot train."""
    device = checked(model.device)
    if device == "cpu":
        instruction_set()
    elif cause := limits.refusal(plan.options, model.vector_size, model.window if plan.uses_window else 0):
        raise ValueError(f"device={device!r} cannot train {cause}, or use device='cpu'")
    check_present(device)


def backend_for(model: ModelState, texts: CorpusPass) -> Backend:
    device = checked(model.device)
    if device == "cpu":
        return Threads(texts, thread_count(model.workers))
    from ..gpu.backend import Gpu

    return Gpu(texts, device)
