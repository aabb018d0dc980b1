"""What is written as glTF passes the format's rules, and keeps its source's look and meaning."""

import base64
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from gltf_rules import Gltf, rotation_matrix
from PIL import Image

import trilume as tl

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 0.75\n"
TRIANGLE = np.float32([[0, 0, 0], [1, 0, 0], [0, 1, 0]])


@pytest.fixture
def written(device):
    """Converts a file that has this text, and returns the result."""

    def convert(name, text, output="out.glb"):
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        tl.convert(name, output, device=device)
        return Gltf(output)

    return convert


def primitives(gltf):
    return [primitive for mesh in gltf["meshes"] for primitive in mesh["primitives"]]


def looks(gltf):
    """Each primitive's material, with its metallic-roughness block merged into it."""
    materials = [gltf["materials"][primitive["material"]] for primitive in primitives(gltf)]
    return [{**material, **material.get("pbrMetallicRoughness", {})} for material in materials]


def pixels(gltf, info):
    return np.asarray(Image.open(io.BytesIO(gltf.picture(info))))


def linear(srgb):
    srgb = np.asarray(srgb, float)
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def save_picture(name, shape, seed=0):
    values = np.random.default_rng(seed).integers(0, 256, shape, np.uint8)
    Image.fromarray(values).save(name, lossless=True)
    return values


def gltf_text(arrays, **sections):
    """A file whose accessors are these arrays in turn."""
    data, views, accessors = b"", [], []
    for array in arrays:
        rows = array.reshape(len(array), -1)
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": rows.nbytes})
        accessors.append(
            {
                "bufferView": len(views) - 1,
                "componentType": {"float32": 5126, "uint16": 5123}[rows.dtype.name],
                "count": len(rows),
                "type": {1: "SCALAR", 16: "MAT4"}.get(rows.shape[1], f"VEC{rows.shape[1]}"),
            }
        )
        data += rows.tobytes() + bytes(-rows.nbytes % 4)
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    return json.dumps(
        {
            "asset": {"version": "2.0"},
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "nodes": [{"mesh": 0}],
            "buffers": [{"uri": uri, "byteLength": len(data)}],
            "bufferViews": views,
            "accessors": accessors,
            **sections,
        }
    )


@pytest.mark.parametrize("count", [3, 65535, 65536, 300_001])
def test_a_plain_mesh_keeps_its_arrays_in_both_forms(count, device):
    random = np.random.default_rng(count)
    positions = random.random((count, 3), np.float32)
    triangles = np.vstack([[0, 1, count - 1], random.integers(0, count, (count - 1, 3))])
    for name in ("a.glb", "a.gltf"):
        tl.Mesh(positions, triangles, device=device).save(name)
        gltf = Gltf(name)
        (primitive,) = primitives(gltf)
        assert (gltf.array(primitive["attributes"]["POSITION"]) == positions).all()
        assert (gltf.array(primitive["indices"]).ravel() == triangles.ravel()).all()
        assert looks(gltf)[0]["metallicFactor"] == 0
    assert sorted(path.name for path in Path().iterdir()) == ["a.glb", "a.gltf"]


def test_standard_output(cube):
    cube.save("a.ply")
    command = [sys.executable, "-m", "trilume", "convert", "a.ply", "-o", "-", "--format", "glb"]
    gltf = Gltf(subprocess.run(command, capture_output=True, check=True).stdout)
    assert len(gltf.world_corners()) == 36
    assert gltf["asset"]["extras"] == {"trilume": {"up": [0, 0, 1]}}


def test_seams_split_vertices_and_faces_make_up_for_normals(written):
    normals = "vn 0 0 5\nvn 0 0 0\n"
    gltf = written("a.obj", SQUARE + normals + "f 1/1/1 2/2/1 3/3/1\nf 4/4 3/2/2 1/1/1\nl 3 4\n")
    faces, lines = primitives(gltf)
    assert gltf.corners(faces, "TEXCOORD_0")[2:5].tolist() == [[1, 0], [0, 0.25], [1, 1]]
    assert gltf.corners(faces, "NORMAL")[:, 2].tolist() == [1, 1, 1, -1, -1, 1]
    assert gltf.corners(lines, "POSITION").tolist() == [[1, 1, 0], [0, 1, 0]]


def test_objects_and_groups_become_nodes_in_the_order_of_their_triangles(written):
    faces = b"o chair\ng seat\nf 1 2 3\ng leg\nf 2 3 4\no caf\xe9\nf 4 1 3\no chair\nf 3 1 2\n"
    with pytest.warns(tl.TrilumeWarning, match="Latin-1"):
        gltf = written("a.obj", SQUARE.encode() + faces)
    names = [node.get("name") for node, _ in gltf.placements()]
    assert names == [None, "chair", "seat", "leg", "café", "chair"]
    square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    assert (gltf.world_corners() == square[[0, 1, 2, 1, 2, 3, 3, 0, 2, 2, 0, 1]]).all()


def test_smoothing_groups_become_normals(written):
    roof = "v 0 0 0\nv 0 1 0\nv 4 0 -1\nv -4 0 -1\n{}\nf 1 3 2\nf 1 2 4\n"
    assert "NORMAL" not in primitives(written("a.obj", roof.format("s off")))[0]["attributes"]
    gltf = written("a.obj", roof.format("s 1"))
    assert np.allclose(gltf.corners(primitives(gltf)[0], "NORMAL")[0], [0, 0, 1], atol=1e-6)


def test_a_texture_replaces_the_colour_only_where_it_has_coordinates(written):
    save_picture("wood.png", (4, 4, 3))
    Path("a.mtl").write_text("newmtl m\nKd .5 .5 .5\nmap_Kd -s 2 3 -o .25 .5 -clamp on wood.png\n")
    with pytest.warns(tl.TrilumeWarning, match="textures where it has no texture coordinates"):
        gltf = written("a.obj", f"mtllib a.mtl\n{SQUARE}usemtl m\nf 1/1 2/2 3/3\nf 1 3 4\n")
    mapped, bare = looks(gltf)
    assert not {"baseColorFactor", "alphaMode"} & set(mapped)
    assert gltf.picture(mapped["baseColorTexture"]) == Path("wood.png").read_bytes()
    transform = mapped["baseColorTexture"]["extensions"]["KHR_texture_transform"]
    assert transform == {"scale": [2, 3], "offset": [0.25, 1 - 3 - 0.5]}
    assert gltf["samplers"][0]["wrapT"] == 33071
    assert np.allclose(bare["baseColorFactor"], [*linear([0.5] * 3), 1])
    assert bare["doubleSided"]


def test_grey_maps_are_packed_and_other_pictures_become_png(written):
    color, glow = save_picture("color.bmp", (5, 7, 3)), save_picture("glow.webp", (2, 3, 3))
    alpha, rough = save_picture("alpha.png", (5, 7), 1), save_picture("rough.png", (3, 2), 2)
    Image.new("L", (1, 1), 77).save("metal.png")
    Path("a.mtl").write_text(
        "newmtl m\nmap_Kd color.bmp\nmap_d alpha.png\nmap_Pr rough.png\nmap_Pm metal.png\n"
        "map_Ke glow.webp\nnewmtl n\nKd 1 0 0\nmap_d alpha.png\nbump rough.png\n"
    )
    faces = "usemtl m\nf 1/1 2/2 3/3\nusemtl n\nf 1/1 3/3 4/4\n"
    with pytest.warns(tl.TrilumeWarning, match="bump maps"):
        gltf = written("a.obj", "mtllib a.mtl\n" + SQUARE + faces)
    full, masked = looks(gltf)
    assert (pixels(gltf, full["baseColorTexture"]) == np.dstack([color, alpha])).all()
    assert (pixels(gltf, full["emissiveTexture"]) == glow).all()
    packed = pixels(gltf, full["metallicRoughnessTexture"])
    assert (packed[..., 1] == rough).all()
    assert (packed[..., 2] == 77).all()
    assert masked["baseColorFactor"] == [1, 0, 0, 1]
    assert full["alphaMode"] == masked["alphaMode"] == "BLEND"


def test_only_a_whole_picture_is_embedded(written):
    save_picture("whole.png", (64, 64, 3))
    Path("cut.png").write_bytes(Path("whole.png").read_bytes()[:200])
    Path("notes.png").write_text("some notes that are no picture")
    Path("a.mtl").write_text("newmtl m\nmap_Kd cut.png\nmap_Ke notes.png\n")
    with pytest.warns(tl.TrilumeWarning, match="left out"):
        gltf = written("a.obj", f"mtllib a.mtl\n{SQUARE}usemtl m\nf 1/1 2/2 3/3\n")
    assert not gltf["images"]


def ply_text(vertex_properties, rows, face_properties=(), faces=()):
    lines = ["ply", "format ascii 1.0", f"element vertex {len(rows)}"]
    lines += [f"property {p}" for p in ("double x", "double y", "double z", *vertex_properties)]
    lines += [f"element face {len(faces)}", "property list uchar int vertex_indices"]
    lines += [f"property {p}" for p in face_properties]
    return "\n".join([*lines, "end_header", *rows, *faces, ""])


def test_a_survey_keeps_its_millimetres_colours_and_attributes(written):
    properties = [f"uchar {c}" for c in ("red", "green", "blue", "alpha")]
    properties += ["short level_0", "short level_1", "double time"]
    rows = ["500000.001 4000000.002 7 255 128 0 51 -3 1 0.5", "500010 4000000 9 0 1 2 255 4 2 1e9"]
    rows += ["500000 4000020.125 8 3 4 5 255 5 3 1000000000.25"]
    with (
        pytest.warns(tl.TrilumeWarning, match="too far from zero"),
        pytest.warns(tl.TrilumeWarning, match="digits of 'time'"),
    ):
        gltf = written("a.ply", ply_text(properties, rows))
    (points,), table = primitives(gltf), np.loadtxt(rows)
    assert np.abs(gltf.world_corners() - table[:, :3]).max() < 1e-5
    expected = np.column_stack([linear(table[:, 3:6] / 255), table[:, 6] / 255])
    assert np.allclose(gltf.corners(points, "COLOR_0"), expected, atol=1e-7)
    assert gltf.corners(points, "_LEVEL").tolist() == [[-3, 1], [4, 2], [5, 3]]
    assert (points["mode"], looks(gltf)[0]["alphaMode"]) == (0, "BLEND")


def test_face_colours_go_to_the_corners(written):
    properties = ["uchar red", "uchar green", "uchar blue", "int label"]
    rows, faces = ["0 0 0", "1 0 0", "1 1 0", "0 1 0"], ["3 0 1 2 255 0 0 1", "3 0 2 3 0 0 255 2"]
    with pytest.warns(tl.TrilumeWarning, match="face attributes"):
        gltf = written("a.ply", ply_text([], rows, properties, faces))
    colors = gltf.corners(primitives(gltf)[0], "COLOR_0")
    assert colors.tolist() == [[1, 0, 0, 1]] * 3 + [[0, 0, 1, 1]] * 3
    assert not {"baseColorFactor", "alphaMode"} & set(looks(gltf)[0])


def test_any_matrix_becomes_transforms_that_gltf_allows(written):
    random = np.random.default_rng(1)
    turn = rotation_matrix(np.array([1, 2, 3, 4]) / 30**0.5)
    linears = [turn * [1, -2, 3], turn * [0, 2, 0], turn * 0, np.eye(3) + np.eye(3, k=1)]
    linears += [random.normal(size=(3, n)) @ random.normal(size=(n, 3)) for n in (1, 2, 3, 3, 3)]
    matrices = [np.block([[m, random.normal(size=(3, 1))], [0, 0, 0, 1]]) for m in linears]
    nodes = [{"mesh": 0, "matrix": matrix.T.ravel().tolist()} for matrix in matrices]
    gltf = written("a.gltf", gltf_text([TRIANGLE], nodes=nodes))
    worlds = [world for node, world in gltf.placements() if "mesh" in node]
    assert np.allclose(worlds, matrices, atol=1e-9)


def test_a_careless_rig_is_mended_and_keeps_its_pose(written, device):
    joints = np.uint16([[0, 1, 1, 2], [2, 1, 0, 0], [1, 2, 0, 0]])
    weights = np.float32([[1, 1, 2, 0], [0.3, 0.3, 0, 0], [0, 0, 0, 0]])
    times, turns = np.float32([0, 1, 1, 2]), np.float32([[0, 0, 0, 2], [0, 0, 1, 1]] * 2)
    spline = np.float32([[9, 9, 9], [0, 1, 2], [9, 9, 9]])
    attributes = {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}
    channels = [(1, "rotation"), (2, "translation"), (0, "weights")]
    text = gltf_text(
        [TRIANGLE, joints, weights, times, turns, times[:1], spline],
        meshes=[{"primitives": [{"attributes": attributes, "targets": [{"POSITION": 0}, {}]}]}],
        nodes=[{"mesh": 0, "skin": 0}, {"translation": [1, 0, 0]}, {"rotation": [0, 3, 0, 4]}],
        skins=[{"joints": [1, 2, 1], "skeleton": 1}],
        animations=[
            {
                "samplers": [
                    {"input": 3, "output": 4},
                    {"input": 5, "output": 6, "interpolation": "CUBICSPLINE"},
                    {"input": 3, "output": 7},
                ],
                "channels": [
                    {"sampler": i, "target": {"node": node, "path": path}}
                    for i, (node, path) in enumerate(channels)
                ],
            }
        ],
    )
    source = json.loads(text)
    source["accessors"].append({**source["accessors"][2], "type": "SCALAR", "count": 8})
    written("a.gltf", json.dumps(source))
    for time in (None, 0.5, 1, 1.5):
        before, after = (tl.load(name, time=time, device=device) for name in ("a.gltf", "out.glb"))
        assert np.allclose(after.positions.numpy(), before.positions.numpy(), atol=1e-5)


@pytest.mark.parametrize(
    "scenes",
    [
        [[0]],
        [[0, 1]],
        [[0, 3]],
        [[0], [1, 3]],
        [[0, 1], [0, 3]],
        [[0, 1, 3], [0], [3]],
        [[1], [3]],
    ],
)
@pytest.mark.parametrize("held", [{}, {"mesh": 1}, {"camera": 0}])
def test_joints_outside_a_scene_join_it_and_bring_nothing_to_be_seen(scenes, held, written):
    joints, weights = (
        np.uint16([[0] * 4, [1] * 4, [0, 1, 0, 0]]),
        np.float32([[0.5, 0.5, 0, 0]] * 3),
    )
    times, places = np.float32([0, 1]), np.float32([[1, 0, 0], [3, 0, 0]])
    text = gltf_text(
        [TRIANGLE, joints, weights, times, places],
        meshes=[
            {"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}}]},
            {"primitives": [{"attributes": {"POSITION": 0}}]},
        ],
        cameras=[{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.5}}],
        nodes=[
            {"mesh": 0, "skin": 0},
            {"children": [2], "translation": [1, 0, 0], **held},
            {"translation": [0, 2, 0]},
            {"translation": [0, 0, 4]},
        ],
        skins=[{"joints": [2, 3]}],
        scenes=[{"nodes": nodes} for nodes in scenes],
        animations=[
            {
                "samplers": [{"input": 3, "output": 4}],
                "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}],
            }
        ],
    )
    gltf = written("a.gltf", text)
    for scene, roots in enumerate(scenes):
        gltf.json["scene"] = scene
        shown = [node for node, _ in gltf.placements()]
        cameras = 1 in roots and "camera" in held
        assert sum("camera" in node for node in shown) == cameras
        # Halfway through the animation, the joints are at (2, 2, 0) and (0, 0, 4).
        wanted = [TRIANGLE + np.float32([[2, 2, 0], [0, 0, 4], [1, 1, 2]])] if 0 in roots else []
        wanted += [TRIANGLE + np.float32([2, 0, 0])] if 1 in roots and "mesh" in held else []
        assert sum("mesh" in node for node in shown) == len(wanted)
        if wanted:
            model = tl.load_model("out.glb", time=0.5).replace(scene=scene)
            assert np.allclose(model.flatten().positions.numpy(), np.concatenate(wanted))


def test_pictures_keep_their_names(written, device):
    uris = []
    for seed in range(3):
        save_picture("a.png", (4, 4, 3), seed)
        uris.append(
            "data:image/png;base64," + base64.b64encode(Path("a.png").read_bytes()).decode()
        )
    images = [
        {"uri": uris[0], "name": "Écorce"},
        {"uri": uris[1]},
        {"uri": "a.png", "name": "Glow"},
    ]
    material = {
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
        "occlusionTexture": {"index": 1},
        "emissiveTexture": {"index": 2},
    }
    text = gltf_text(
        [TRIANGLE, TRIANGLE[:, :2]],
        meshes=[{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        materials=[material],
        textures=[{"source": i} for i in range(3)],
        images=images,
    )

    def names(gltf):
        (look,) = looks(gltf)
        used = (look[f"{slot}Texture"]["index"] for slot in ("baseColor", "occlusion", "emissive"))
        return [gltf["images"][gltf["textures"][index]["source"]].get("name") for index in used]

    assert names(written("a.gltf", text)) == ["Écorce", None, "Glow"]
    model = tl.load_model("out.glb", device=device)
    assert model.materials[0].textures["base_color"].name == "Écorce"
    model.replace(materials=model.materials).save("again.glb")
    assert names(Gltf("again.glb")) == ["Écorce", None, "Glow"]


def test_a_whole_scene_comes_back_as_it_was(written):
    save_picture("a.jpg", (4, 4, 3))
    picture = base64.b64encode(Path("a.jpg").read_bytes()).decode()
    transform = {"offset": [0.1, 0.2], "rotation": 0.3, "scale": [2, 3]}
    texture = {"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform": transform}}
    materials = [
        {
            "name": "glass",
            "alphaMode": "BLEND",
            "pbrMetallicRoughness": {"baseColorFactor": [0.1, 0.2, 0.3, 1], "metallicFactor": 0},
            "normalTexture": {**texture, "scale": 0.5},
            "extensions": {"KHR_materials_ior": {"ior": 1.33}, "KHR_materials_unlit": {}},
        },
        {"name": "leaf", "alphaMode": "MASK", "alphaCutoff": 0.25, "extras": [1, {"a": None}]},
    ]
    mappings = {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}}
    attributes = {"POSITION": 0, "TEXCOORD_0": 1, "TEXCOORD_1": 1}
    spot = {"innerConeAngle": 0.1, "outerConeAngle": 0.5}
    light = {"type": "spot", "color": [1, 0.5, 0], "intensity": 3, "range": 2, "spot": spot}
    same = {
        "materials": materials,
        "samplers": [{"wrapS": 33648, "wrapT": 33071, "magFilter": 9728, "minFilter": 9985}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.5}}],
        "scenes": [{"name": "empty"}, {"nodes": [0]}],
        "scene": 1,
        "extras": {"price": 3},
        "extensions": {
            "KHR_lights_punctual": {"lights": [light]},
            "KHR_materials_variants": {"variants": [{"name": "spring"}]},
        },
    }
    instances = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}
    text = gltf_text(
        [TRIANGLE, TRIANGLE[:, :2]],
        asset={"version": "2.0", "copyright": "© A", "extras": {"author": "A"}},
        meshes=[
            {"primitives": [{"attributes": attributes, "material": 0, "extensions": mappings}]},
            {"primitives": [{"attributes": {"POSITION": 0, "COLOR_0": 0}}]},
        ],
        nodes=[
            {"mesh": 0, "children": [1, 2], "extensions": instances},
            {"mesh": 0, "camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}},
            {"mesh": 1},
        ],
        images=[{"uri": f"data:image/jpeg;base64,{picture}"}],
        textures=[{"source": 0, "sampler": 0}],
        **same,
    )
    gltf = written("a.gltf", text)
    assert {name: gltf[name] for name in same} == same
    assert gltf["asset"].items() >= json.loads(text)["asset"].items()
    assert gltf["nodes"][1:] == json.loads(text)["nodes"][1:]
    assert [primitive.get("extensions") for primitive in primitives(gltf)] == [mappings, None]
    placed = gltf["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]
    assert (gltf.array(placed["TRANSLATION"]) == TRIANGLE).all()
    written("b.glb", Path("out.glb").read_bytes(), "again.glb")
    assert Path("again.glb").read_bytes() == Path("out.glb").read_bytes()


def test_what_was_not_read_is_named(written):
    with pytest.warns(tl.TrilumeWarning, match="ACME_springs"):
        written("a.gltf", gltf_text([TRIANGLE], extensionsUsed=["ACME_springs"]))
