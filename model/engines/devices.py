"""Chooses where networks run. PyTorch takes seconds to import, so only a GPU's driver brings it."""

import ctypes
import logging
import os
import sys
from functools import cache

from coattend.model.errors import ModelError


def choose_device(device: str) -> str:
    if device not in ("auto", "cpu", "cuda"):
        raise ModelError(f"The device must be auto, cpu or cuda, not {device!r}.")
    if device == "cpu" or (device == "auto" and not _has_driver()):
        return "cpu"
    if device == "cuda" and (fault := _gpu_fault()):
        raise ModelError(f"The device cuda was asked for, but {fault}.")
    return _best_device()


@cache
def _best_device() -> str:
    if fault := _gpu_fault():
        logging.getLogger("coattend").warning("Using the CPU, as %s.", fault)
        return "cpu"
    import torch

    # Some of PyTorch's operators, one of match-lstm's among them, would compile a Triton kernel on
    # first use, which needs a C compiler. Its prebuilt kernels do the same work.
    if native := getattr(torch.backends, "python_native", None):  # older releases have none
        native.triton.disable()
    return "cuda"


def _gpu_fault() -> str | None:
    """PyTorch calls a GPU available even where it has no kernels for it, so one is tried."""
    import torch

    if not torch.cuda.is_available():
        return "PyTorch finds no CUDA GPU"
    try:
        torch.ones(1, device="cuda").item()
    except RuntimeError as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        return f"PyTorch {torch.__version__} cannot run on this GPU: {cause}"
    return None


def _has_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


def cores() -> int:
    """How many threads are worth running: OMP_NUM_THREADS, or the cores this process may use."""
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
