"""The plain records that a model holds or gives. Each `extras` is JSON text from a glTF file."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from math import pi
from typing import Literal

import numpy as np
import numpy.typing as npt

from ._mesh import Mesh
from ._records import Brief
from ._types import ArrayLike, Float64Array, Vector


@dataclass(frozen=True, eq=False, repr=False)
class Instances(Brief):
    """Many placements of a node's mesh, within the node's coordinates.

    Attributes:
        translations, scales: (I, 3).
        rotations: (I, 4) quaternions, as x, y, z and w.
    """

    translations: ArrayLike
    rotations: ArrayLike | None = None
    scales: ArrayLike | None = None


@dataclass(frozen=True, repr=False)
class Node(Brief):
    """A place in a model's tree. Its transform scales, then rotates, and then translates.

    Attributes:
        children: Indices into the model's `nodes`. A node has at most one parent.
        mesh, skin, camera, light: Indices into the model's lists of those.
        rotation: A quaternion, as x, y, z and w.
        matrix: An affine 4x4 matrix that replaces those three, in a node that no animation moves.
        morph_weights: If there are any, these replace those of the mesh.
    """

    name: str = ""
    _: KW_ONLY
    children: Sequence[int] = ()
    mesh: int | None = None
    translation: Vector | ArrayLike = (0, 0, 0)
    rotation: tuple[float, float, float, float] | ArrayLike = (0, 0, 0, 1)
    scale: Vector | ArrayLike = (1, 1, 1)
    matrix: ArrayLike | None = None
    skin: int | None = None
    camera: int | None = None
    light: int | None = None
    morph_weights: Sequence[float] = ()
    instances: Instances | None = None
    extras: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class MorphTarget(Brief):
    """What a morph target adds to a mesh's arrays at a weight of 1. Each is (N, 3)."""

    name: str = ""
    positions: ArrayLike | None = None
    normals: ArrayLike | None = None
    tangents: ArrayLike | None = None


@dataclass(frozen=True)
class VariantMaterial:
    """The index of the model's material that a part of a mesh has in one of its `variants`."""

    part: int
    variant: int
    material: int


@dataclass(frozen=True, eq=False, repr=False)
class MeshDetails(Brief):
    """What a model knows of one of its meshes, beyond the `Mesh` itself.

    Attributes:
        materials: For each of the mesh's materials, the index of the model's, which replaces it.
            With None, the mesh's own are found among the model's, or added to them.
        joints, weights: (N, K): for each position, indices into a skin's `joints`, and their
            weights, which count in proportion to their sum.
        dual_quaternion_shares: (N,): from 0 where the joints' matrices are blended to 1 where their
            dual quaternions are, which keeps a bent limb's volume. With None, all are 0.
        morph_weights: The weights of the morph targets at rest. Without any, all are 0.
    """

    name: str = ""
    _: KW_ONLY
    materials: Sequence[int] | None = None
    joints: ArrayLike | None = None
    weights: ArrayLike | None = None
    dual_quaternion_shares: ArrayLike | None = None
    morph_targets: Sequence[MorphTarget] = ()
    morph_weights: Sequence[float] = ()
    variants: Sequence[VariantMaterial] = ()
    extras: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Skin(Brief):
    """The joints that bend a mesh.

    Attributes:
        joints: Indices into the model's `nodes`.
        inverse_bind_matrices: (J, 4, 4): from the mesh's coordinates to each joint's, in the bind
            pose.
        skeleton: The node at the root of the joints.
    """

    joints: Sequence[int]
    inverse_bind_matrices: ArrayLike
    _: KW_ONLY
    name: str = ""
    skeleton: int | None = None


@dataclass(frozen=True, eq=False, repr=False)
class AnimationChannel(Brief):
    """The keyframes of one property of one node.

    Attributes:
        times: (K,) seconds, which never decrease.
        values: (K, C). A cubic spline has (K, 3, C): the incoming tangent, the value and the
            outgoing tangent.
    """

    node: int
    property: Literal["translation", "rotation", "scale", "morph_weights"]
    times: ArrayLike
    values: ArrayLike
    interpolation: Literal["linear", "step", "cubic_spline"] = "linear"


@dataclass(frozen=True, eq=False, repr=False)
class Animation(Brief):
    """Channels that play together."""

    name: str = ""
    channels: Sequence[AnimationChannel] = ()

    @property
    def duration(self) -> float:
        """The time of the last keyframe, in seconds."""
        return max((float(np.asarray(each.times)[-1]) for each in self.channels), default=0.0)


@dataclass(frozen=True, repr=False)
class Light(Brief):
    """A light at its node's origin. One that has a direction shines along the node's -z.

    Attributes:
        color: In linear light.
        intensity: Lux for a directional light, and otherwise candela.
        range: The distance past which it gives no light.
        inner_cone_angle, outer_cone_angle: Radians from a spot's axis to where its light starts to
            fade, and to where it ends.
    """

    name: str = ""
    _: KW_ONLY
    type: Literal["point", "spot", "directional"] = "point"
    color: Vector = (1, 1, 1)
    intensity: float = 1
    range: float | None = None
    inner_cone_angle: float = 0
    outer_cone_angle: float = pi / 4


@dataclass(frozen=True, repr=False)
class ModelCamera(Brief):
    """A camera that looks along its node's -z, with +y up.

    Attributes:
        y_fov: A perspective camera's vertical field of view, in radians.
        aspect_ratio: Its width over its height. Without this, the picture decides.
        half_size: Half the width and half the height that an orthographic camera sees.
    """

    name: str = ""
    _: KW_ONLY
    orthographic: bool = False
    y_fov: float = pi / 4
    aspect_ratio: float | None = None
    half_size: tuple[float, float] = (1, 1)
    z_near: float = 0.1
    z_far: float | None = None


@dataclass(frozen=True, repr=False)
class ModelScene(Brief):
    """One of the scenes of a model's file: the indices of some nodes that have no parent."""

    name: str = ""
    nodes: Sequence[int] = ()
    extras: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Placements(Brief):
    """Where a model's scene puts its meshes. Row i is instance i of `Scene(model)`.

    Attributes:
        meshes: Those that are placed, in the shapes that skins and morph targets now give them.
        sources: For each of those, the index of the model's mesh that it comes from.
        mesh_indices: (I,) indices into these `meshes`.
        nodes: (I,) indices into the model's `nodes`.
        transforms: (I, 4, 4), from each mesh's coordinates to the model's.
    """

    meshes: tuple[Mesh, ...]
    sources: tuple[int, ...]
    mesh_indices: npt.NDArray[np.int32]
    nodes: npt.NDArray[np.int32]
    transforms: Float64Array

    def __len__(self) -> int:
        return len(self.nodes)
