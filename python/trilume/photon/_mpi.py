"""Shards over MPI."""

from __future__ import annotations

import operator
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from .. import _core
from .._devices import list_devices
from .._errors import ArgumentError, DeviceError, Error, FileError
from .._types import Device, FilePath
from ._detector import RunOptions
from ._experiment import Experiment, load_experiment, merge
from ._results import Summary

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Value = TypeVar("_Value")


def run_shards(
    scene: FilePath | Callable[[str], Experiment],
    output: FilePath | None = None,
    *,
    channels: FilePath | None = None,
    shards: int | None = None,
    device: Device = "auto",
    comm: Any = None,
    overwrite: bool = False,
    asset_root: FilePath | None = None,
    time: float | None = None,
    **options: Unpack[RunOptions],
) -> Summary:
    """Shares a run among MPI ranks, and merges it into the files that one run would have written.

    Every rank calls it, and gets the run's summary, or an error if any rank fails. Shards lie
    beside the outputs, as NAME.shard-I-of-N.EXT, where all ranks must see them. They stay, and
    a restart skips those that are finished. It needs mpi4py: `pip install trilume[mpi]`.

    Args:
        scene: A scene file, or a function that builds an `Experiment` on a given device.
        output, channels: NPY or CSV files of the hits and of the channels.
        shards: Without it, one for each rank. Give it for a restart with another number of ranks.
        device: "auto" and "cuda" give the ranks on one machine its GPUs in turn.
        comm: Without it, `MPI.COMM_WORLD`.
        asset_root, time: As for `load_experiment`.
        options: Those of `RunOptions`.
    """
    try:
        from mpi4py import MPI
    except ImportError as error:
        raise Error(
            f"run_shards needs mpi4py and an MPI library: pip install trilume[mpi] ({error})"
        ) from None
    comm = MPI.COMM_WORLD if comm is None else comm
    count = comm.size if shards is None else operator.index(shards)
    targets = {
        name: Path(path) for name, path in (("output", output), ("channels", channels)) if path
    }
    if not targets or count < 1 or "shard" in options:
        raise ArgumentError(
            "run_shards: give output or channels, at least one of shards, and no shard"
        )
    machine = comm.Split_type(MPI.COMM_TYPE_SHARED)
    local_rank = machine.rank
    machine.Free()

    def run_own() -> None:
        if comm.rank >= count:
            return
        own = _device_for(device, local_rank)
        experiment = (
            scene(own)
            if callable(scene)
            else load_experiment(scene, asset_root=asset_root, time=time, device=own)
        )
        _core.require_distinct(list(targets.values()), experiment.files)
        for index in range(comm.rank, count, comm.size):
            paths: dict[str, Any] = {
                name: _shard_path(path, index, count) for name, path in targets.items()
            }
            for path in paths.values():
                _require_shard_or_nothing(path, overwrite)
            options["shard"] = (index, count)
            experiment.propagate_to_files(**paths, overwrite=overwrite, **options)

    def merge_all() -> list[Summary]:
        return [
            merge([_shard_path(target, index, count) for index in range(count)], target)
            for target in targets.values()
            if comm.rank == 0
        ]

    _on_all_ranks(comm, run_own)
    return _on_all_ranks(comm, merge_all)[0][0]


def _shard_path(path: Path, index: int, count: int) -> Path:
    return path.with_name(f"{path.stem}.shard-{index:0{len(str(count))}}-of-{count}{path.suffix}")


def _require_shard_or_nothing(path: Path, overwrite: bool) -> None:
    """The caller did not choose this name, so only a shard may be replaced under it."""
    if not overwrite and path.exists() and not Path(f"{path}.shard.json").exists():
        raise FileError(f"{path}: this is no finished shard; move it, or give overwrite=True", path)


def _device_for(device: Device, local_rank: int) -> str:
    if str(device) not in ("auto", "cuda"):
        return _core.device_name(device)
    found = list_devices()
    gpus = [each.name for each in found.devices[1:] if each.problem is None]
    if not gpus and str(device) == "cuda":
        raise DeviceError(f"run_shards: there is no usable GPU: {found.cuda_problem}")
    return gpus[local_rank % len(gpus)] if gpus else "cpu"


def _on_all_ranks(comm: Any, work: Callable[[], _Value]) -> list[_Value]:
    """Every rank's value. A failure on one is raised on all, so that none waits for ever."""
    try:
        value = work()
    except Exception as error:
        comm.allgather((None, f"rank {comm.rank}: {error}"))
        raise
    values, failures = zip(*comm.allgather((value, None)), strict=True)
    if any(failures):
        raise Error(next(failure for failure in failures if failure))
    return list(values)
