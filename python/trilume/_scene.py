"""Scenes, with their queries and their renderer."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, SupportsFloat, SupportsIndex, overload

import numpy as np
import numpy.typing as npt

from . import _core
from ._array import Array
from ._camera import Camera, elevation_range, fields_of
from ._errors import ArgumentError
from ._image import Image, ImageStack
from ._mesh import Mesh
from ._model import Model, flattened, meshes_among
from ._rays import RayBundle, unbundled
from ._render import Rendering, RenderOptions, preview
from ._results import AllHits, Distances, Hits, MixedSamples, SurfaceSamples
from ._transforms import for_each_axis
from ._types import ArrayLike, Device, Float64Array, SignRule, Vector

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Scene:
    """Meshes and their placements, with the bounding volume hierarchy (BVH) that queries use.

    Queries take arrays of any library, type and device, with any leading axes, which the results
    keep. Those on the scene's device that are float32 and contiguous are read in place. An `out`
    array must be contiguous there, with the result's own type and shape, and is itself returned.

    Args:
        meshes: One mesh or `Model`, or several, which the scene shares. A model gives an instance
            for each of its `placements()`. With `transforms` or `mesh_indices`, it is instead
            flattened, and counts as one mesh.
        transforms: (I, 4, 4): an affine matrix for each instance. Without it, each mesh stays
            where it stands.
        mesh_indices: (I,): the mesh of each instance. Without it, all are of the only mesh, or
            else instance i is of mesh i.
        device: The default is the first mesh's. Meshes on another are copied.

    >>> row = tl.Scene(cube, [tl.translation([x, 0, 0]) for x in (0, 3, 6)])
    >>> row.raycast([[3, 0, 5], [6, 0, 5]], [0, 0, -1]).instance.tolist()
    [1, 2]
    """

    _native: _core.Scene

    def __init__(
        self,
        meshes: Mesh | Model | Iterable[Mesh | Model],
        transforms: ArrayLike | None = None,
        mesh_indices: ArrayLike | None = None,
        *,
        device: Device | None = None,
    ) -> None:
        given = tuple(meshes) if isinstance(meshes, Iterable) else (meshes,)
        meshes_among([each for each in given if not isinstance(each, Model)], "Scene")
        if device is None:
            device = given[0].device if given else "auto"
        given = tuple(each.to(device) for each in given)
        self._models: tuple[Model, ...] = ()
        self._has_refitted = False
        if transforms is None and mesh_indices is None and any(isinstance(e, Model) for e in given):
            self._models = tuple(each if isinstance(each, Model) else Model(each) for each in given)
            self._native = _core.make_model_scene([each._native for each in self._models], device)
            self._meshes = tuple(map(Mesh._wrap, self._native.meshes))
        else:
            self._meshes = tuple(map(flattened, given))
            natives = [mesh._native for mesh in self._meshes]
            self._native = _core.make_scene(natives, transforms, mesh_indices, device)

    @property
    def device(self) -> str:
        """Either "cpu" or "cuda:N"."""
        return self._native.device

    @property
    def meshes(self) -> tuple[Mesh, ...]:
        return self._meshes

    @property
    def transforms(self) -> Float64Array:
        """The (I, 4, 4) matrices of the instances. They are read-only: see `set_transforms`."""
        return Array(self._native.transforms).numpy()

    @property
    def mesh_indices(self) -> npt.NDArray[np.int32]:
        """The (I,) indices of the instances' meshes, read-only."""
        return Array(self._native.mesh_indices).numpy()

    @property
    def triangle_count(self) -> int:
        """The number of triangles, summed over all instances."""
        return self._native.triangle_count

    @property
    def origin(self) -> Vector:
        """The point that float32 is relative to. See `needs_float64`."""
        return self._native.origin

    @property
    def needs_float64(self) -> bool:
        """Whether float32 is too coarse, as it is with an `origin` or with meshes far apart.

        Rays and points should then be given in float64, and points come back in float64.
        """
        return self._native.needs_float64

    @property
    def nbytes(self) -> int:
        """The memory that the BVH takes, apart from the meshes."""
        return self._native.size_bytes

    def bounds(self, *, padding: float | None = None) -> Float64Array:
        """The lowest and highest corner of a box round all triangles.

        It is tight for a model, and otherwise unless an instance is turned. `padding` grows it on
        every side by that share of its longest side.
        """
        if padding is None:
            return np.array(self._native.bounds)
        return np.array(_core.padded_bounds(self._native, {"padding": padding}))

    def refit(self, positions: ArrayLike | None = None, *, mesh: int | None = None) -> None:
        """Follows vertices that have moved, several times faster than a new scene is built.

        `positions` are first copied into the mesh. Without them, it takes what has been written
        to the meshes' own `positions`. Other scenes of the same mesh need a refit of their own.

        >>> scene.refit(cube.positions * 2)
        >>> float(scene.raycast([0, 0, 5], [0, 0, -1]).t)
        3.0
        """
        self._native.refit(positions, mesh)
        self._has_refitted = True

    def set_transforms(self, transforms: ArrayLike) -> None:
        """Moves the instances, with (I, 4, 4) matrices. On an error, the scene stays as it was."""
        self._native.set_transforms(transforms)

    def raycast(
        self,
        origins: ArrayLike | RayBundle,
        directions: ArrayLike | None = None,
        *,
        t_min: SupportsFloat | None = None,
        t_max: SupportsFloat = np.inf,
        intervals: ArrayLike | None = None,
        skip_triangles: ArrayLike | None = None,
        skip_instances: ArrayLike | None = None,
        out: Hits | Mapping[str, ArrayLike] | None = None,
    ) -> Hits:
        """Finds the closest hit of each ray. No ray slips between triangles that share an edge.

        The arrays broadcast, so one origin can serve many directions. Rays of shape (H, W, 3) that
        form a picture are faster than the same in one list.

        Args:
            origins: (..., 3); or a `RayBundle`, with no `directions`.
            directions: (..., 3), of any length. A ray that is not finite or has none misses.
            t_min, t_max: Hits count between these, both included, in units of the direction.
                Without a t_min, a ray passes the surface that it starts on; 0 counts that too.
            intervals: (..., 2): each ray's own explicit t_min and t_max, within those.
            skip_triangles: A triangle for each ray to pass through, or -1 for none.
            skip_instances: That triangle's instance, where the scene has several.
            out: Arrays to write some of the results to, by name; or earlier hits, to reuse.

        >>> hits = scene.raycast([0, 0, 5], [[0, 0, -1], [0, 0, -2], [1, 0, 0]])
        >>> hits.t.tolist()
        [4.0, 2.0, inf]
        """
        rays = _rays(locals())
        if out is not None:
            rays["out"] = _by_name(out, Hits, "raycast")
        return _core.raycast(self._native, rays)

    def raycast_any(
        self,
        origins: ArrayLike | RayBundle,
        directions: ArrayLike | None = None,
        *,
        t_min: SupportsFloat | None = None,
        t_max: SupportsFloat = np.inf,
        intervals: ArrayLike | None = None,
        skip_triangles: ArrayLike | None = None,
        skip_instances: ArrayLike | None = None,
        out: ArrayLike | None = None,
    ) -> Array:
        """Whether each ray hits anything, as bool. It takes `raycast`'s arguments, and is faster.

        >>> scene.raycast_any([0, 0, 5], [0, 0, -1], t_max=3).tolist()
        False
        """
        rays = _rays(locals())
        rays["out"] = {"out": out}
        return _core.raycast_any(self._native, rays)

    def raycast_count(
        self,
        origins: ArrayLike | RayBundle,
        directions: ArrayLike | None = None,
        *,
        t_min: SupportsFloat | None = None,
        t_max: SupportsFloat = np.inf,
        intervals: ArrayLike | None = None,
        skip_triangles: ArrayLike | None = None,
        skip_instances: ArrayLike | None = None,
        out: ArrayLike | None = None,
    ) -> Array:
        """How often each ray crosses the surface, as int32. A shared edge or vertex counts once.

        >>> scene.raycast_count([[0, 0, 5], [0, 0, 0]], [0, 0, -1]).tolist()
        [2, 1]
        """
        rays = _rays(locals())
        rays["out"] = {"out": out}
        return _core.raycast_count(self._native, rays)

    def raycast_all(
        self,
        origins: ArrayLike | RayBundle,
        directions: ArrayLike | None = None,
        *,
        t_min: SupportsFloat | None = None,
        t_max: SupportsFloat = np.inf,
        intervals: ArrayLike | None = None,
        skip_triangles: ArrayLike | None = None,
        skip_instances: ArrayLike | None = None,
    ) -> AllHits:
        """Lists the crossings that `raycast_count` counts.

        >>> found = scene.raycast_all([[0, 0, 5], [0, 0, 0]], [0, 0, -1])
        >>> found.offsets.tolist(), found.hits.t.tolist()
        ([0, 2, 3], [4.0, 6.0, 1.0])
        """
        return _core.raycast_all(self._native, _rays(locals()))

    def distance(
        self,
        points: ArrayLike,
        *,
        signed: bool | None = None,
        sign: SignRule | None = None,
        max_distance: SupportsFloat = np.inf,
        out: Distances | Mapping[str, ArrayLike] | None = None,
    ) -> Distances:
        """Finds the closest place on the surface to each of (..., 3) points.

        Args:
            signed: Whether distances are negative inside.
            sign: Makes them signed by a rule. "auto" gives the answers of "shells", which decides
                each part of any mesh on its own. "crossings", "winding" and "visibility" take the
                triangles as they are.
            max_distance: The search ends here, which makes far points much cheaper.
            out: Arrays to write some of the results to, by name; or earlier results, to reuse.

        >>> scene.distance([[0, 0, 3], [0, 0, 0.5]], signed=True).distance.tolist()
        [2.0, -0.5]
        """
        query = distance_options(signed, sign, max_distance)
        query["points"] = points
        if out is not None:
            query["out"] = _by_name(out, Distances, "distance")
        return _core.distance(self._native, query)

    def contains(
        self, points: ArrayLike, *, sign: SignRule = "auto", out: ArrayLike | None = None
    ) -> Array:
        """Whether each of (..., 3) points is inside, as bool. One on the surface may be either.

        >>> scene.contains([[0, 0, 3], [0, 0, 0.5]]).tolist()
        [False, True]
        """
        query = {"points": points, "sign": sign, "out": {"out": out}}
        return _core.contains(self._native, query)

    def distance_grid(
        self,
        size: int | ArrayLike,
        *,
        box: ArrayLike | None = None,
        signed: bool | None = None,
        sign: SignRule | None = None,
        max_distance: SupportsFloat = np.inf,
    ) -> Array:
        """The distance at evenly spaced points, indexed [x, y, z]. See `distance`.

        Args:
            size: The number of points along each axis, or three such numbers.
            box: Its lowest and highest corner, which are both among the points. Without it,
                `grid_box(size)`.

        >>> scene.distance_grid((5, 1, 1), box=[[-2] * 3, [2] * 3], signed=True)[::2].ravel()
        array([ 1., -1.,  1.], dtype=float32)
        """
        query = distance_options(signed, sign, max_distance)
        return Array(_core.distance_grid(self._native, self._grid(size, box) | query))

    def grid_box(self, size: int | ArrayLike, *, padding: float = 0.05) -> Float64Array:
        """The smallest box round `bounds(padding)` in which a grid of `size` has cubic cells.

        >>> scene.grid_box((3, 3, 5), padding=0).tolist()
        [[-1.0, -1.0, -2.0], [1.0, 1.0, 2.0]]
        """
        query = {"size": for_each_axis(size), "padding": padding}
        return np.array(_core.grid_box(self._native, query))

    def contains_grid(
        self, size: int | ArrayLike, *, box: ArrayLike | None = None, sign: SignRule = "auto"
    ) -> Array:
        """Whether each point of a grid is inside, as bool. The grid is `distance_grid`'s."""
        return Array(_core.contains_grid(self._native, self._grid(size, box) | {"sign": sign}))

    def choose_sign_rule(self) -> SignRule:
        """The rule that "auto" stands for: "crossings" for clean closed meshes, else "shells"."""
        return _core.choose_sign_rule(self._native, {})

    def sample_surface(
        self, count: SupportsIndex, *, seed: SupportsIndex = 0, first: SupportsIndex = 0
    ) -> SurfaceSamples:
        """Random points, spread evenly over the area of all instances.

        Sample i depends on the seed and on i alone, on every device. `first` is the number of the
        first, for taking a long sequence in parts.

        >>> scene.sample_surface(1000, seed=7).point.shape
        (1000, 3)
        """
        draw = {"count": count, "seed": _seed(seed), "first": first}
        return _core.sample_surface(self._native, draw)

    def sample_near_surface(
        self,
        count: SupportsIndex,
        sigma: SupportsFloat,
        *,
        seed: SupportsIndex = 0,
        first: SupportsIndex = 0,
    ) -> SurfaceSamples:
        """Points as from `sample_surface`, with Gaussian noise of standard deviation `sigma`."""
        draw = {"count": count, "sigma": float(sigma), "seed": _seed(seed), "first": first}
        return _core.sample_near_surface(self._native, draw)

    def sample_box(
        self,
        count: SupportsIndex,
        *,
        box: ArrayLike | None = None,
        seed: SupportsIndex = 0,
        first: SupportsIndex = 0,
    ) -> Array:
        """Random points, spread evenly through a box; without one, `bounds(padding=0.05)`."""
        box = self.bounds(padding=0.05) if box is None else box
        draw = {"count": count, "box": box, "seed": _seed(seed), "first": first}
        return Array(_core.sample_box(self._native, draw))

    def sample_mix(
        self,
        count: SupportsIndex,
        *,
        seed: SupportsIndex = 0,
        shares: ArrayLike = (0.2, 0.6, 0.2),
        spread: SupportsFloat = 0.01,
        normals: bool = False,
        padding: SupportsFloat = 0.05,
        box: ArrayLike | None = None,
    ) -> MixedSamples:
        """Random points on and near the surface and in a box, as `trilume distance` draws them.

        Args:
            shares: The proportions of the three kinds.
            spread: The standard deviation of the near points' offsets, as a share of the scene's
                longest side.
            normals: Whether the result has normals.
            padding: The box's margin round the scene, also as a share of its longest side.
            box: The lowest and highest corner of a box that takes the place of the padded one.

        >>> mix = scene.sample_mix(1000, seed=7)
        >>> mix.counts, scene.distance(mix.point, signed=True).distance.shape
        ((200, 600, 200), (1000,))
        """
        return _core.sample_mix(self._native, {**locals(), "seed": _seed(seed)})

    def make_camera(
        self,
        *,
        width: SupportsIndex = 1280,
        height: SupportsIndex = 960,
        eye: ArrayLike | None = None,
        look_at: ArrayLike | None = None,
        up: ArrayLike | None = None,
        fov: SupportsFloat = 30,
    ) -> Camera:
        """Makes a camera. What is left out is chosen so that the scene fills the picture.

        `up` is the first mesh's by default, and `fov` is vertical, in degrees.

        >>> scene.make_camera(eye=[0, -6, 0], up=[0, 0, 1]).eye.round(6).tolist()[1]
        -6.0
        """
        return _core.make_camera(self._native, locals())

    def make_cameras(
        self,
        views: SupportsIndex = 24,
        *,
        orbit: Literal["scattered", "turntable"] = "scattered",
        seed: SupportsIndex = 0,
        elevation: SupportsFloat | ArrayLike | None = None,
        distance: float | None = None,
        width: SupportsIndex = 1280,
        height: SupportsIndex = 960,
        eye: ArrayLike | None = None,
        look_at: ArrayLike | None = None,
        up: ArrayLike | None = None,
        fov: SupportsFloat = 30,
    ) -> list[Camera]:
        """Upright cameras that all look at one point from one distance.

        Args:
            orbit: "scattered" spreads seeded directions evenly; "turntable" takes equal steps.
            elevation: Degrees above the horizon: one angle, or the lowest and highest.
            distance: The default is the nearest at which the scene fits from every side.
            eye: Where a turntable starts.
        """
        options = {**locals(), "elevation": elevation_range(elevation), "seed": _seed(seed)}
        return list(_core.make_cameras(self._native, options))

    @overload
    def render(
        self, camera: Camera | None = None, **options: Unpack[RenderOptions]
    ) -> Rendering[Image]: ...
    @overload
    def render(
        self, camera: Iterable[Camera], **options: Unpack[RenderOptions]
    ) -> Rendering[ImageStack]: ...
    def render(
        self, camera: Camera | Iterable[Camera] | None = None, **options: Unpack[RenderOptions]
    ) -> Rendering[Any]:
        """Draws one view, or several of one size. Without a camera, it frames the scene.

        The options are those of `RenderOptions`: above all `color`, `depth`, `normals` and `ids`.

        >>> scene.render(scene.make_camera(width=64, height=48), depth=True)
        <Rendering: color (48, 64, 3), depth (48, 64)>
        """
        return Renderer(self, **options).render(camera)

    def _grid(self, size: int | ArrayLike, box: ArrayLike | None) -> dict[str, Any]:
        return {"size": for_each_axis(size), "box": self.grid_box(size) if box is None else box}

    def __reduce__(self) -> tuple[Any, ...]:
        if not self._models:
            return type(self), (self.meshes, self.transforms, self.mesh_indices)
        positions = [mesh.positions for mesh in self.meshes] if self._has_refitted else []
        return type(self), (self._models,), (self.transforms, positions)

    def __setstate__(self, state: tuple[Float64Array, list[Array]]) -> None:
        transforms, positions = state
        if not np.array_equal(transforms, self.transforms):
            self.set_transforms(transforms)
        for index, each in enumerate(positions):
            self.refit(each, mesh=index)

    def __repr__(self) -> str:
        counts = f"{len(self.meshes):,} meshes, {len(self.mesh_indices):,} instances"
        return f"<Scene on {self.device}: {counts}, {self.triangle_count:,} triangles>"

    def _repr_png_(self) -> bytes | None:
        return preview(self._native) if self.triangle_count else None


class Renderer:
    """Draws a scene many times, and keeps its smooth normals and decoded textures in between.

    It follows the scene as that moves. The options are those of `RenderOptions`.

    >>> renderer = tl.Renderer(scene, color=False, depth=True)
    >>> renderer.render(scene.make_cameras(6, width=64, height=48))
    <Rendering: depth (6, 48, 64)>
    """

    def __init__(self, scene: Scene, **options: Unpack[RenderOptions]) -> None:
        if not isinstance(getattr(scene, "_native", None), _core.Scene):
            raise TypeError(f"Renderer: scene must be a Scene, not {type(scene).__name__}")
        if misplaced := sorted({"width", "height", "eye", "look_at", "fov"} & set(options)):
            raise TypeError(f"render: give {misplaced[0]} to make_camera, and its camera to render")
        self._scene = scene
        self._options = options
        self._native = _core.Renderer(scene._native, dict(options))

    @overload
    def render(self, camera: Camera | None = None) -> Rendering[Image]: ...
    @overload
    def render(self, camera: Iterable[Camera]) -> Rendering[ImageStack]: ...
    def render(self, camera: Camera | Iterable[Camera] | None = None) -> Rendering[Any]:
        """Draws one view, or several of one size. Without a camera, it frames the scene."""
        if camera is None:
            camera = self._scene.make_camera(up=self._options.get("up"))
        is_many = isinstance(camera, Iterable)
        cameras = tuple(camera) if isinstance(camera, Iterable) else (camera,)
        if not cameras:
            raise ArgumentError("render: there are no cameras")
        fields = [fields_of(each, "render") for each in cameras]
        return Rendering(cameras, self._native.render(fields, is_many))

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self._options.items())
        return f"Renderer({self._scene!r}{options})"


def _rays(arguments: dict[str, Any]) -> dict[str, Any]:
    rays = unbundled(arguments)
    if getattr(rays["t_min"], "ndim", 0) or getattr(rays["t_max"], "ndim", 0):
        raise ArgumentError("t_min and t_max are single numbers; give each ray's own as intervals")
    return rays


def distance_options(
    signed: bool | None, sign: SignRule | None, max_distance: SupportsFloat
) -> dict[str, object]:
    """Naming any rule, even "auto", asks for signs."""
    if sign is not None and signed is not None and not signed:
        raise ArgumentError(f"signed is False, but sign is {sign!r}")
    return {"signed": sign is not None or bool(signed), "sign": sign, "max_distance": max_distance}


def _seed(seed: SupportsIndex | None) -> SupportsIndex:
    if seed is None:
        raise TypeError("seed must be an integer; for a fresh one, give secrets.randbits(64)")
    return seed


def _by_name(out: object, kind: type, function: str) -> dict[str, Any]:
    if isinstance(out, kind):
        return vars(out)
    if not isinstance(out, Mapping):
        raise ArgumentError(f"{function}: out must be {kind.__name__}, or a dict of its arrays")
    return dict(out)
