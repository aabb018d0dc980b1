import io
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import CUBE_POSITIONS, CUBE_TRIANGLES, write_cube

import trilume as tl

RICH = b"""mtllib paints.mtl
o caf\xe9
v 0 0 0 1 0 0
v 1 0 0 0 1 0
v 0 1 0 0 0 1
vt 0 0
vt 1 0.5
vn 0 0 1
g lid
usemtl red
f 1/1/1 2/2/1 3/2/1
l 1 2
p 3
"""


@pytest.fixture
def rich(device):
    Path("rich.obj").write_bytes(RICH)
    Path("paints.mtl").write_text("newmtl red\nKd 1 0 0\nd 0.5\nNs 7\n")
    return tl.load(Path("rich.obj"), device=device)


@pytest.mark.parametrize(
    "copy",
    [
        lambda m: m,
        lambda m: pickle.loads(pickle.dumps(m)),
        tl.Mesh.replace,
        lambda m: m.to("cpu").to(m.device),
    ],
)
def test_all_that_a_file_holds_is_there(rich, copy):
    mesh = copy(rich)
    assert mesh.device == mesh.positions.device == rich.device
    assert mesh.positions.tolist() == [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
    assert_array_equal(mesh.colors, np.eye(3))
    assert (mesh.uvs.tolist(), mesh.uv_triangles.tolist()) == ([[0, 0], [1, 0.5]], [[0, 1, 1]])
    assert (mesh.normals.tolist(), mesh.normal_triangles.tolist()) == ([[0, 0, 1]], [[0, 0, 0]])
    assert (mesh.segments.tolist(), mesh.points.tolist(), mesh.up) == ([[0, 1]], [2], (0, 1, 0))
    assert mesh.parts == (tl.Part(0, material=0, object=0, group=0),)
    assert (mesh.objects, mesh.groups) == (("caf\udce9",), ("lid",))
    (red,) = mesh.materials
    assert (red.name, red.color, red.opacity) == ("red", (1, 0, 0), 0.5)
    mesh.save("again.obj")
    assert b"o caf\xe9" in Path("again.obj").read_bytes()
    assert "Ns 7" in Path("again.mtl").read_text()


def test_a_warning_points_at_the_callers_line(device):
    Path("lost.obj").write_text("mtllib lost.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    with pytest.warns(tl.TrilumeWarning, match=r"lost\.mtl") as caught:
        tl.load("lost.obj", device=device)
    assert caught[0].filename == __file__


def test_measures_and_normals(cube):
    assert (cube.area(), cube.is_closed(), cube.count_vertices()) == (24, True, 8)
    assert cube.check() == tl.MeshCheck(0, 0, 0, 0, 0)
    centres = np.array(CUBE_POSITIONS)[np.array(CUBE_TRIANGLES)].mean(axis=1)
    assert_array_equal(cube.face_normals(), np.trunc(centres))
    assert_allclose(cube.corner_normals()[:, 1], np.trunc(centres), atol=1e-6)
    assert_allclose(cube.vertex_normals(), np.array(CUBE_POSITIONS) / 3**0.5, atol=1e-6)
    buffer = cube.vertex_buffer()
    assert_array_equal(
        buffer.vertices[buffer.indices.numpy(), :3], cube.positions[cube.triangles.numpy()]
    )


def test_changes_make_copies(cube):
    moved = cube.transformed(tl.translation([5, 0, 0]) @ tl.scaling([1, 2, 4]))
    assert moved.bounds().tolist() == [[4, -2, -4], [6, 2, 4]]
    assert moved.normalized().triangle_bounds().tolist() == [
        [-0.125, -0.25, -0.5],
        [0.125, 0.25, 0.5],
    ]
    soup = cube.replace(
        positions=cube.positions[np.ravel(CUBE_TRIANGLES)], triangles=np.arange(36).reshape(12, 3)
    )
    assert (len(soup.welded().positions), len(soup.positions)) == (8, 36)
    assert_array_equal(cube.positions, CUBE_POSITIONS)
    assert not np.asarray(cube.to("cpu").triangles).flags.writeable


def test_replace_keeps_each_corner_with_its_uv(cube):
    uvs, flipped = np.arange(16.0).reshape(8, 2), np.fliplr(CUBE_TRIANGLES)
    assert_array_equal(
        cube.replace(uvs=uvs).replace(triangles=flipped[:5]).uv_triangles, flipped[:5]
    )
    own = cube.replace(uvs=uvs[:2], uv_triangles=flipped % 2)
    assert_array_equal(own.replace(uvs=2 * uvs[:2]).uv_triangles, flipped % 2)
    assert own.replace(triangles=flipped, uvs=None).uv_triangles is None
    with pytest.raises(tl.ArgumentError, match="give uv_triangles too"):
        own.replace(triangles=flipped)
    with pytest.raises(tl.ArgumentError, match="give uv_triangles too"):
        cube.replace(uvs=uvs, uv_triangles=flipped).replace(uvs=uvs)
    with pytest.raises(tl.ArgumentError, match="give parts too"):
        cube.replace(parts=[tl.Part(0), tl.Part(6)]).replace(triangles=flipped)


@pytest.fixture
def adorned(cube):
    return cube.replace(
        colors=np.ones((8, 3)),
        alphas=np.uint8([51] * 8),
        face_colors=np.eye(12, 3),
        face_attributes={"label": np.arange(12, dtype=np.uint8)},
        uvs=np.zeros((8, 2)),
        extra_uvs=[np.ones((8, 2))],
        normals=cube.vertex_normals(),
        tangents=[[1, 0, 0, -1]] * 8,
        segments=[[0, 1], [1, 2]],
        points=[3],
        materials=[tl.Material()],
        segment_materials=[tl.ElementRun(0, -1), tl.ElementRun(1, 0)],
        point_materials=[tl.ElementRun(0, 0)],
    )


def test_copies_keep_the_rarer_arrays(adorned):
    flipped = adorned.replace(triangles=np.fliplr(CUBE_TRIANGLES))
    for mesh in pickle.loads(pickle.dumps(adorned)), adorned.to("cpu"), flipped:
        assert_allclose(mesh.alphas, [0.2] * 8)
        assert mesh.face_colors[1].tolist() == [0, 1, 0, 1]
        assert mesh.face_attributes["label"].tolist() == list(range(12))
        assert (mesh.extra_uvs[0].sum(), mesh.tangents[7].tolist()) == (16, [1, 0, 0, -1])
        assert (mesh.segment_materials[1].first, mesh.point_materials[0].material) == (1, 0)


def test_replace_drops_an_array_with_its_owner(adorned):
    bare = adorned.replace(colors=None, uvs=None, materials=())
    assert (bare.alphas, bare.extra_uvs, bare.tangents, bare.point_materials) == (
        None,
        (),
        None,
        (),
    )
    with pytest.warns(tl.TrilumeWarning, match="face_attributes and face_colors"):
        assert adorned.replace(triangles=CUBE_TRIANGLES[::-1]).face_colors is None
    with pytest.warns(tl.TrilumeWarning, match="segment_materials"):
        assert adorned.replace(segments=[[4, 5]]).segment_materials == ()


def test_unused_uvs_and_materials_stay_unused_in_a_copy(cube):
    mesh = cube.replace(uvs=np.zeros((8, 2)), uv_triangles=[], materials=[tl.Material()], parts=())
    copy = pickle.loads(pickle.dumps(mesh))
    assert (len(copy.uvs), copy.uv_triangles, len(copy.materials), copy.parts) == (8, None, 1, ())


def test_colours_that_look_like_bytes_get_a_warning(cube):
    with pytest.warns(tl.TrilumeWarning, match="colors can reach 200"):
        cube.replace(colors=np.full((8, 3), 200.0))
    with pytest.warns(tl.TrilumeWarning, match=r"materials\[0\] can reach 255"):
        cube.replace(materials=[tl.Material(color=(255, 0, 0))])


def test_far_models_keep_their_detail_and_their_coordinates(device):
    centre = np.array([500_000.125, 4_000_000.25, 100])
    positions = centre + np.array(CUBE_POSITIONS) / 64
    mesh = tl.Mesh(positions, CUBE_TRIANGLES, device=device)
    assert_allclose(mesh.positions, positions, rtol=0, atol=1e-7)
    scene = tl.Scene(mesh)
    assert_allclose(
        scene.distance(centre + np.array([0, 1, 0])).point,
        centre + np.array([0, 1 / 64, 0]),
        rtol=0,
        atol=1e-7,
    )
    scene.refit(mesh.positions + np.array([0, 0.5, 0]))
    assert_allclose(scene.distance(centre).distance, 0.5 - 1 / 64, atol=1e-6)
    assert scene.sample_surface(1).point.dtype == np.float64
    home = tl.transform_points(tl.translation(-centre), tl.asarray(positions, device=device))
    assert_array_equal(home, np.array(CUBE_POSITIONS) / 64)


def test_attributes_and_colours_reach_a_file(device):
    attributes = {"label": [7, 8], "time": np.array([0.1, 1e9 + 0.1]), "seen": [True, False]}
    tl.Mesh(
        np.eye(2, 3), colors=np.uint8([[255, 0, 51]] * 2), attributes=attributes, device=device
    ).save("cloud.ply")
    cloud = tl.load("cloud.ply", device=device)
    assert_allclose(cloud.colors, [[1, 0, 0.2]] * 2, rtol=1e-6)
    assert {name: values.tolist() for name, values in cloud.attributes.items()} == {
        "label": [7, 8],
        "time": [0.1, 1e9 + 0.1],
        "seen": [1, 0],
    }


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"triangles": [[0, 1, 2], [0, 1, 8]]}, "row 1 of triangles has the index 8"),
        ({"positions": [[0, 0, np.nan]] * 8}, "row 0 of positions is not finite"),
        ({"triangles": [[0, 1, 2, 3]]}, r"triangles must have the shape \(N, 3\)"),
        ({"positions": np.zeros((1, 8, 3))}, "positions must have 2 axes"),
        ({"colors": [[255, 0, 0]] * 8}, "colors must be from 0 to 1, or else uint8"),
        ({"colors": np.ones((3, 3))}, "colors has 3 rows, but positions has 8"),
        ({"uvs": np.zeros((5, 2))}, "give uv_triangles"),
        ({"attributes": {"a": [1]}}, r"attributes\['a'\] has 1 rows"),
        ({"up": [0, 1]}, r"up must be three numbers, not \[0, 1\]"),
        (
            {"materials": [tl.Material(wrap_u="wrap")]},
            r"materials\[0\]: wrap_u must be one of 'repeat'",
        ),
    ],
)
def test_a_bad_mesh_is_refused(cube, changes, message):
    with pytest.raises(tl.ArgumentError, match=message):
        cube.replace(**changes)


def test_load_many_keeps_order_and_errors(device):
    write_cube("cube.obj")
    Path("one.xyz").write_text("1 2 3\n")
    paths = ["cube.obj", "one.xyz"] * 100
    assert [len(mesh.positions) for mesh in tl.load_many(iter(paths), device=device)] == [
        8,
        1,
    ] * 100
    loading = tl.load_many(["cube.obj", "no.obj"], device=device)
    assert next(loading).area() == 24
    with pytest.raises(tl.MissingFileError):
        next(loading)


def test_transforms_of_arrays(device):
    random = np.random.default_rng(0)
    matrix, points = random.uniform(1, 2, (4, 4)), random.uniform(0, 1, (5, 7, 4))
    assert_allclose(
        tl.transform_points(matrix, tl.asarray(points, device=device)), points @ matrix.T, rtol=1e-5
    )
    points[..., 3] = 1
    projected = points @ matrix.T
    plain = tl.asarray(points[..., :3].astype(np.float32), device=device)
    tl.transform_points(matrix, plain, out=plain)
    assert_allclose(plain, projected[..., :3] / projected[..., 3:], rtol=1e-5)
    normals = tl.transform_normals(tl.scaling([4, 3, 1]), tl.asarray([1, 1, 0], device=device))
    assert normals.device == device
    assert_allclose(normals, [0.6, 0.8, 0], rtol=1e-6)


def test_pts_goes_to_a_file_object_and_back(device):
    scan = b"2\n1 2 3 -7 255 0 10\n4 5 6.5 9 0 128 0\n"
    saved = io.BytesIO()
    tl.load(scan.partition(b"\n")[2], format="pts", device=device).save(saved, format="pts")
    assert saved.getvalue() == scan
