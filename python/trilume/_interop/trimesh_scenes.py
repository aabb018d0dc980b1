"""Models as trimesh's scenes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .corners import Rows
from .to_trimesh import GeometryMaker

if TYPE_CHECKING:
    from .._model import Model


def make_scene(model: Model) -> Any:
    """Returns a `Scene` with the model's nodes, which place each geometry."""
    import trimesh

    maker, scene, placed = GeometryMaker(), trimesh.Scene(), model.placements()
    geometry_names, node_names = _Names(), _Names(scene.graph.base_frame)
    pieces: list[list[str]] = []
    for mesh, source in zip(placed.meshes, placed.sources, strict=True):
        details = model.mesh_details[source]
        materials = [model.materials[index] for index in details.materials or ()]
        made = maker.geometries(mesh, materials)
        pieces.append([geometry_names.add(details.name or f"mesh {source}") for _ in made])
        scene.geometry.update(zip(pieces[-1], made, strict=True))
        maker.losses.add("morph targets", details.morph_targets)

    frames, world = _add_nodes(scene, model, node_names), model.world_transforms()
    for index, node, transform in zip(
        placed.mesh_indices, placed.nodes, placed.transforms, strict=True
    ):
        name, parent, matrix = frames[node]
        is_at_node = model.nodes[node].instances is None and np.array_equal(transform, world[node])
        for piece in pieces[index]:
            if not is_at_node:
                scene.graph.update(node_names.add(name), matrix=transform, geometry=piece)
            elif len(pieces[index]) == 1:
                scene.graph.update(name, parent, matrix=matrix, geometry=piece)
            else:
                scene.graph.update(node_names.add(name), name, matrix=np.eye(4), geometry=piece)
    for field in ("skins", "animations", "lights", "cameras", "variants"):
        maker.losses.add(field, getattr(model, field))
    maker.losses.add("the other scenes", len(model.scenes) > 1)
    for omission in model.omissions:
        maker.losses.add(omission)
    maker.losses.warn("to_trimesh")
    scene.metadata["trilume_up"] = [float(x) for x in model.up]
    if (unit := model.meters_per_unit) is not None:
        scene.units = "meters" if unit == 1 else f"{unit:.17g} * meters"
    return scene


class _Names:
    """Makes names distinct, as trimesh needs them to be."""

    def __init__(self, *taken: str) -> None:
        self._uses = dict.fromkeys(taken, 0)

    def add(self, wanted: str) -> str:
        name = wanted
        while name in self._uses:
            self._uses[wanted] += 1
            name = f"{wanted}_{self._uses[wanted]}"
        self._uses[name] = 0
        return name


def _add_nodes(scene: Any, model: Model, names: _Names) -> dict[int, tuple[str, str, Rows]]:
    """Adds the nodes of the model's scene, and returns each one's name, parent and matrix."""
    if model.scenes:
        roots = list(model.scenes[model.scene].nodes)
    else:
        children = {child for node in model.nodes for child in node.children}
        roots = sorted(set(range(len(model.nodes))) - children)
    frames, local = {}, model.local_transforms()
    waiting = [(index, scene.graph.base_frame) for index in reversed(roots)]
    while waiting:
        index, parent = waiting.pop()
        name = names.add(model.nodes[index].name or f"node {index}")
        frames[index] = name, parent, local[index]
        scene.graph.update(name, parent, matrix=local[index])
        waiting += [(child, name) for child in reversed(model.nodes[index].children)]
    return frames
