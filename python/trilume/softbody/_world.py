"""What a simulation starts from. Names and defaults are those of a scene file."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from math import inf
from typing import Literal, TypeAlias, TypedDict

from .. import _core
from .._mesh import Mesh
from .._model import Model
from .._types import ArrayLike, Device, FilePath
from ._material import Material

Integrator: TypeAlias = Literal["verlet", "euler", "rk4", "implicit"]
Surface: TypeAlias = Literal["auto", "mesh", "rebuilt", "surfels"]


@dataclass(frozen=True, eq=False)
class Keyframe:
    """Where a pin is at one time, relative to where it started.

    Attributes:
        rotate: The rotation is about x, then y, then z, through the pin's centre.
    """

    time: float
    _: KW_ONLY
    translate: ArrayLike = (0, 0, 0)
    rotate: ArrayLike = (0, 0, 0)


@dataclass(frozen=True, eq=False)
class Pin:
    """Holds the points that start in a box. Of several pins round a point, the last has it.

    Attributes:
        min, max: The box's corners, which may be infinite.
        axes: The axes along which the points are held.
        path: The pin moves at constant speed from each keyframe to the next, starting at time 0.
        velocity: A steady motion, which adds to the path.
        center: What it turns about; without it, the centre of mass of its points.
        release: The time at which it lets go.
    """

    min: ArrayLike
    max: ArrayLike
    _: KW_ONLY
    axes: str = "xyz"
    path: Sequence[Keyframe] = ()
    velocity: ArrayLike = (0, 0, 0)
    center: ArrayLike | None = None
    release: float = inf


@dataclass(frozen=True, eq=False)
class Force:
    """A total force in newtons, shared by mass among the points that start in a box."""

    force: ArrayLike
    _: KW_ONLY
    min: ArrayLike = (-inf, -inf, -inf)
    max: ArrayLike = (inf, inf, inf)
    start: float = 0
    stop: float = inf


@dataclass(frozen=True, eq=False)
class Cut:
    """At one time, breaks every bond of a body that passes through a disc."""

    center: ArrayLike
    normal: ArrayLike
    _: KW_ONLY
    radius: float = inf
    time: float = 0


@dataclass(frozen=True, eq=False)
class Body:
    """A mesh, where it stands, to be filled with points.

    Attributes:
        mesh: A `Model` is flattened.
        spacing: The distance between the points that fill the mesh.
        material: One of your own, or one of `preset_names()`.
        drag: Linear drag, in 1/s. It adds a force of -drag * mass * velocity.
        friction: The coefficient of friction against bodies, where the lesser of the two counts.
        self_contact: Whether its parts collide with each other.
        spin: The initial angular velocity about its centre of mass, in degrees a second.
        surface: "mesh" carries its own along, "rebuilt" makes one afresh round the points, and
            "surfels" gives them discs. "auto" is its own until it first breaks or melts.
        refine: Whether its own mesh gets more vertices, after those that it has, until no edge is
            longer than two spacings. An edge stays straight however the body bends.
        color: The colour that pictures show in place of the mesh's own: sRGB from 0 to 1, or text
            such as "#e07a5f".
    """

    mesh: Mesh | Model
    spacing: float
    material: Material | str
    _: KW_ONLY
    name: str = ""
    drag: float = 0
    friction: float = 0.3
    self_contact: bool = True
    velocity: ArrayLike = (0, 0, 0)
    spin: ArrayLike = (0, 0, 0)
    temperature: float = 20
    pins: Sequence[Pin] = ()
    forces: Sequence[Force] = ()
    cuts: Sequence[Cut] = ()
    surface: Surface = "auto"
    refine: bool = False
    color: ArrayLike | str | None = None


@dataclass(frozen=True)
class Ground:
    """The plane z = `height`, which is solid below. Points that touch it take its `temperature`."""

    height: float = 0
    _: KW_ONLY
    friction: float = 0.3
    temperature: float | None = None


@dataclass(frozen=True, eq=False)
class Obstacle:
    """A mesh that stays put. It may be open, and both of its sides are solid."""

    mesh: Mesh | Model
    _: KW_ONLY
    friction: float = 0.3
    temperature: float | None = None
    color: ArrayLike | str | None = None


@dataclass(frozen=True, eq=False)
class Heater:
    """Brings whatever is in a box to a temperature. The difference falls as exp(-rate * time)."""

    temperature: float
    _: KW_ONLY
    min: ArrayLike = (-inf, -inf, -inf)
    max: ArrayLike = (inf, inf, inf)
    rate: float = inf
    start: float = 0
    stop: float = inf


class FilmOptions(TypedDict, total=False):
    """How pictures are taken, with the defaults. Up is +z.

    Attributes:
        size ((1280, 720)): Width and height.
        eye, look_at: Without them, the camera frames the bodies with room for their motion.
        fov (30): The vertical field of view.
        samples (8): The number of samples for each pixel.
    """

    size: tuple[int, int]
    eye: ArrayLike
    look_at: ArrayLike
    fov: float
    samples: int


@dataclass(frozen=True, eq=False)
class World:
    """Bodies and their surroundings. `dataclasses.replace` gives a changed copy.

    Attributes:
        duration, fps: They set the frames. The first is the start, and the last is at `duration`.
        time_step: The longest step, in place of the stable one that is otherwise found; with the
            implicit integrator, in place of a frame.
        files: The files that it was read from, which `trilume.simulate` never replaces.
    """

    bodies: Sequence[Body]
    _: KW_ONLY
    duration: float = 1
    fps: float = 30
    gravity: ArrayLike = (0, 0, -9.81)
    integrator: Integrator = "verlet"
    time_step: float | None = None
    ground: Ground | None = None
    obstacles: Sequence[Obstacle] = ()
    heaters: Sequence[Heater] = ()
    camera: FilmOptions = field(default_factory=FilmOptions)
    files: Sequence[FilePath] = ()

    def __post_init__(self) -> None:
        bodies = [self.bodies] if isinstance(self.bodies, Body) else self.bodies
        object.__setattr__(self, "bodies", tuple(bodies))


def load_world(
    path: FilePath,
    *,
    asset_root: FilePath | None = None,
    time: float | None = None,
    device: Device = "auto",
) -> World:
    """Reads a scene file and its meshes. An error names the file and the line.

    The meshes are loaded with `asset_root` and `time`, as by `trilume.load`.
    """
    return _core.load_world(device, path=path, asset_root=asset_root, time=time)


def device_for(world: object, device: Device) -> Device:
    """For a world, "auto" is where its first body's mesh is."""
    if device == "auto" and isinstance(world, World) and world.bodies:
        mesh = getattr(world.bodies[0], "mesh", None)
        return mesh.device if isinstance(mesh, Mesh | Model) else device
    return device
