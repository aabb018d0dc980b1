"""Scene files, and the `photons` and `merge` commands."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import _core
from .._errors import ArgumentError
from .._types import Device, FilePath
from ._detector import Detector, RunOptions
from ._results import Result, Summary
from ._sources import Source

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True, eq=False)
class Experiment:
    """A detector with its sources and options. `files` are those that they were read from."""

    detector: Detector
    sources: Sequence[Source]
    options: RunOptions = field(default_factory=RunOptions)
    files: Sequence[Path] = ()

    def propagate(
        self,
        *,
        hits: bool = True,
        channels: bool = True,
        final_photons: bool = False,
        **options: Unpack[RunOptions],
    ) -> Result:
        """As `Detector.propagate`. Options take the place of the experiment's own."""
        return self.detector.propagate(
            self._sources(),
            hits=hits,
            channels=channels,
            final_photons=final_photons,
            **self._with(options),
        )

    def propagate_to_files(
        self,
        output: FilePath | None = None,
        *,
        channels: FilePath | None = None,
        final_photons: FilePath | None = None,
        tracks: FilePath | None = None,
        overwrite: bool = False,
        **options: Unpack[RunOptions],
    ) -> Summary:
        """As `Detector.propagate_to_files`."""
        return self.detector.propagate_to_files(
            self._sources(),
            output,
            channels=channels,
            final_photons=final_photons,
            tracks=tracks,
            overwrite=overwrite,
            inputs=self.files,
            **self._with(options),
        )

    def _sources(self) -> Sequence[Source]:
        if not self.sources:
            raise ArgumentError("propagate: the experiment has no sources")
        return self.sources

    def _with(self, options: RunOptions) -> RunOptions:
        given: Any = {name: value for name, value in options.items() if value is not None}
        merged: RunOptions = self.options | given
        return merged


def load_experiment(
    path: FilePath,
    *,
    asset_root: FilePath | None = None,
    time: float | None = None,
    device: Device = "auto",
) -> Experiment:
    """Reads a scene file, and builds its detector. An error names the file and the line.

    Its meshes are loaded with `asset_root` and `time`, as by `trilume.load`.
    """
    parts = _core.load_experiment(path, device, asset_root=asset_root, time=time)
    parts["detector"] = Detector._wrap(parts["detector"])
    return Experiment(**parts)


def photons(
    scene: FilePath,
    output: FilePath | None = None,
    *,
    channels: FilePath | None = None,
    final_photons: FilePath | None = None,
    tracks: FilePath | None = None,
    overwrite: bool = False,
    asset_root: FilePath | None = None,
    time: float | None = None,
    device: Device = "auto",
    **options: Unpack[RunOptions],
) -> Summary:
    """Runs a scene file into NPY or CSV files, as the command does. `output` takes the hits.

    See `photon.Detector.propagate_to_files` and `photon.RunOptions`. For results in memory, use
    `photon.load_experiment(scene).propagate()`.
    """
    return load_experiment(
        scene, asset_root=asset_root, time=time, device=device
    ).propagate_to_files(
        output,
        channels=channels,
        final_photons=final_photons,
        tracks=tracks,
        overwrite=overwrite,
        **options,
    )


def merge(parts: Iterable[FilePath], output: FilePath) -> Summary:
    """Joins all the shards of one file, in any order, into the bytes that one run writes.

    Raises:
        FileError: A part is missing, repeated, changed, or from another scene, seed or version.
    """
    if isinstance(parts, str | bytes | os.PathLike):
        raise TypeError("merge: parts must be several paths, such as Path().glob('hits_*.npy')")
    return Summary(**_core.merge(parts, output))
