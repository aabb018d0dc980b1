"""Models: building, inspecting, posing, copying, saving, and loading from memory."""

import dataclasses
import io
import pickle
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import write_cube

import trilume as tl

TRIANGLE = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl paint\nf 1/1 2/1 3/1\n"
QUARTER_TURN = (0, 0, 0.5**0.5, 0.5**0.5)


def png(color, size=2):
    file = io.BytesIO()
    PIL.Image.new("RGB", (size, size), color).save(file, format="PNG")
    return file.getvalue()


def pickled(thing):
    return pickle.loads(pickle.dumps(thing))


def through_glb(model):
    file = io.BytesIO()
    model.save(file, format="glb")
    return tl.load_model(file.getvalue(), device=model.device)


@pytest.fixture
def robot(cube):
    """A cube placed three times, and a triangle that a joint lifts and a morph target widens."""
    paint = tl.Material(
        "paint", texture=png("red"), maps={"normal": tl.Texture(png("blue"))}, multiply_colors=True
    )
    flap = tl.MeshDetails(
        "flap",
        joints=[[0]] * 3,
        weights=[[1]] * 3,
        morph_targets=[tl.MorphTarget("wide", [[0, 0, 0], [2, 0, 0], [0, 0, 0]])],
        morph_weights=[0.5],
    )
    lift = tl.AnimationChannel(4, "translation", [0, 2], [[0, 0, 0], [0, 0, 8]])
    return tl.Model(
        [
            cube.replace(uvs=np.zeros((8, 2)), materials=[paint]),
            tl.Mesh([[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 2]], device=cube.device),
        ],
        [
            tl.Node("root", children=[1], translation=(10, 0, 0), rotation=QUARTER_TURN),
            tl.Node("arm", mesh=0, translation=(5, 0, 0), scale=(2, 1, 1)),
            tl.Node("row", mesh=0, instances=tl.Instances([[-10, 0, 0], [-20, 0, 0]])),
            tl.Node("flap", mesh=1, skin=0),
            tl.Node("joint", light=0, camera=0),
        ],
        mesh_details=[tl.MeshDetails("box"), flap],
        scenes=[tl.ModelScene("stage", [0, 2, 3, 4])],
        skins=[tl.Skin([4], [np.eye(4)])],
        animations=[tl.Animation("lift", [lift])],
        lights=[tl.Light("lamp", type="spot", intensity=40, range=3)],
        cameras=[tl.ModelCamera("eye", y_fov=0.5)],
        up=(0, 1, 0),
        copyright="nobody",
    )


@pytest.mark.parametrize(
    "copy",
    [lambda m: m, pickled, tl.Model.replace, lambda m: m.to("cpu").to(m.device), through_glb],
)
def test_a_model_keeps_all_its_parts(robot, copy):
    model = copy(robot)
    assert [node.name for node in model.nodes] == ["root", "arm", "row", "flap", "joint"]
    assert [node.mesh for node in model.nodes] == [None, 0, 0, 1, None]
    assert model.nodes[2].instances.translations[:, 0].tolist() == [-10, -20]
    assert [(type(mesh), mesh.device) for mesh in model.meshes] == [(tl.Mesh, robot.device)] * 2
    assert [details.name for details in model.mesh_details] == ["box", "flap"]
    flap = model.mesh_details[1]
    assert flap.weights[:, 0].tolist() == [1, 1, 1]
    assert (flap.morph_targets[0].name, flap.morph_targets[0].positions[1, 0]) == ("wide", 2)
    assert model.animations[0].duration == 2
    assert model.animations[0].channels[0].values.tolist() == [[0, 0, 0], [0, 0, 8]]
    assert_array_equal(model.skins[0].inverse_bind_matrices, [np.eye(4)])
    assert (model.lights[0].type, model.lights[0].range, model.cameras[0].y_fov) == ("spot", 3, 0.5)
    assert model.meshes[0].materials[0] == model.materials[0]
    assert model.materials[0].textures["normal"].source == png("blue")
    assert (model.copyright, model.up, model.triangle_count) == ("nobody", (0, 1, 0), 37)
    assert_allclose(model.bounds(), [[-21, -1, -1], [11, 7, 1]], atol=1e-5)
    assert_allclose(model.world_transforms()[1] @ [1, 0, 0, 1], [10, 7, 0, 1], atol=1e-5)
    assert "5 nodes, 2 meshes" in repr(model)


def test_poses(robot):
    for model in robot.posed(0.5), robot.posed(0.5, animation="lift"):
        assert model.flatten().positions[-3:].tolist() == [[0, 0, 2], [2, 0, 2], [0, 1, 2]]
    assert robot.nodes[4].translation == (0, 0, 0)
    robot.save("robot.glb")
    device = robot.device
    assert tl.load("robot.glb", time=1, device=device).bounds()[1, 2] == 4
    assert tl.info("robot.glb", time=9, device=device)["bbox"][1][2] == 8
    assert next(tl.load_models(["robot.glb"], time=1, device=device)).bounds()[1, 2] == 4
    with pytest.raises(tl.ArgumentError, match="no animation 'run'"):
        robot.posed(0, animation="run")


def test_a_scene_keeps_the_instances(robot):
    scene = tl.Scene(robot)
    assert scene.meshes[0].positions.data_ptr() == robot.meshes[0].positions.data_ptr()
    hits = scene.raycast([[10, 5, 9], [-20, 0, 9], [1.5, 0.1, 9]], [0, 0, -1])
    assert robot.placements().nodes[hits.instance.numpy()].tolist() == [1, 2, 3]
    assert_allclose(hits.t, [8, 8, 9])
    scene.set_transforms(tl.translation([0, 0, 1]) @ scene.transforms)
    scene.refit(scene.meshes[1].positions + np.array([0, 0, 2]), mesh=1)
    assert_allclose(pickled(scene).raycast([1.5, 0.1, 9], [0, 0, -1]).t, 6)
    found = tl.info(robot)
    assert (found["triangles"], found["model"]["instances"]) == (37, 4)
    assert len(tl.surfels(robot).triangles) == 4 * 27


def test_a_scene_takes_models_among_meshes_and_under_transforms(robot, cube):
    floor = cube.transformed(tl.translation([0, 0, -9]))
    for scene in (built := tl.Scene([floor, robot, robot.posed(1)])), pickled(built):
        hits = scene.raycast([[-0.5, -0.5, 9], [-20, 0, 9], [1.5, 0.1, 9]], [0, 0, -1])
        assert (hits.instance.tolist(), len(scene.transforms)) == ([0, 3, 8], 9)
        assert_allclose(hits.t, [17, 8, 5])
    assert built.meshes[1].positions.data_ptr() == robot.meshes[0].positions.data_ptr()
    pair = tl.Scene(robot, [np.eye(4), tl.translation([0, 50, 0])])
    hits = pair.raycast([1.5, 50.1, 9], [0, 0, -1])
    assert (hits.instance, hits.triangle, pair.triangle_count) == (1, 36, 74)


def test_samples_of_stretched_instances_need_no_copies(device):
    ball = tl.shapes.icosphere(1, device=device)
    nodes = [tl.Node(mesh=0, scale=(1, 1 + k / 50, 1)) for k in range(100)]
    scene = tl.Scene(tl.Model(ball, nodes))
    before = tl.memory_usage(device, reset_peak=True).current_bytes
    few = scene.sample_surface(2000)
    assert tl.memory_usage(device).peak_bytes - before < scene.triangle_count
    many = scene.sample_surface(scene.triangle_count)
    assert_array_equal(few.point, many.point[:2000])


def test_a_soft_body_may_be_a_model(cube):
    body = tl.softbody.Body(tl.Model(cube).transformed(tl.translation([0, 0, 5])), 0.5, "rubber")
    surface = tl.softbody.Simulation(tl.softbody.World([body])).surface()
    assert_allclose(surface.bounds()[:, 2], [4, 6])


def test_pictures_are_stored_and_decoded_once(cube):
    noise = io.BytesIO()
    pixels = np.random.default_rng(0).integers(0, 256, (128, 128, 3), np.uint8)
    PIL.Image.fromarray(pixels).save(noise, format="PNG")
    looks = [tl.Material(f"m{k % 5}", texture=noise.getvalue()) for k in range(10)]
    model = tl.Model([cube.replace(materials=[look]) for look in looks])
    assert len(pickle.dumps(model)) < 2 * pixels.size
    assert model.image_indices() == ({"base_color": 0},) * 5
    (image,) = pickled(model).images()
    assert_array_equal(image, pixels)
    with pytest.warns(tl.TrilumeWarning, match=r"lost\.png"):
        assert model.replace(materials=[tl.Material(texture="lost.png")] * 5).images() == (None,)


def test_replace_keeps_meshes_and_materials_in_step(robot):
    moved = robot.replace(nodes=[*robot.nodes, tl.Node(mesh=0)], meters_per_unit=0.01)
    assert (moved.triangle_count, moved.meters_per_unit) == (49, 0.01)
    assert moved.replace(meters_per_unit=None).meters_per_unit is None
    assert moved.meshes[0].positions.data_ptr() == robot.meshes[0].positions.data_ptr()
    green = tl.Material("green", (0, 1, 0))
    assert robot.replace(materials=[green]).flatten().materials[0].name == "green"
    painted = robot.replace(meshes=[robot.meshes[0].replace(materials=[green]), robot.meshes[1]])
    assert [each.name for each in painted.materials] == ["paint", "green"]
    assert painted.mesh_details[0].materials == (1,)
    assert painted.mesh_details[1].morph_targets[0].name == "wide"
    with pytest.raises(AttributeError, match="replace"):
        robot.up = (0, 0, 1)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"nodes": [tl.Node(mesh=7)] * 5}, tl.ArgumentError, "mesh"),
        ({"nodes": [tl.Node(scale=(1, 1))]}, tl.ArgumentError, r"nodes\[0\].scale must be three"),
        ({"materials": []}, tl.ArgumentError, "material"),
        ({"materials": [3]}, TypeError, r"materials\[0\] must be a Material"),
        ({"meshes": []}, tl.ArgumentError, "give mesh_details too"),
        ({"mesh_details": [tl.MeshDetails()]}, tl.ArgumentError, "1 mesh_details for 2 meshes"),
        ({"mesh_details": [tl.MeshDetails(joints=[[0]])] * 2}, tl.ArgumentError, "joints"),
        ({"node": []}, TypeError, "has no 'node'"),
    ],
)
def test_a_bad_model_is_refused(robot, changes, error, message):
    with pytest.raises(error, match=message):
        robot.replace(**changes)


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.uint16, np.int32, np.int64])
def test_joints_may_be_any_integers(cube, dtype):
    def skinned(joints):
        details = tl.MeshDetails(joints=joints, weights=np.ones((8, 3)))
        return tl.Model(cube, mesh_details=[details]).to("cpu").mesh_details[0]

    joints = np.arange(24).reshape(8, 3)
    np.testing.assert_array_equal(skinned(joints.astype(dtype)).joints, joints)
    with pytest.raises(tl.ArgumentError, match=r"row 2 of .*joints .* does not fit uint16"):
        skinned(joints + 65530)


def test_dual_quaternions_keep_a_twisted_limb_round(device):
    ball = tl.shapes.icosphere(1, device=device)
    count = len(ball.positions)
    half_turned = (0, 0, np.sin(np.pi / 3), np.cos(np.pi / 3))

    def twisted(shares):
        details = tl.MeshDetails(
            joints=[[0, 1]] * count, weights=[[1, 1]] * count, dual_quaternion_shares=shares
        )
        nodes = [tl.Node(mesh=0, skin=0), tl.Node(), tl.Node(rotation=half_turned)]
        skins = [tl.Skin([1, 2], [np.eye(4)] * 2)]
        return tl.Model(ball, nodes, mesh_details=[details], skins=skins)

    def radii(model):
        return np.linalg.norm(np.asarray(model.flatten().to("cpu").positions), axis=1)

    model = twisted(np.ones(count))
    for kept in [model, pickle.loads(pickle.dumps(model)), model.to("cpu"), model.simplified(200)]:
        np.testing.assert_allclose(radii(kept), 1, rtol=1e-6)
    stretched = model.transformed(np.diag([1, 3, 1, 1])).flatten().to("cpu")
    np.testing.assert_allclose(
        np.linalg.norm(np.asarray(stretched.positions) / [1, 3, 1], axis=1), 1, rtol=1e-6
    )
    assert radii(twisted(None)).min() == pytest.approx(0.5)
    with pytest.warns(tl.TrilumeWarning, match="skinning by dual quaternions"):
        model.save("ball.glb")
    for shares in [np.ones(3), np.full(count, 2), np.full(count, np.nan)]:
        with pytest.raises(tl.ArgumentError, match=r"dual.quaternion.share"):
            twisted(shares)


def test_simplifying_counts_instances(device):
    ball = tl.shapes.icosphere(1, device=device)
    assert ball.simplified(800).area() == pytest.approx(4 * np.pi, rel=0.05)
    pair = tl.Model(ball, [tl.Node(mesh=0), tl.Node(mesh=0, translation=(3, 0, 0))])
    assert 300 < len(pair.simplified(800).meshes[0].triangles) <= 400
    pair.save("pair.glb")
    saved = tl.convert("pair.glb", "small.glb", simplify=800, device=device)
    assert 600 < len(saved.triangles) == tl.load_model("small.glb").triangle_count <= 800


def test_every_field_of_a_material_passes_through(cube):
    changes = {}
    for number, field in enumerate(dataclasses.fields(tl.Material)):
        if type(field.default) in (int, float):
            changes[field.name] = number if field.name == "uv_set" else number / 64
        elif isinstance(field.default, bool):
            changes[field.name] = not field.default
        elif isinstance(field.default, tuple):
            changes[field.name] = tuple((number + k) / 64 for k in range(len(field.default)))
    texture = tl.Texture(Path("bump.png"), rotation=0.5, wrap_v="mirror", uv_set=1, strength=2)
    material = tl.Material(
        **changes,
        texture=b"picture",
        mipmap_filter="none",
        maps={"height": texture, "sheen_color": tl.Texture(b"other")},
        specular_glossiness=tl.SpecularGlossiness((0, 1, 0), 0.25),
        extras='{"a":1}',
    )
    assert pickled(cube.replace(materials=[material])).materials == (material,)
    assert material.textures["base_color"].rotation == material.texture_rotation
    assert len({material, pickled(material)}) == 1
    with pytest.raises(tl.ArgumentError, match="a key of maps must be one of"):
        cube.replace(materials=[tl.Material(maps={"bumps": texture})])


@pytest.mark.parametrize("load", [tl.load, lambda *a, **k: tl.load_model(*a, **k).flatten()])
def test_loading_from_memory(cube, load):
    for format in "ply", "stl", "glb", "obj":
        file = io.BytesIO()
        cube.save(file, format=format)
        data = file.getvalue()
        strided = memoryview(np.repeat(np.frombuffer(data, np.uint8), 2))[::2]
        for source in data, bytearray(data), strided, io.BytesIO(data):
            assert load(source, device=cube.device).area() == 24
    write_cube("cube.obj")
    with tarfile.open("a.tar", "w") as tar, zipfile.ZipFile("a.zip", "w") as archive:
        tar.add("cube.obj")
        archive.write("cube.obj")
    with tarfile.open("a.tar") as tar, zipfile.ZipFile("a.zip") as archive:
        assert load(tar.extractfile("cube.obj")).area() == 24
        assert load(archive.open("cube.obj")).area() == 24
    assert len(load(b"1 2 3", format="xyz").positions) == 1
    with pytest.raises(tl.ParseError, match=r"shard/bad\.obj:2"):
        load(b"v 0 0 0\nf 1 2 3\n", name="shard/bad.obj")
    with open("cube.obj") as text, pytest.raises(TypeError, match="binary mode"):
        load(text)


def test_bytes_are_never_taken_for_a_path():
    write_cube("cube.obj")
    with pytest.raises(tl.ParseError):
        tl.load(b"cube.obj")


@pytest.mark.parametrize("prefix", ["", "./", "data/"])
@pytest.mark.parametrize("wrap", [bytes, io.BytesIO])
def test_each_model_of_a_shard_gets_its_own_files(prefix, wrap):
    library = b"newmtl paint\nmap_Kd %b\n"
    shard = {
        "1/model.mtl": library % b"paint.png",
        "1/paint.png": png("red"),
        "2/model.mtl": library % rb"C:\work\Paint.PNG",
        "2/maps/paint.png": png("lime"),
        "3/source/model.mtl": library % b"paint.png",
        "3/textures/paint.png": png("blue"),
        "4/model.mtl": library % b"../common/wood.png",
        "common/wood.png": png("white"),
        "5/model.mtl": library % b"wood.png",
    }
    files = {prefix + name: wrap(contents) for name, contents in shard.items()}

    def texture(folder):
        name = f"{prefix}{folder}/model.obj"
        return (
            tl.load(b"mtllib model.mtl\n" + TRIANGLE, name=name, files=files).materials[0].texture
        )

    found = [texture(folder) for folder in ("1", "2", "3/source", "4")]
    assert found == [png(color) for color in ("red", "lime", "blue", "white")]
    with pytest.warns(tl.TrilumeWarning, match=r"wood\.png"):
        assert texture("5") is None


def test_companions_come_from_memory_or_from_beside_an_open_file():
    obj, files = b"mtllib a.mtl\n" + TRIANGLE, {"a.mtl": b"newmtl paint\nmap_Kd a.png\n"}
    files["a.png"] = png("red")
    assert tl.load(obj, files=files).materials[0].texture == png("red")
    for name, contents in (files | {"a.obj": obj}).items():
        Path(name).write_bytes(contents)
    with open("a.obj", "rb") as file:
        mesh = tl.load(file)
    assert mesh.materials[0].texture.name == "a.png"
    with pytest.warns(tl.TrilumeWarning, match=r"a\.mtl"):
        assert not tl.load(obj).materials[0].defined
    with pytest.warns(tl.TrilumeWarning, match=r"cannot hold .*model\.mtl"):
        mesh.save(io.BytesIO(), format="obj")
    with pytest.raises(tl.ArgumentError, match="needs a format"):
        mesh.save(io.BytesIO())
