"""The twin of the `simulate` command."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import _core
from .._types import Device, FilePath
from ._simulation import Simulation
from ._world import FilmOptions, Integrator, World, device_for

if TYPE_CHECKING:
    from typing_extensions import Unpack


def simulate(
    scene: FilePath | World,
    output: FilePath | None = None,
    *,
    points: FilePath | None = None,
    picture: FilePath | None = None,
    video: FilePath | None = None,
    duration: float | None = None,
    fps: float | None = None,
    integrator: Integrator | None = None,
    time_step: float | None = None,
    asset_root: FilePath | None = None,
    time: float | None = None,
    device: Device = "auto",
    **camera: Unpack[FilmOptions],
) -> Simulation:
    """Runs soft bodies to their end, as `trilume simulate` does, and returns them as they stand.

    `output`, `points` and `picture` show the last frame, or every frame if the name has a place for
    a number, as in "out_%04d.obj". If the run diverges, fails or is interrupted, numbered files
    stay, and the video and the last good frame are kept as NAME.partial.EXT.

    Args:
        scene: A scene file, or a `softbody.World`.
        output: A mesh file for the surface. Several bodies are joined, as named objects.
        points: An NPY or CSV file for each point's place, strain, stress and more.
        duration, fps, integrator, time_step: These take the place of the scene's.
        asset_root, time: As for `softbody.load_world`.
        camera: `softbody.FilmOptions`, which take the place of the scene's.

    >>> world = tl.softbody.World([tl.softbody.Body(cube, 0.5, "rubber")], duration=0.5)
    >>> tl.simulate(world, "fallen.obj").time
    0.5
    """
    outputs = {"output": output, "points": points, "picture": picture, "video": video}
    overrides = {
        "duration": duration,
        "fps": fps,
        "integrator": integrator,
        "time_step": time_step,
        "asset_root": asset_root,
        "time": time,
    }
    native = _core.simulate(device_for(scene, device), scene, outputs, {**overrides, **camera})
    return Simulation._wrap(native)
