"""Detectors, and what can be done with them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import numpy as np
import numpy.typing as npt

from .. import _core
from .._camera import Camera
from .._camera import fields_of as camera_fields
from .._image import Image
from .._types import ArrayLike, Device, FilePath, Float64Array
from ._optics import Response
from ._results import Channels, Photons, Result, Summary
from ._solids import Names, Solid, fields_of
from ._sources import Source, prepared, whole

if TYPE_CHECKING:
    from typing_extensions import Unpack


class RunOptions(TypedDict, total=False):
    """The keyword arguments of a run, with their defaults. They give the same bytes on any device.

    Attributes:
        seed (0): Random numbers depend on it, the event and the photon alone.
        photons: In place of the counts of the isotropic sources and beams, which share it.
        max_steps (1000): A photon that has taken so many stops, with no terminal flag.
        weighted (False): Whether absorption lowers a photon's weight, while that is above 1e-4,
            instead of ending it. A photon may then give several hits.
        first_scatter ("free"): A run that forces a scatter in the first step, and one that forbids
            it, add up to the whole in their hits' weights.
        velocity ("group"): Or "phase", as in Chroma.
        repeats (1): Event e becomes so many independent ones, numbered from e * repeats.
        readouts (1): Independent read-outs of each event.
        acceptance (1): A channel accepts a hit with this probability, times the hit's weight.
        sparse (False): Whether channels that were not hit are left out.
        track_count (0): How many of each event's photons have their steps recorded.
        shard: (I, N): only part I of N of the photons, counted from 0.
    """

    seed: int
    photons: int | float
    max_steps: int
    weighted: bool
    first_scatter: Literal["free", "force", "forbid"]
    velocity: Literal["group", "phase"]
    repeats: int
    readouts: int
    acceptance: float
    sparse: bool
    track_count: int
    shard: tuple[int, int]


@dataclass(frozen=True, eq=False)
class HybridPicture:
    """The picture of `Detector.render_hybrid`. Both arrays are (H, W, 3).

    Attributes:
        color: uint8 sRGB.
        exitance: float32: the fraction of the light's photons that each square millimetre reflects.
    """

    color: Image
    exitance: Image

    def _repr_png_(self) -> bytes:
        return self.color._repr_png_()


class Detector:
    """Solids, checked and made ready on a device.

    It turns flipped faces and mirrored parts. It warns of solids that are open or wholly inside
    out, and of faces that coincide.

    Args:
        responses: By channel type, or one for all. With none, a hit has its time and charge 1.
        device: Without it, the first mesh's. Meshes on another are copied.
    """

    def __init__(
        self,
        solids: Solid | Iterable[Solid],
        *,
        responses: Response | Mapping[int, Response] | None = None,
        device: Device | None = None,
    ) -> None:
        given = list(solids) if isinstance(solids, Iterable) else [solids]
        for solid in given:
            if not isinstance(solid, Solid):
                raise TypeError(f"Detector: solids must be of Solid, not {type(solid).__name__}")
        if device is None:
            device = getattr(given[0].mesh, "device", "auto") if given else "auto"
        if isinstance(responses, Response):
            responses = {solid.channel_type: responses for solid in given if solid.sensor}
        name = _core.device_name(device)
        self._materials, surfaces = Names("material"), Names("surface")
        fields = [
            fields_of(solid, index, self._materials, surfaces, name)
            for index, solid in enumerate(given)
        ]
        self._native = _core.make_detector(
            name, self._materials.things, surfaces.things, fields, dict(responses or {})
        )

    @classmethod
    def _wrap(cls, native: _core.Detector) -> Detector:
        detector = cls.__new__(cls)
        detector._materials, detector._native = Names("material"), native
        return detector

    @property
    def device(self) -> str:
        """Either "cpu" or "cuda:N"."""
        return self._native.device

    @property
    def channel_ids(self) -> npt.NDArray[np.int32]:
        """(C,), rising: the order of channels in every result."""
        return np.array(self._native.channel_ids, np.int32)

    @property
    def channel_types(self) -> npt.NDArray[np.int32]:
        return np.array(self._native.channel_types, np.int32)

    @property
    def channel_positions(self) -> Float64Array:
        """(C, 3): the middle of the box round the mesh of each channel's first placement."""
        return np.array(self._native.channel_positions, np.float64).reshape(-1, 3)

    def propagate(
        self,
        sources: Source | Iterable[Source],
        *,
        hits: bool = True,
        channels: bool = True,
        final_photons: bool = False,
        **options: Unpack[RunOptions],
    ) -> Result:
        """Emits the sources' photons, and follows each to its end.

        The flags say which results to make, and the options are those of `RunOptions`. Only the
        results take memory that grows with the number of photons.
        """
        wanted = {"hits": hits, "channels": channels, "final_photons": final_photons}
        for name, flag in wanted.items():
            if not isinstance(flag, int | np.bool_):
                raise TypeError(f"propagate: {name} must be True or False; see propagate_to_files")
        return Result(
            **_core.propagate(self._native, self._prepare(sources), _counts(options) | wanted)
        )

    def propagate_to_files(
        self,
        sources: Source | Iterable[Source],
        output: FilePath | None = None,
        *,
        channels: FilePath | None = None,
        final_photons: FilePath | None = None,
        tracks: FilePath | None = None,
        overwrite: bool = False,
        inputs: Iterable[FilePath] = (),
        **options: Unpack[RunOptions],
    ) -> Summary:
        """As `propagate`, in bounded memory, into NPY or CSV files. `output` takes the hits.

        Files appear whole or not at all; after a failure, what was finished is kept as
        NAME.partial.EXT. With `shard`, each gets a record for `trilume.merge`.

        Args:
            tracks: Takes those of 100 photons in each event, unless `track_count` says otherwise.
            overwrite: Whether to replace a finished shard. Otherwise one of this run is skipped,
                and one of another is an error.
            inputs: Files that must not be replaced.
        """
        given = self._prepare(sources)
        return Summary(
            **_core.propagate_to_files(self._native, given, _counts(options), **locals())
        )

    def make_camera(
        self,
        *,
        width: int = 1280,
        height: int = 960,
        eye: ArrayLike | None = None,
        look_at: ArrayLike | None = None,
        up: ArrayLike | None = None,
        fov: float = 30,
    ) -> Camera:
        """As `Scene.make_camera`, with z up."""
        return self._native.make_camera(**locals())

    def render_event(
        self,
        channels: Channels | ArrayLike | None = None,
        camera: Camera | None = None,
        *,
        event: int | None = None,
        color_by: Literal["charge", "time"] = "charge",
        scale: tuple[float, float] | None = None,
        tracks: Photons | None = None,
        track_width: float = 1.5,
        background: ArrayLike | None = None,
        samples: int = 8,
        layers: int = 10,
    ) -> Image:
        """Draws the detector, with sensors from blue through green to yellow.

        Args:
            channels: A result's; or one value for each channel, with NaN to leave it faint.
            event: Which of the channels and the tracks to show; without it, the first.
            scale: The values at the ends of the colours; without it, the least and the greatest.
            tracks: A result's, which are drawn in the colours of their wavelengths.
            layers: How many of the nearest surfaces along a ray are blended.
        """
        listed = [
            rows.event.numpy()
            for rows in (tracks, channels)
            if isinstance(rows, Photons | Channels)
        ]
        if event is None:
            event = min((int(events.min()) for events in listed if events.size), default=0)
        if tracks is not None:
            shown = tracks.event.numpy() == event
            arrays: dict[str, Any] = {name: array[shown] for name, array in vars(tracks).items()}
            tracks = Photons(**arrays)
        view = camera_fields(camera or self.make_camera(), "render_event")
        options = {**locals(), "channels": [] if channels is None else channels}
        options["tracks"] = None if tracks is None else prepared(tracks, {}, "render_event")
        return Image(_core.render_event(self._native, view, **options))

    def render_hybrid(
        self,
        light: ArrayLike,
        camera: Camera | None = None,
        *,
        photons: int | float = 1_000_000,
        samples: int = 16,
        wavelengths: ArrayLike = (685, 545, 445),
        max_steps: int = 100,
        seed: int = 0,
        exposure: float = 1,
    ) -> HybridPicture:
        """Draws the detector by the light of a point, through all of its optics.

        Photons from the light, and rays from the camera, are followed to their first diffuse
        reflection. A ray shows the light that its triangle reflects on that side.

        Args:
            photons, samples: How many photons, and rays for each pixel, at each wavelength.
            wavelengths: Those that are shown as red, green and blue.
            exposure: Multiplies a brightness at which the brightest hundredth is white.
        """
        view = camera_fields(camera or self.make_camera(), "render_hybrid")
        photons = whole(photons)
        pictures = _core.render_hybrid(self._native, view, **locals())
        return HybridPicture(**{name: Image(pixels) for name, pixels in pictures.items()})

    def _prepare(self, sources: Source | Iterable[Source]) -> list[object]:
        given = sources if isinstance(sources, Iterable) else [sources]
        return [prepared(source, self._materials.of, "propagate") for source in given]

    def __repr__(self) -> str:
        triangles = self._native.triangle_count
        return (
            f"<Detector on {self.device}: {triangles} triangles, {len(self.channel_ids)} channels>"
        )


def _counts(options: Mapping[str, object]) -> dict[str, object]:
    return {name: whole(value) for name, value in options.items()}
