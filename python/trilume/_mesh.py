"""Meshes."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, SupportsIndex, TypeVar

import numpy as np
import numpy.typing as npt

from . import _core, _streams
from ._array import Array, gpu_of
from ._errors import ArgumentError, warn
from ._interop import from_trimesh, open3d_meshes, to_trimesh
from ._material import Material
from ._mesh_records import ElementRun, MeshCheck, Part, VertexBuffer
from ._render import preview
from ._types import ArrayLike, Device, FilePath, Float64Array, MeshFormat, Vector

_Self = TypeVar("_Self", bound="Mesh")


class Mesh:
    """Triangles, or just points, on a device.

    Only the values of its positions, colours, uvs, normals and attributes can change, through their
    arrays. Methods that would change more return a new mesh.

    Args:
        positions: (N, 3). Float64 keeps the detail of a model that lies far from zero.
        triangles: (T, 3) indices of counter-clockwise corners.
        colors: (N, 3) in sRGB: from 0 to 1 or, as uint8, to 255.
        alphas: (N,): the opacity of each of `colors`, on the same scale.
        face_colors: (T, 4) or (T, 3): sRGB and opacity, likewise. Vertex colours come before these.
        uvs: (U, 2) texture coordinates, with v upward.
        extra_uvs: Further sets, each (U, 2), which share the indices of `uvs`.
        normals: (V, 3).
        tangents: (V, 4): one for each normal, with w as 1 or -1, as in glTF.
        uv_triangles: (T, 3) indices into `uvs`, with -1 for none. Without it, `uvs` must have one
            row for each position.
        normal_triangles: (T, 3) indices into `normals`, by the same rules.
        attributes: One more number for each position, by name.
        face_attributes: One more number for each triangle, by name.
        segments: (S, 2) indices of line segments.
        points: (P,) indices of single points.
        materials: Without `parts`, a single material covers the mesh.
        segment_materials, point_materials: What `parts` are to the materials of triangles.
        up: The direction that stands the model upright.
        device: Where the arrays are copied to. "auto" is the GPU that `positions` is on, or else
            `best_device()`.

    >>> square = tl.Mesh([[0, 0, 0], [2, 0, 0], [2, 2, 0], [0, 2, 0]], [[0, 1, 2], [0, 2, 3]])
    >>> square.area(), square.is_closed()
    (4.0, False)
    """

    _native: _core.Mesh

    def __init__(
        self,
        positions: ArrayLike,
        triangles: ArrayLike | None = None,
        *,
        colors: ArrayLike | None = None,
        alphas: ArrayLike | None = None,
        face_colors: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        extra_uvs: Sequence[ArrayLike] = (),
        normals: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
        uv_triangles: ArrayLike | None = None,
        normal_triangles: ArrayLike | None = None,
        attributes: Mapping[str, ArrayLike] | None = None,
        face_attributes: Mapping[str, ArrayLike] | None = None,
        segments: ArrayLike | None = None,
        points: ArrayLike | None = None,
        materials: Sequence[Material] = (),
        parts: Sequence[Part] | None = None,
        segment_materials: Sequence[ElementRun] = (),
        point_materials: Sequence[ElementRun] = (),
        objects: Sequence[str] = (),
        groups: Sequence[str] = (),
        material_libraries: Sequence[FilePath] = (),
        up: ArrayLike = (0, 0, 1),
        device: Device = "auto",
    ) -> None:
        if uv_triangles is None:
            uv_triangles = _indices_by_position("uvs", uvs, positions, triangles)
        if normal_triangles is None:
            normal_triangles = _indices_by_position("normals", normals, positions, triangles)
        if parts is None:
            if len(materials) > 1 and (
                triangles is not None or not (segment_materials or point_materials)
            ):
                raise ArgumentError("Mesh: give parts, to say which triangles have which material")
            parts = [Part(material=0)] if len(materials) == 1 else []
        fields = dict(locals())
        for name in ("colors", "alphas", "face_colors"):
            fields[name] = _unit_colors(fields[name], name)
        for name in ("attributes", "face_attributes"):
            fields[name] = dict(fields[name] or {})
        for name in ("parts", "segment_materials", "point_materials"):
            fields[name] = _fields_of(fields[name], Part if name == "parts" else ElementRun, name)
        place = (gpu_of(positions) or "auto") if device in ("auto", None) else device
        self._native = _core.make_mesh(place, **fields)
        for index, material in enumerate(self.materials):
            _warn_if_too_bright(np.asarray(material.color), f"the color of materials[{index}]")

    @classmethod
    def _wrap(cls, native: _core.Mesh) -> Mesh:
        mesh = cls.__new__(cls)
        mesh._native = native
        return mesh

    def _array(self, name: str) -> Array:
        return self._native.array(name)

    def _array_or_none(self, name: str) -> Array | None:
        array = self._array(name)
        return array if len(array) else None

    @property
    def device(self) -> str:
        """Either "cpu" or "cuda:N"."""
        return self._native.device

    @property
    def positions(self) -> Array:
        """(N, 3), in the file's order and coordinates: the mesh's own float32 memory.

        Where `origin` is not zero, it is a read-only float64 copy.
        """
        return self.coordinates() if any(self.origin) else self._array("positions")

    def coordinates(self) -> Array:
        """(N, 3): a read-only float64 copy of the positions, with all the digits that are saved."""
        return Array(self._native.coordinates().read_only())

    @property
    def origin(self) -> Vector:
        """The point that float32 positions are relative to; zero, unless the model is far away."""
        return self._native.origin

    @property
    def up(self) -> Vector:
        """The model's upward direction: what its file says, +y in OBJ and glTF, or else +z."""
        return self._native.up

    @property
    def triangles(self) -> Array:
        """int32, (T, 3). Like all of a mesh's indices, it must not be written to."""
        return self._array("triangles")

    @property
    def colors(self) -> Array | None:
        """float32, (N, 3): sRGB, with 1 as full brightness."""
        return self._array_or_none("colors")

    @property
    def alphas(self) -> Array | None:
        """float32, (N,): the opacity of each of `colors`."""
        return self._array_or_none("alphas")

    @property
    def face_colors(self) -> Array | None:
        """float32, (T, 4): sRGB and opacity."""
        return self._array_or_none("face_colors")

    @property
    def uvs(self) -> Array | None:
        """float32, (U, 2)."""
        return self._array_or_none("uvs")

    @property
    def extra_uvs(self) -> tuple[Array, ...]:
        """Further sets of texture coordinates, each like `uvs` and with the same indices."""
        return tuple(map(Array, self._native.extra_uvs))

    @property
    def normals(self) -> Array | None:
        """float32, (V, 3): those that the mesh came with. See also `vertex_normals`."""
        return self._array_or_none("normals")

    @property
    def tangents(self) -> Array | None:
        """float32, (V, 4): one for each normal. The bitangent is `cross(normal, tangent) * w`."""
        return self._array_or_none("tangents")

    @property
    def uv_triangles(self) -> Array | None:
        """int32, (T, 3): indices into `uvs`, with -1 for none."""
        return self._array_or_none("uv_triangles")

    @property
    def normal_triangles(self) -> Array | None:
        """int32, (T, 3): indices into `normals`, with -1 for none."""
        return self._array_or_none("normal_triangles")

    @property
    def segments(self) -> Array | None:
        """int32, (S, 2): line segments, as indices into `positions`."""
        return self._array_or_none("segments")

    @property
    def points(self) -> Array | None:
        """int32, (P,): the indices of an OBJ file's single points."""
        return self._array_or_none("points")

    @property
    def attributes(self) -> dict[str, Array]:
        """Further numbers for each position, such as a scan's intensity."""
        return self._native.attributes

    @property
    def face_attributes(self) -> dict[str, Array]:
        """Further numbers for each triangle, such as a label."""
        return self._native.face_attributes

    @property
    def materials(self) -> tuple[Material, ...]:
        return self._native.materials

    @property
    def parts(self) -> tuple[Part, ...]:
        return tuple(Part(**fields) for fields in self._native.parts)

    @property
    def segment_materials(self) -> tuple[ElementRun, ...]:
        return tuple(ElementRun(**fields) for fields in self._native.segment_materials)

    @property
    def point_materials(self) -> tuple[ElementRun, ...]:
        return tuple(ElementRun(**fields) for fields in self._native.point_materials)

    @property
    def objects(self) -> tuple[str, ...]:
        return self._native.objects

    @property
    def groups(self) -> tuple[str, ...]:
        return self._native.groups

    @property
    def material_libraries(self) -> tuple[Path, ...]:
        """The MTL files that the mesh's file names, whether or not they exist."""
        return self._native.material_libraries

    def bounds(self) -> Float64Array:
        """The lowest and highest corner round all positions; +inf and -inf when there are none.

        >>> cube.bounds().tolist()
        [[-1.0, -1.0, -1.0], [1.0, 1.0, 1.0]]
        """
        return np.array(self._native.bounds())

    def triangle_bounds(self) -> Float64Array:
        """Like `bounds`, but only of the positions that triangles use."""
        return np.array(self._native.triangle_bounds())

    def area(self) -> float:
        """The sum of the triangles' areas, computed in float64."""
        return self._native.area()

    def is_closed(self) -> bool:
        """Whether, with equal positions as one, an even number of triangles meet at every edge."""
        return self._native.is_closed()

    def check(self) -> MeshCheck:
        """Counts the faults that keep the mesh from being the clean surface of a solid.

        >>> cube.replace(triangles=cube.triangles[1:]).check().open_edges
        3
        """
        return self._native.check()

    def face_normals(self) -> Array:
        """(T, 3) unit normals; zero for a triangle with no area."""
        return Array(self._native.face_normals())

    def vertex_normals(self) -> Array:
        """(N, 3) unit normals, weighted by angle; zero for a position that no triangle uses."""
        return Array(self._native.vertex_normals())

    def corner_normals(self, *, crease_angle: float = 58) -> Array:
        """(T, 3, 3) unit normals, smooth except across edges sharper than the angle in degrees."""
        return Array(self._native.corner_normals(crease_angle=crease_angle))

    def vertex_buffer(self) -> VertexBuffer:
        """One vertex for each distinct (position, uv, normal) corner, in order of first use."""
        return self._native.vertex_buffer()

    def count_vertices(self) -> int:
        """How many vertices `vertex_buffer` would make."""
        return self._native.count_vertices()

    def transformed(self, matrix: ArrayLike) -> Mesh:
        """A copy moved by an affine 4x4 matrix, in float64. Outward stays outward in a mirror.

        >>> cube.transformed(tl.translation([5, 0, 0]) @ tl.scaling(2)).bounds()[0].tolist()
        [3.0, -2.0, -2.0]
        """
        return self._wrap(self._native.transformed(matrix))

    def normalizing_matrix(self) -> Float64Array:
        """The matrix that centres the triangles' box at zero, and scales its longest side to 1."""
        return np.array(self._native.normalizing_matrix())

    def normalized(self) -> Mesh:
        """A copy moved by `normalizing_matrix`."""
        return self.transformed(self.normalizing_matrix())

    def welded(self) -> Mesh:
        """A copy in which equal positions have been merged into the first of them."""
        return self._wrap(self._native.welded())

    def simplified(self, triangles: SupportsIndex) -> Mesh:
        """A copy with at most this many triangles, whose positions are some of the mesh's own.

        >>> len(tl.shapes.icosphere(1).simplified(500).triangles) <= 500
        True
        """
        return self._wrap(self._native.simplified(triangles))

    def replace(self, **changes: Any) -> Mesh:
        """A copy with other values for any of the constructor's arguments.

        Indices into uvs and normals, and parts, are kept where they must still be right. Where a
        change leaves that open, it is an error not to give them too. Other arrays go with what they
        belong to: alphas with the colours, extra uvs with the uvs, tangents with the normals and
        uvs, and face colours and face attributes with the triangles.
        """
        fields = self._arguments()
        for name in self._outdated_by(changes) - changes.keys():
            del fields[name]
        for name in ("uvs", "normals"):
            if f"{name[:-1]}_triangles" not in changes and not self._keeps_indices(name, changes):
                del fields[f"{name[:-1]}_triangles"]
        if "parts" not in changes:
            if len(changes.get("materials", fields["materials"])) != self._native.material_count:
                del fields["parts"]
            elif "triangles" in changes and len(self.parts) > 1:
                raise ArgumentError("replace: with new triangles, give parts too, or parts=()")
        copy = type(self)(**{**fields, **changes})
        copy._native.take_long_numbers(self._native.long_numbers)
        return copy

    def _outdated_by(self, changes: Mapping[str, Any]) -> set[str]:
        """The fields that belong to what is replaced. It warns of those that may be missed."""

        def is_resized(name: str) -> bool:
            new = changes.get(name, old := getattr(self, name))
            return (0 if new is None else len(new)) != (0 if old is None else len(old))

        outdated = {"tangents"} if changes.keys() & {"normals", "uvs"} else set()
        outdated |= {"alphas"} if is_resized("colors") else set()
        outdated |= {"extra_uvs"} if is_resized("uvs") else set()
        unsure = set()
        for kind in ("segment", "point"):
            runs, elements = f"{kind}_materials", f"{kind}s"
            if is_resized("materials") or changes.get(elements, ()) is None:
                outdated.add(runs)
            elif elements in changes and len(getattr(self, runs)) > 1:
                unsure.add(runs)
        of_faces = {"face_colors"} if self.face_colors is not None else set()
        of_faces |= {"face_attributes"} if self.face_attributes else set()
        if of_faces and "triangles" in changes and not self._has_faces(changes["triangles"]):
            (outdated if changes["triangles"] is None else unsure).update(of_faces)
        if lost := sorted(unsure - changes.keys()):
            warn(
                f"replace: the old {' and '.join(lost)} do not fit, and are left out; give new ones"
            )
        return outdated | unsure

    def _has_faces(self, triangles: Any) -> bool:
        """Whether each of the triangles has the corners of the mesh's own, in any order."""
        if triangles is None or len(triangles) != len(self.triangles):
            return False
        given = Array(_core.as_tensor(triangles, None, "replace", "triangles"))
        return np.array_equal(np.sort(given.numpy()), np.sort(self.triangles.numpy()))

    def _keeps_indices(self, name: str, changes: Mapping[str, Any]) -> bool:
        """Whether a copy keeps the indices into `name`; otherwise they follow the positions."""
        if name not in changes and "triangles" not in changes:
            return True
        label = f"{name[:-1]}_triangles"
        old, indices = self._array(name), self._array(label)
        new = changes.get(name, old)
        if not len(indices):
            return name not in changes
        if new is None or (name in changes and len(new) != len(old)):
            return False
        is_one_for_each = len(old) == len(self._array("positions"))
        if is_one_for_each and np.array_equal(indices, self.triangles):
            return False
        if "triangles" in changes or is_one_for_each:
            raise ArgumentError(
                f"replace: {name} have indices of their own; give {label} too, or {name}=None"
            )
        return True

    def to(self, device: Device) -> Mesh:
        """The mesh on a device; a copy only if it is on another."""
        target = _core.device_name(device)
        return self if target == self.device else self._wrap(self._native.copy_to(target))

    def save(
        self,
        path: FilePath | _streams.Writable,
        *,
        format: MeshFormat | None = None,
        ascii: bool = False,
    ) -> None:
        """Writes OBJ and MTL, PLY, STL, GLB, glTF, PCD, PTS, CSV or XYZ, by extension or `format`.

        `path` may also be a binary file object, and `ascii` is for PLY, STL and PCD. The file
        appears whole or not at all, and a warning names what the format cannot hold.

        >>> cube.save("cube.ply")
        """
        _streams.save(self._native, path, format, ascii)

    @classmethod
    def from_trimesh(cls: type[_Self], mesh: Any, *, device: Device = "auto") -> _Self:
        """Copies trimesh's mesh, point cloud or path, with its look; or its scene, as one mesh."""
        return cls(**from_trimesh.mesh_fields(mesh), device=device)

    def to_trimesh(self) -> Any:
        """A `trimesh.Trimesh` or `PointCloud`, with the look and attributes that it can hold.

        The positions keep their indices, and a seam in the uvs adds copies after them. A warning
        names what is left out.
        """
        return to_trimesh.make_mesh(self)

    @classmethod
    def from_open3d(cls: type[_Self], mesh: Any, *, device: Device = "auto") -> _Self:
        """Copies Open3D's mesh or point cloud, legacy or tensor, with colours, normals and uvs."""
        return cls(**open3d_meshes.from_open3d(mesh), device=device)

    def to_open3d(self) -> Any:
        """Open3D's `TriangleMesh` or `PointCloud`, with colours, uvs and per-vertex normals.

        A warning names what is left out.
        """
        return open3d_meshes.to_open3d(self)

    def _arguments(self, **known: Any) -> dict[str, Any]:
        names = inspect.signature(Mesh).parameters
        fields = {name: getattr(self, name) for name in names if name not in known} | known
        if self._native.has_exact_positions:
            fields["positions"] = self.coordinates()
        # Missing indices are empty arrays here, since None would mean one row for each position.
        return fields | {name: self._array(name) for name in ("uv_triangles", "normal_triangles")}

    def _state(self, **known: Any) -> dict[str, Any]:
        return self._arguments(**known) | {"long_numbers": self._native.long_numbers}

    def __getstate__(self) -> dict[str, Any]:
        return self._state()

    def __setstate__(self, state: dict[str, Any]) -> None:
        long_numbers = state.pop("long_numbers", {})
        Mesh.__init__(self, **state)
        self._native.take_long_numbers(long_numbers)

    def __repr__(self) -> str:
        counts = f"{len(self._array('positions')):,} positions, {len(self.triangles):,} triangles"
        arrays = ("colors", "alphas", "face_colors", "uvs", "normals", "tangents")
        extras = [name for name in arrays if getattr(self, name) is not None]
        extras += ["materials"] if self._native.material_count else []
        extras += [name for name in ("attributes", "face_attributes") if getattr(self, name)]
        return f"<Mesh on {self.device}: {', '.join([counts, *extras])}>"

    def _repr_png_(self) -> bytes | None:
        if not len(self.triangles):
            return None
        return preview(_core.make_scene([self._native], None, None, self.device))


def _indices_by_position(name: str, values: Any, positions: Any, triangles: Any) -> Any:
    if values is None or triangles is None:
        return None
    if len(values) != len(positions):
        raise ArgumentError(
            f"Mesh: {name} has {len(values)} rows, but positions has {len(positions)};"
            f" give {name[:-1]}_triangles to say which corner has which"
        )
    return triangles


def _unit_colors(colors: ArrayLike | None, name: str) -> object:
    if colors is None:
        return None
    array = Array(_core.as_tensor(colors, None, "Mesh", name))
    on_host = array.numpy()
    if array.dtype == np.uint8:
        on_host = on_host / np.float32(255)
    elif array.dtype.kind in "iu" and on_host.max(initial=0) > 1:
        raise ArgumentError(f"Mesh: {name} must be from 0 to 1, or else uint8")
    _warn_if_too_bright(on_host, name)
    if name == "face_colors" and array.shape[1:] == (3,):
        return np.pad(on_host, ((0, 0), (0, 1)), constant_values=1)
    return on_host if array.dtype == np.uint8 else array


def _warn_if_too_bright(values: npt.NDArray[Any], name: str) -> None:
    if (brightest := values.max(initial=0)) > 2:
        warn(f"Mesh: {name} can reach {brightest:g}, but 1 is full brightness; divide by 255?")


def _fields_of(records: Sequence[object], kind: type, name: str) -> list[dict[str, Any]]:
    for index, record in enumerate(records):
        if not isinstance(record, kind):
            raise TypeError(f"Mesh: {name}[{index}] must be a {kind.__name__}, not {record!r}")
    return [vars(record) for record in records]
