"""Models: scene graphs of meshes, with materials, skins and animations."""

from __future__ import annotations

import dataclasses
import inspect
import operator
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Generic, SupportsFloat, SupportsIndex, TypeVar

import numpy as np

from . import _core, _streams
from ._errors import ArgumentError
from ._image import Image
from ._interop import from_trimesh, trimesh_scenes
from ._material import Material
from ._mesh import Mesh
from ._model_records import (
    Animation,
    Light,
    MeshDetails,
    ModelCamera,
    ModelScene,
    Node,
    Placements,
    Skin,
)
from ._render import preview
from ._types import ArrayLike, Device, FilePath, Float64Array, MeshFormat, Vector

_Value = TypeVar("_Value")


class _Field(Generic[_Value]):
    """A field of the library's model, which is brought into Python when it is first used."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, model: Model | None, owner: type) -> _Value:
        value: Any = self
        if model is not None:
            value = vars(model)[self._name] = model._fetch(self._name)
        return value  # type: ignore[no-any-return]


class Model:
    """Nodes that place meshes, lights and cameras, as in glTF. `load_model` reads one from a file.

    A model does not change. Its methods return new models, which share its meshes, pictures and
    keyframes. Each argument below is also an attribute, where lists are tuples.

    Args:
        meshes: One mesh or several, at rest. Each is stored once, however often it is placed.
        nodes: Without them, each mesh is placed once, where it stands.
        mesh_details: For each mesh, its name, skin weights and morph targets.
        materials: Those of the meshes are added to these.
        scenes: Without any, the scene has all nodes.
        scene: The index of the one that is drawn and measured.
        variants: The names of the other sets of materials that the model offers.
        up: The direction that stands the model upright; by default the first mesh's.
        meters_per_unit: Like `up`, it is recorded, and never applied to the coordinates.
        asset_extras, extras: The JSON text of what a glTF file has as `extras`, in its `asset` and
            at its top. Sites put a model's author and licence in the former.
        omissions: What the model's file held that a model cannot. Saving names these in a warning.
        asset_paths: The other files that loading read or looked for.
        is_from_gltf: With it, a surface that has no material is saved as glTF's default metal.
        device: The default is the first mesh's. Meshes on another are copied.

    >>> row = tl.Model(cube, [tl.Node(f"at {x}", mesh=0, translation=(x, 0, 0)) for x in (0, 3)])
    >>> len(row.meshes), row.triangle_count, row.bounds()[1].tolist()
    (1, 24, [4.0, 1.0, 1.0])
    """

    meshes = _Field[tuple[Mesh, ...]]()
    nodes = _Field[tuple[Node, ...]]()
    mesh_details = _Field[tuple[MeshDetails, ...]]()
    materials = _Field[tuple[Material, ...]]()
    scenes = _Field[tuple[ModelScene, ...]]()
    scene = _Field[int]()
    variants = _Field[tuple[str, ...]]()
    skins = _Field[tuple[Skin, ...]]()
    animations = _Field[tuple[Animation, ...]]()
    lights = _Field[tuple[Light, ...]]()
    cameras = _Field[tuple[ModelCamera, ...]]()
    up = _Field[Vector]()
    meters_per_unit = _Field[float | None]()
    copyright = _Field[str]()
    asset_extras = _Field[str]()
    extras = _Field[str]()
    omissions = _Field[tuple[str, ...]]()
    asset_paths = _Field[tuple[Path, ...]]()
    is_from_gltf = _Field[bool]()

    _native: _core.Model

    def __init__(
        self,
        meshes: Mesh | Iterable[Mesh] = (),
        nodes: Sequence[Node] | None = None,
        *,
        mesh_details: Sequence[MeshDetails] | None = None,
        materials: Sequence[Material] = (),
        scenes: Sequence[ModelScene] = (),
        scene: int = 0,
        variants: Sequence[str] = (),
        skins: Sequence[Skin] = (),
        animations: Sequence[Animation] = (),
        lights: Sequence[Light] = (),
        cameras: Sequence[ModelCamera] = (),
        up: ArrayLike | None = None,
        meters_per_unit: float | None = None,
        copyright: str = "",
        asset_extras: str = "",
        extras: str = "",
        omissions: Sequence[str] = (),
        asset_paths: Sequence[FilePath] = (),
        is_from_gltf: bool = False,
        device: Device | None = None,
    ) -> None:
        meshes = meshes_among(meshes, "Model")
        if device is None:
            device = meshes[0].device if meshes else "auto"
        if up is None:
            up = meshes[0].up if meshes else (0, 1, 0)
        if nodes is None:
            nodes = [Node(mesh=index) for index in range(len(meshes))]
        mesh_details = [MeshDetails()] * len(meshes) if mesh_details is None else mesh_details
        fields = {**locals(), "meshes": [mesh.to(device)._native for mesh in meshes]}
        vars(self)["_native"] = _core.make_model(device, fields)

    @classmethod
    def _wrap(cls, native: _core.Model) -> Model:
        model = cls.__new__(cls)
        vars(model)["_native"] = native
        return model

    def _fetch(self, name: str) -> Any:
        if name == "meshes":
            return tuple(map(Mesh._wrap, self._native.meshes))
        return self._native.mesh_details() if name == "mesh_details" else self._native.field(name)

    def __setattr__(self, name: str, value: object) -> None:
        if isinstance(getattr(Model, name, None), _Field):
            raise AttributeError(f"a model does not change; use model.replace({name}=...)")
        super().__setattr__(name, value)

    @property
    def device(self) -> str:
        """Either "cpu" or "cuda:N"."""
        return self._native.device

    @property
    def triangle_count(self) -> int:
        """The number of triangles in the scene, with every instance counted."""
        placed = self.placements()
        counts = np.array([len(mesh.triangles) for mesh in placed.meshes], np.int64)
        return int(counts[placed.mesh_indices].sum())

    def bounds(self) -> Float64Array:
        """The lowest and highest corner round all positions of the scene, as they are now posed."""
        return np.array(self._native.bounds())

    def local_transforms(self) -> Float64Array:
        """(nodes, 4, 4): the matrix from each node's coordinates to its parent's."""
        return np.array(self._native.local_transforms())

    def world_transforms(self) -> Float64Array:
        """(nodes, 4, 4): the matrix from each node's coordinates to the model's."""
        return np.array(self._native.world_transforms())

    def placements(self) -> Placements:
        """Each placement of a mesh in the scene, with the node that it comes from.

        >>> tl.Model(cube, [tl.Node("empty"), tl.Node("box", mesh=0)]).placements().nodes.tolist()
        [1]
        """
        found = self._native.placements()
        return Placements(
            tuple(map(Mesh._wrap, found["meshes"])),
            tuple(found["sources"]),
            np.array(found["mesh_indices"], np.int32),
            np.array(found["nodes"], np.int32),
            found["transforms"],
        )

    def images(self) -> tuple[Image | None, ...]:
        """Decodes each distinct picture of the materials, several at a time, as uint8.

        One that is missing or cannot be decoded gives a warning and None. See `image_indices`.
        """
        return tuple(None if each is None else Image(each) for each in self._native.images())

    def image_indices(self) -> tuple[dict[str, int], ...]:
        """For each material, the index into `images()` of each of its `textures`, by slot."""
        pairs = zip(self.materials, self._native.image_indices(), strict=True)
        return tuple(dict(zip(each.textures, indices, strict=True)) for each, indices in pairs)

    def posed(self, time: SupportsFloat, *, animation: SupportsIndex | str = 0) -> Model:
        """A copy whose nodes are as an animation, by its index or name, has them at a time.

        The time is in seconds. Before the first keyframe and after the last, that keyframe holds.
        """
        if isinstance(animation, str):
            names = [each.name for each in self.animations]
            if animation not in names:
                raise ArgumentError(f"posed: there is no animation {animation!r}, only {names}")
            animation = names.index(animation)
        return self._wrap(self._native.posed(time, operator.index(animation)))

    def flatten(self) -> Mesh:
        """One mesh of the scene as it is now posed, with a copy of each placement."""
        return Mesh._wrap(self._native.flatten())

    def transformed(self, matrix: ArrayLike) -> Model:
        """A copy moved by an affine 4x4 matrix. A new root node holds that, so no mesh changes."""
        return self._wrap(self._native.transformed(matrix))

    def simplified(self, triangles: SupportsIndex) -> Model:
        """A copy whose `triangle_count` is at most this. It keeps its instances and its skins."""
        return self._wrap(self._native.simplified(triangles))

    def to(self, device: Device) -> Model:
        """The model on a device; a copy only if it is on another."""
        target = _core.device_name(device)
        return self if target == self.device else self._wrap(self._native.copy_to(target))

    def replace(self, **changes: Any) -> Model:
        """A copy with other values for any of the constructor's arguments.

        New `materials` replace those of the meshes, by their indices. New `meshes` take over the
        `mesh_details` of those whose places they take. Further `nodes` that have no parent join
        the scene.

        >>> model = tl.Model(cube.replace(materials=[tl.Material("plain")]))
        >>> model.replace(materials=[tl.Material("gold", metallic=1)]).meshes[0].materials
        (Material(name='gold', metallic=1),)
        """
        for name in changes.keys() - inspect.signature(Model).parameters.keys():
            raise TypeError(f"replace: a Model has no {name!r}")
        device = changes.pop("device", None) or self.device
        if "meshes" in changes or "mesh_details" in changes:
            meshes = meshes_among(changes.get("meshes", self.meshes), "replace")
            changes["meshes"] = [mesh.to(self.device)._native for mesh in meshes]
            if changes.get("mesh_details") is None:
                changes["mesh_details"] = self._details_for(meshes)
        if "nodes" in changes and "scenes" not in changes and self.scenes:
            changes["nodes"] = tuple(changes["nodes"])
            changes["scenes"] = self._scenes_for(changes["nodes"])
        return self._wrap(self._native.replace(changes)).to(device)

    def _details_for(self, meshes: Sequence[Mesh]) -> list[MeshDetails]:
        if len(meshes) < len(self.meshes):
            raise ArgumentError("replace: with fewer meshes, give mesh_details too")
        kept = [
            details
            if new is old or new.materials == old.materials
            else dataclasses.replace(details, materials=None)
            for details, old, new in zip(self.mesh_details, self.meshes, meshes, strict=False)
        ]
        return kept + [MeshDetails()] * (len(meshes) - len(kept))

    def _scenes_for(self, nodes: Sequence[Node]) -> list[ModelScene]:
        children = {child for node in nodes for child in getattr(node, "children", ())}
        scenes = []
        for index, scene in enumerate(self.scenes):
            added = range(len(self.nodes), len(nodes)) if index == self.scene else ()
            roots = [n for n in (*scene.nodes, *added) if n < len(nodes) and n not in children]
            scenes.append(dataclasses.replace(scene, nodes=roots))
        return scenes

    def save(
        self,
        path: FilePath | _streams.Writable,
        *,
        format: MeshFormat | None = None,
        ascii: bool = False,
    ) -> None:
        """Writes the model: whole as GLB or glTF, and flattened in `Mesh.save`'s other formats.

        The arguments are those of `Mesh.save`. A warning names what the format cannot hold.

        >>> tl.Model(cube).save("cube.glb")
        """
        _streams.save(self._native, path, format, ascii)

    @classmethod
    def from_trimesh(cls, scene: Any, *, device: Device = "auto") -> Model:
        """Copies trimesh's scene, with its nodes and instances, or one of its meshes."""
        geometries, nodes = from_trimesh.scene_fields(scene)
        return cls(
            [Mesh(**fields, device=device) for fields in geometries.values()],
            [Node(**fields) for fields in nodes],
            mesh_details=[MeshDetails(name) for name in geometries],
            up=from_trimesh.up(scene),
            meters_per_unit=from_trimesh.meters_per_unit(scene),
            device=device,
        )

    def to_trimesh(self) -> Any:
        """A `trimesh.Scene` of the nodes as they are now posed, which stores each mesh once.

        It has a geometry for each material of each mesh. A warning names what it cannot hold.
        """
        return trimesh_scenes.make_scene(self)

    def __getstate__(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in inspect.signature(Model).parameters}
        # The model's own materials replace these blanks, so each picture is stored only once.
        fields["meshes"] = [
            mesh._state(materials=[Material()] * mesh._native.material_count)
            for mesh in self.meshes
        ]
        return fields

    def __setstate__(self, state: dict[str, Any]) -> None:
        meshes = [Mesh.__new__(Mesh) for _ in state["meshes"]]
        for mesh, fields in zip(meshes, state.pop("meshes"), strict=True):
            mesh.__setstate__(fields)
        Model.__init__(self, meshes, **state)

    def __repr__(self) -> str:
        counts = self._native.counts() | {"triangle": self.triangle_count}
        shown = [
            f"{count:,} {name}{'' if count == 1 else 'es' if name == 'mesh' else 's'}"
            for name, count in counts.items()
            if count or name == "triangle"
        ]
        return f"<Model on {self.device}: {', '.join(shown)}>"

    def _repr_png_(self) -> bytes | None:
        if not self.triangle_count:
            return None
        return preview(_core.make_model_scene([self._native], self.device))


def meshes_among(meshes: Mesh | Iterable[Mesh], function: str) -> tuple[Mesh, ...]:
    """Returns one mesh or several as a tuple, and refuses anything else."""
    given = tuple(meshes) if isinstance(meshes, Iterable) else (meshes,)
    for mesh in given:
        if not isinstance(mesh, Mesh):
            raise TypeError(
                f"{function}: meshes must be Trilume's, not {type(mesh).__name__};"
                " see load, Model.flatten, Mesh.from_trimesh and Mesh.from_open3d"
            )
    return given


def flattened(geometry: Mesh | Model) -> Mesh:
    """Returns a model as one mesh, and a mesh as it is."""
    return geometry.flatten() if isinstance(geometry, Model) else geometry
