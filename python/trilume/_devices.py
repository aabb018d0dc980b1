"""Devices, threads and memory."""

import os
from dataclasses import dataclass

from . import _core
from ._types import Device

os.register_at_fork(after_in_child=_core.start_afresh)


@dataclass(frozen=True)
class DeviceInfo:
    """The CPU or one GPU.

    Attributes:
        name: Either "cpu" or "cuda:N".
        processors: CPU threads that this process may use, or the GPU's multiprocessors.
        problem: Why this build cannot run on the device, or None.
    """

    name: str
    model: str
    memory_bytes: int
    processors: int
    compute_capability: str | None
    problem: str | None


@dataclass(frozen=True)
class DeviceList:
    """What `list_devices` finds.

    Attributes:
        devices: The CPU, then every GPU.
        cuda_problem: Why no GPU is listed.
    """

    devices: tuple[DeviceInfo, ...]
    cuda_built: bool
    cuda_problem: str | None


@dataclass(frozen=True)
class MemoryUsage:
    """The bytes that Trilume's arrays, meshes and scenes hold on a device."""

    current_bytes: int
    peak_bytes: int


def list_devices() -> DeviceList:
    """Looks for devices, which starts the CUDA driver. A missing GPU is reported, never raised.

    >>> tl.list_devices().devices[0].name
    'cpu'
    """
    return _core.list_devices()


def best_device() -> str:
    """What "auto" stands for: the first usable GPU, or else "cpu"."""
    return _core.device_name("auto")


def configure(*, threads: int | None = None, memory_limit: int | None = None) -> None:
    """Sets limits for later calls. Those that are left out stay as they are.

    Args:
        threads: CPU threads for each call. The initial 0 means all that the process may use.
        memory_limit: The most bytes held on each device, for each thread that calls at the same
            time. What is read from files on the host counts too, such as a decoded texture. The
            initial 0 means the device's memory. What is held already does not count.

    >>> tl.configure(threads=1)  # in a DataLoader's worker_init_fn, say
    >>> tl.configure(threads=0)
    """
    _core.configure(threads=threads, memory_limit=memory_limit)


def memory_usage(device: Device = "auto", *, reset_peak: bool = False) -> MemoryUsage:
    """The memory in use on a device since the last `configure`, apart from calls under way."""
    return _core.memory_usage(device, reset_peak)


def release_cached_memory() -> None:
    """Hands back the freed memory that is kept for reuse, so that other libraries can have it."""
    _core.release_cached_memory()
