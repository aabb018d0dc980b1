"""Reads glTF with NumPy alone, and asserts the rules of the glTF 2.0 specification.

It shares nothing with the library, and takes only files that hold their buffer and pictures.
"""

import base64
import json
import math
import struct
from pathlib import Path

import numpy as np

TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
SIGNATURES = {"image/png": b"\x89PNG", "image/jpeg": b"\xff\xd8\xff", "image/ktx2": b"\xabKTX 20"}
VERTICES, INDICES, FLOAT = 34962, 34963, 5126

# The accessor types and component types that each kind of attribute may have.
ATTRIBUTES = {
    "POSITION": (["VEC3"], [FLOAT]),
    "NORMAL": (["VEC3"], [FLOAT]),
    "TANGENT": (["VEC4"], [FLOAT]),
    "TEXCOORD": (["VEC2"], [FLOAT]),
    "COLOR": (["VEC3", "VEC4"], [FLOAT]),
    "JOINTS": (["VEC4"], [5121, 5123]),
    "WEIGHTS": (["VEC4"], [FLOAT]),
    "": (["SCALAR", "VEC2", "VEC3", "VEC4"], [5120, 5121, 5122, 5123, FLOAT]),
}

# The numbers of a material that are not fractions.
RANGES = {
    **dict.fromkeys(["scale", "offset", "rotation", "anisotropyRotation"], (-math.inf, math.inf)),
    **dict.fromkeys(["index", "texCoord", "alphaCutoff", "emissiveStrength"], (0, math.inf)),
    **dict.fromkeys(["ior", "dispersion", "specularColorFactor", "thicknessFactor"], (0, math.inf)),
    **dict.fromkeys(["iridescenceThicknessMinimum", "iridescenceThicknessMaximum"], (0, math.inf)),
    "iridescenceIor": (1, math.inf),
    "attenuationDistance": (1e-45, math.inf),
}


def members(value):
    """Every key and value at any depth, but for those within extras."""
    for key, item in value.items() if isinstance(value, dict) else [(None, v) for v in value]:
        yield key, item
        if key != "extras" and isinstance(item, (dict, list)):
            yield from members(item)


def parse_json(text):
    def refuse(word):
        raise AssertionError(f"JSON has no {word}")

    def unique(pairs):
        assert len(dict(pairs)) == len(pairs), "a key is repeated"
        return dict(pairs)

    return json.loads(text.decode("utf-8"), parse_constant=refuse, object_pairs_hook=unique)


def split_glb(data):
    assert struct.unpack_from("<II", data, 4) == (2, len(data))
    chunks, at = [], 12
    while at < len(data):
        size, kind = struct.unpack_from("<I4s", data, at)
        assert size > 0
        assert size % 4 == 0
        chunks.append((kind, data[at + 8 : at + 8 + size]))
        at += 8 + size
    assert at == len(data)
    assert [kind for kind, _ in chunks] in ([b"JSON"], [b"JSON", b"BIN\0"])
    return chunks[0][1], chunks[1][1] if len(chunks) > 1 else b""


def rotation_matrix(quaternion):
    axis, w = np.array(quaternion[:3], float), quaternion[3]
    cross = np.cross(np.eye(3), axis)
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


def assert_unit(rows):
    rows = np.asarray(rows, float)
    assert np.abs(np.linalg.norm(rows, axis=-1) - 1).max() < 1e-4, "a length is not 1"


class Gltf:
    """A file that has passed the rules. `gltf["nodes"]` is a list of the JSON, even if absent."""

    def __init__(self, source):
        data = source if isinstance(source, bytes) else Path(source).read_bytes()
        text, self.buffer = split_glb(data) if data.startswith(b"glTF") else (data, None)
        self.json = parse_json(text)
        self.check_json()
        self.check_buffer()
        self.check_accessors()
        self.check_textures()
        for material in self["materials"]:
            self.check_material(material)
        for mesh in self["meshes"]:
            self.check_mesh(mesh)
        self.check_trees()
        for node in self["nodes"]:
            self.check_transform(node)
            self.check_contents(node)
        for skin in self["skins"]:
            self.check_skin(skin)
        self.check_skins_in_scenes()
        for animation in self["animations"]:
            self.check_animation(animation)
        self.check_cameras_and_lights()

    def __getitem__(self, name):
        holder = {"lights": "KHR_lights_punctual", "variants": "KHR_materials_variants"}.get(name)
        return (self.json.get("extensions", {}).get(holder, {}) if holder else self.json).get(
            name, []
        )

    def item(self, name, index):
        assert isinstance(index, int)
        assert 0 <= index < len(self[name]), f"{name} has no item {index}"
        return self[name][index]

    def view(self, index):
        view = self.item("bufferViews", index)
        return memoryview(self.buffer)[view.get("byteOffset", 0) :][: view["byteLength"]]

    def array(self, index):
        accessor = self.item("accessors", index)
        kind, width = np.dtype(TYPES[accessor["componentType"]]), WIDTHS[accessor["type"]]
        stride = self["bufferViews"][accessor["bufferView"]].get("byteStride")
        return np.ndarray(
            (accessor["count"], width),
            kind,
            self.view(accessor["bufferView"]),
            accessor.get("byteOffset", 0),
            (stride or kind.itemsize * width, kind.itemsize),
        )

    def used_as(self, index, types, component_types=(FLOAT,), target=None):
        accessor = self.item("accessors", index)
        assert accessor["type"] in types
        assert accessor["componentType"] in component_types
        view, rows = self["bufferViews"][accessor["bufferView"]], self.array(index)
        assert view.get("target") == target
        assert rows.strides[0] % 4 == 0 if target == VERTICES else "byteStride" not in view
        return rows

    def corners(self, primitive, name):
        """An attribute's value at each corner."""
        values = self.array(primitive["attributes"][name])
        return values[self.array(primitive["indices"])[:, 0]] if "indices" in primitive else values

    def picture(self, info):
        image = self["images"][self["textures"][info["index"]]["source"]]
        return bytes(self.view(image["bufferView"]))

    def placements(self):
        """Each node of the scene, depth first, and its transform to the world."""
        waiting = [(i, np.eye(4)) for i in self["scenes"][self.json["scene"]].get("nodes", [])]
        while waiting:
            index, parent = waiting.pop(0)
            node, local = self["nodes"][index], np.eye(4)
            local[:3, :3] = rotation_matrix(node.get("rotation", [0, 0, 0, 1]))
            local[:3, :3] *= node.get("scale", 1)
            local[:3, 3] = node.get("translation", 0)
            world = parent @ np.reshape(node.get("matrix", local.T), (4, 4)).T
            yield node, world
            waiting[:0] = [(child, world) for child in node.get("children", [])]

    def world_corners(self):
        """The corners of all the scene's primitives in turn, with no skin or morph target."""
        return np.concatenate(
            [
                self.corners(primitive, "POSITION") @ world[:3, :3].T + world[:3, 3]
                for node, world in self.placements()
                if "mesh" in node
                for primitive in self["meshes"][node["mesh"]]["primitives"]
            ]
        )

    def check_json(self):
        assert self.json["asset"]["version"] == "2.0"
        found = set()
        for key, value in members(self.json):
            assert key == "extras" or (value is not None and value != []), f"{key} is empty"
            found.update(value if key == "extensions" else [])
        assert sorted(self["extensionsUsed"]) == sorted(found)
        assert set(self["extensionsRequired"]) <= found

    def check_buffer(self):
        assert len(self["buffers"]) == (1 if self.buffer or self["bufferViews"] else 0)
        for buffer in self["buffers"]:
            assert ("uri" in buffer) == (self.buffer is None)
            if self.buffer is None:
                start, digits = buffer["uri"].split(",")
                assert start == "data:application/octet-stream;base64"
                self.buffer = base64.b64decode(digits, validate=True)
            assert 0 <= len(self.buffer) - buffer["byteLength"] <= (0 if "uri" in buffer else 3)
        for view in self["bufferViews"]:
            room = self.item("buffers", view["buffer"])["byteLength"] - view.get("byteOffset", 0)
            assert 0 < view["byteLength"] <= room
            assert view.get("byteStride", 4) in range(4, 253, 4)

    def check_accessors(self):
        for index, accessor in enumerate(self["accessors"]):
            rows = self.array(index)
            assert len(rows) > 0
            assert self["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) % 4 == 0
            assert accessor.get("byteOffset", 0) % rows.itemsize == 0
            assert np.isfinite(rows).all()
            for key, bound in (("min", np.min), ("max", np.max)):
                if key in accessor:
                    assert accessor[key] == bound(rows, axis=0).tolist(), f"{key} is wrong"

    def check_textures(self):
        for image in self["images"]:
            assert not {"target", "byteStride"} & set(self.item("bufferViews", image["bufferView"]))
            assert bytes(self.view(image["bufferView"])).startswith(SIGNATURES[image["mimeType"]])
        for sampler in self["samplers"]:
            assert {sampler.get("wrapS"), sampler.get("wrapT")} <= {None, 10497, 33071, 33648}
            assert sampler.get("magFilter") in (None, 9728, 9729)
            assert sampler.get("minFilter") in (None, 9728, 9729, *range(9984, 9988))
        for texture in self["textures"]:
            self.item("samplers", texture["sampler"])
            basis = texture.get("extensions", {}).get("KHR_texture_basisu")
            image = self.item("images", (basis or texture)["source"])
            assert (image["mimeType"] == "image/ktx2") == bool(basis)

    def check_material(self, material):
        assert material.get("alphaMode") in (None, "OPAQUE", "MASK", "BLEND")
        assert "alphaCutoff" not in material or material["alphaMode"] == "MASK"
        for key, value in members(material):
            if key == "index":
                self.item("textures", value)
            if key not in (None, "extras") and not isinstance(value, (str, dict)):
                least, most = RANGES.get(key, (0, 1))
                assert least <= np.min(value) <= np.max(value) <= most, f"{key} is out of range"
            assert key != "ior" or not 0 < value < 1

    def check_mesh(self, mesh):
        (targets,) = {len(primitive.get("targets", [])) for primitive in mesh["primitives"]}
        assert "weights" not in mesh or len(mesh["weights"]) == targets
        for primitive in mesh["primitives"]:
            count = self.check_attributes(primitive["attributes"])
            for target in primitive.get("targets", []):
                assert set() < set(target) <= set(primitive["attributes"])
                for name, index in target.items():
                    assert len(self.used_as(index, ["VEC3"], target=VERTICES)) == count
                    assert name != "POSITION" or {"min", "max"} <= set(self["accessors"][index])
            if "indices" in primitive:
                rows = self.used_as(primitive["indices"], ["SCALAR"], [5121, 5123, 5125], INDICES)
                assert rows.max() < min(count, np.iinfo(rows.dtype).max)
                count = len(rows)
            assert count % {0: 1, 1: 2, 4: 3}[primitive.get("mode", 4)] == 0
            self.check_use_of_materials(primitive)

    def check_attributes(self, attributes):
        arrays = {
            name: self.used_as(index, *ATTRIBUTES[name.split("_")[0]], VERTICES)
            for name, index in attributes.items()
        }
        sets = {
            kind: [arrays[f"{kind}_{n}"] for n in range(sum(a.startswith(kind) for a in arrays))]
            for kind in ("TEXCOORD", "COLOR", "JOINTS", "WEIGHTS")
        }
        assert {"min", "max"} <= set(self["accessors"][attributes["POSITION"]])
        if "NORMAL" in arrays:
            assert_unit(arrays["NORMAL"])
        if "TANGENT" in arrays:
            assert "NORMAL" in arrays
            assert_unit(arrays["TANGENT"][:, :3])
            assert (np.abs(arrays["TANGENT"][:, 3]) == 1).all()
        assert all(0 <= colors.min() <= colors.max() <= 1 for colors in sets["COLOR"])
        assert len(sets["JOINTS"]) == len(sets["WEIGHTS"])
        if sets["JOINTS"]:
            joints, weights = np.hstack(sets["JOINTS"]), np.hstack(sets["WEIGHTS"])
            assert weights.min() >= 0
            error = np.abs(weights.sum(axis=1, dtype=float) - 1)
            assert (error <= 2e-7 * np.count_nonzero(weights, axis=1)).all()
            assert not joints[weights == 0].any()
            acting = np.sort(np.where(weights > 0, joints, -1 - np.arange(joints.shape[1])))
            assert np.diff(acting).all(), "a vertex has a joint twice"
        (count,) = {len(rows) for rows in arrays.values()}
        return count

    def check_use_of_materials(self, primitive):
        variants = primitive.get("extensions", {}).get("KHR_materials_variants", {})
        mappings = variants.get("mappings", [])
        named = [index for mapping in mappings for index in mapping["variants"]]
        assert len({id(self.item("variants", index)) for index in named}) == len(named)
        for user in (primitive, *mappings):
            material = self.item("materials", user["material"]) if "material" in user else {}
            for key, info in members(material):
                if key and key.endswith("Texture"):
                    assert f"TEXCOORD_{info.get('texCoord', 0)}" in primitive["attributes"]
                if key == "clearcoatNormalTexture":
                    assert "normalTexture" in material or "TANGENT" in primitive["attributes"]

    def ancestors(self, node):
        """A node, and then its parents up to its root."""
        line = [node]
        while line[-1] in self.parents:
            line.append(self.parents[line[-1]])
            assert len(line) <= len(self["nodes"]), "a node is its own ancestor"
        return line

    def check_trees(self):
        self.parents = {}
        for index, node in enumerate(self["nodes"]):
            for child in node.get("children", []):
                self.item("nodes", child)
                assert child not in self.parents
                self.parents[child] = index
        for index in self.parents:
            self.ancestors(index)
        self.item("scenes", self.json["scene"])
        for scene in self["scenes"]:
            roots = scene.get("nodes", [])
            assert len({id(self.item("nodes", root)) for root in roots}) == len(roots)
            assert not any(root in self.parents for root in roots)

    def check_transform(self, node):
        if "rotation" in node:
            assert_unit(node["rotation"])
            assert np.abs(node["rotation"]).max() <= 1
        if "matrix" in node:
            assert not {"translation", "rotation", "scale"} & set(node)
            columns = np.reshape(node["matrix"], (4, 4))
            assert columns[:, 3].tolist() == [0, 0, 0, 1]
            axes = columns[:3, :3] / np.linalg.norm(columns[:3, :3], axis=1, keepdims=True)
            assert np.abs(axes @ axes.T - np.eye(3)).max() < 1e-5, "a matrix shears"

    def morph_targets(self, node):
        return len(self.item("meshes", node["mesh"])["primitives"][0].get("targets", []))

    def check_contents(self, node):
        extensions = node.get("extensions", {})
        assert "weights" not in node or len(node["weights"]) == self.morph_targets(node)
        for name, holder in [
            ("mesh", node),
            ("camera", node),
            ("light", extensions.get("KHR_lights_punctual", {})),
        ]:
            if name in holder:
                self.item("meshes" if name == "mesh" else name + "s", holder[name])
        if "EXT_mesh_gpu_instancing" in extensions:
            assert "mesh" in node
            arrays = {
                name: self.used_as(index, ["VEC4" if name == "ROTATION" else "VEC3"])
                for name, index in extensions["EXT_mesh_gpu_instancing"]["attributes"].items()
            }
            assert len({len(rows) for rows in arrays.values()}) == 1
            assert_unit(arrays.get("ROTATION", [1]))
        for primitive in self["meshes"][node["mesh"]]["primitives"] if "skin" in node else []:
            joints = [i for name, i in primitive["attributes"].items() if name.startswith("JOINTS")]
            count = len(self.item("skins", node["skin"])["joints"])
            assert max(self.array(index).max() for index in joints) < count

    def check_skin(self, skin):
        joints = skin["joints"]
        assert len({id(self.item("nodes", joint)) for joint in joints}) == len(joints)
        common = set.intersection(*(set(self.ancestors(joint)) for joint in joints))
        assert common, "the joints have no common root"
        assert "skeleton" not in skin or skin["skeleton"] in common
        if "inverseBindMatrices" in skin:
            matrices = self.used_as(skin["inverseBindMatrices"], ["MAT4"])
            assert len(matrices) >= len(joints)
            assert (matrices[:, 3::4] == [0, 0, 0, 1]).all()

    def check_skins_in_scenes(self):
        def root(index):
            return next(node for node in self.ancestors(index) if node not in self.parents)

        for index, node in enumerate(self["nodes"]):
            if "skin" not in node:
                continue
            joints_root = root(self["skins"][node["skin"]]["joints"][0])
            for roots in (scene.get("nodes", []) for scene in self["scenes"]):
                assert root(index) not in roots or joints_root in roots, "a scene lacks joints"

    def check_animation(self, animation):
        targets = [(c["target"]["node"], c["target"]["path"]) for c in animation["channels"]]
        assert len(set(targets)) == len(targets)
        for channel, (index, path) in zip(animation["channels"], targets, strict=True):
            node, sampler = self.item("nodes", index), animation["samplers"][channel["sampler"]]
            assert "matrix" not in node
            times = self.used_as(sampler["input"], ["SCALAR"])[:, 0]
            assert {"min", "max"} <= set(self["accessors"][sampler["input"]])
            assert times[0] >= 0
            assert (np.diff(times) > 0).all()
            kind = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3", "weights": "SCALAR"}
            values = self.used_as(sampler["output"], [kind[path]])
            sets = {"LINEAR": 1, "STEP": 1, "CUBICSPLINE": 3}[sampler["interpolation"]]
            assert sets == 1 or len(times) > 1
            each = self.morph_targets(node) if path == "weights" else 1
            assert len(values) == len(times) * sets * each
            if path == "rotation":
                assert_unit(values[sets // 2 :: sets])

    def check_cameras_and_lights(self):
        for camera in self["cameras"]:
            lens = camera[camera["type"]]
            assert lens.get("zfar", math.inf) > lens["znear"] >= 0
            if camera["type"] == "perspective":
                assert min(lens["znear"], lens["yfov"], lens.get("aspectRatio", 1)) > 0
            else:
                assert 0 not in (lens["xmag"], lens["ymag"], lens["zfar"])
        for light in self["lights"]:
            assert 0 <= min(light["color"]) <= max(light["color"]) <= 1
            assert light["intensity"] >= 0
            assert light.get("range", 1) > 0
            assert ("spot" in light) == (light["type"] == "spot")
            if spot := light.get("spot"):
                assert 0 <= spot["innerConeAngle"] < spot["outerConeAngle"] <= math.pi / 2
