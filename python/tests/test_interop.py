"""Meshes to and from trimesh and Open3D, and answers beside trimesh's."""

import io
import os
import warnings
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from support import CUBE_POSITIONS, CUBE_TRIANGLES, ROOT, framework

import trilume as tl

MODELS = Path(os.environ.get("TRILUME_TEST_MESHES", ROOT.parent / "shared" / "meshes"))
COLORS = np.arange(24, dtype=np.uint8).reshape(8, 3) * 10


def test_trimesh_both_ways(device):
    theirs = trimesh.Trimesh(CUBE_POSITIONS, CUBE_TRIANGLES, vertex_colors=COLORS, process=False)
    back = tl.Mesh.from_trimesh(theirs, device=device).to_trimesh()
    assert_array_equal(back.triangles, theirs.triangles)
    assert_array_equal(back.visual.vertex_colors[:, :3], COLORS)
    cloud = tl.Mesh.from_trimesh(trimesh.PointCloud(CUBE_POSITIONS), device=device).to_trimesh()
    assert isinstance(cloud, trimesh.PointCloud)
    assert_array_equal(cloud.vertices, CUBE_POSITIONS)


def test_trimesh_scenes_and_textures(device):
    box = trimesh.creation.box()
    box.visual = trimesh.visual.TextureVisuals(
        np.zeros((8, 2)), image=PIL.Image.new("RGB", (2, 2), (255, 0, 51))
    )
    theirs = trimesh.Scene()
    theirs.add_geometry(box, transform=tl.translation([4, 0, 0]))
    scene = tl.Scene(tl.Mesh.from_trimesh(theirs, device=device))
    assert scene.bounds()[:, 0].tolist() == [3.5, 4.5]
    picture = scene.render(scene.make_camera(width=9, height=9), shading="unlit").color
    assert picture[4, 4].tolist() == [255, 0, 51]


@pytest.mark.parametrize(
    ("factor", "texel", "seen"),
    [
        ([255, 0, 0, 255], (255, 255, 255, 255), [255, 0, 0]),
        ([128, 64, 0, 255], (255, 255, 255, 255), [188, 137, 0]),
        (None, (0, 0, 255, 0), [0, 0, 255]),
    ],
)
def test_trimesh_pbr_materials_follow_gltf(device, factor, texel, seen):
    box = trimesh.creation.box()
    texture = PIL.Image.new("RGBA", (2, 2), texel)
    material = trimesh.visual.material.PBRMaterial(baseColorFactor=factor, baseColorTexture=texture)
    box.visual = trimesh.visual.TextureVisuals(np.zeros((8, 2)), material=material)
    scene = tl.Scene(tl.Mesh.from_trimesh(box, device=device))
    assert (
        scene.render(scene.make_camera(width=9, height=9), shading="unlit").color[4, 4].tolist()
        == seen
    )


def test_trimesh_keeps_the_meaning_and_the_vertices(cube):
    far = np.add(CUBE_POSITIONS, [500_000.125, 4_000_000.25, 0])
    given = {
        "colors": COLORS / 255,
        "alphas": np.arange(8) / 255,
        "face_colors": np.eye(12, 4),
        "normals": cube.vertex_normals(),
        "uvs": np.arange(16).reshape(8, 2) / 16,
    }
    labels = {"attributes": {"heat": np.arange(8.0)}, "face_attributes": {"part": np.arange(12)}}
    theirs = cube.replace(positions=far, **given, **labels).to_trimesh()
    assert_array_equal(theirs.vertices, far)
    assert_array_equal(theirs.faces, CUBE_TRIANGLES)
    assert theirs.visual.vertex_colors[3].tolist() == [90, 100, 110, 3]
    back = tl.Mesh.from_trimesh(theirs, device=cube.device)
    for name, rows in given.items():
        assert_allclose(getattr(back, name), rows, rtol=1e-6)
    assert (back.attributes["heat"][7], back.face_attributes["part"][11]) == (7, 11)


def test_trimesh_gets_copies_of_the_vertices_on_seams(cube):
    corners = np.arange(36).reshape(12, 3)
    uvs = np.random.default_rng(0).integers(0, 2, (36, 2))
    picture = io.BytesIO()
    PIL.Image.new("RGB", (2, 2), (255, 0, 51)).save(picture, format="PNG")
    paint = tl.Material(texture=picture.getvalue(), texture_scale=(2, 1), metallic=0.5)
    theirs = cube.replace(uvs=uvs, uv_triangles=corners, materials=[paint]).to_trimesh()
    assert_array_equal(theirs.vertices[:8], CUBE_POSITIONS)
    assert len(theirs.vertices) == len(set(zip(np.ravel(CUBE_TRIANGLES), *uvs.T, strict=True)))
    assert_array_equal(theirs.triangles, np.array(CUBE_POSITIONS)[np.array(CUBE_TRIANGLES)])
    assert_array_equal(theirs.visual.uv[theirs.faces], uvs[corners] * [2, 1])
    assert theirs.visual.to_color().vertex_colors[0].tolist() == [255, 0, 51, 255]
    assert theirs.visual.material.metallicFactor == 0.5


def test_several_materials_reach_trimesh(cube):
    paints = [tl.Material("red", (1, 0, 0)), tl.Material("blue", (0, 0, 1), clearcoat=1)]
    mesh = cube.replace(materials=paints, parts=[tl.Part(0, 0), tl.Part(4, 1)])
    with pytest.warns(tl.TrilumeWarning, match="materials, but for their colours"):
        assert mesh.to_trimesh().visual.face_colors[3:5, :3].tolist() == [[255, 0, 0], [0, 0, 255]]
    nodes = [tl.Node("pair", children=[1], translation=(0, 5, 0), mesh=0)]
    nodes += [tl.Node("pair", mesh=0, instances=tl.Instances([[3, 0, 0], [6, 0, 0]]))]
    with pytest.warns(tl.TrilumeWarning, match="clearcoat"):
        scene = tl.Model(mesh, nodes).to_trimesh()
    pieces = {each.visual.material.name: len(each.faces) for each in scene.geometry.values()}
    assert (pieces, scene.bounds.tolist()) == ({"red": 4, "blue": 8}, [[-1, 4, -1], [7, 6, 1]])
    back = tl.Model.from_trimesh(scene, device=cube.device)
    assert (len(back.meshes), back.triangle_count) == (2, 36)
    assert_array_equal(back.bounds(), scene.bounds)
    assert_allclose([each.color for each in back.materials], [[1, 0, 0], [0, 0, 1]], atol=1e-6)


def test_open3d_names_what_it_drops(cube):
    framework("open3d")
    with pytest.warns(tl.TrilumeWarning, match="materials; face colors"):
        cube.replace(face_colors=np.ones((12, 3)), materials=[tl.Material()]).to_open3d()


@pytest.mark.parametrize("up", [(0, 1, 0), (0, 0, 1), (1, 0, 0)])
def test_a_models_up_comes_back_from_trimesh(cube, up):
    assert tuple(tl.Model.from_trimesh(tl.Model(cube, up=up).to_trimesh()).up) == up


@pytest.mark.parametrize(("name", "up"), [("a.glb", (0, 1, 0)), ("a.stl", (0, 0, 1))])
def test_a_file_that_trimesh_read_has_its_formats_up(name, up):
    trimesh.creation.box().export(name)
    assert tuple(tl.Model.from_trimesh(trimesh.load(name)).up) == up


def test_what_trimesh_cannot_flatten_gets_a_warning():
    theirs = trimesh.Scene([trimesh.creation.box(), trimesh.PointCloud(CUBE_POSITIONS)])
    with pytest.warns(tl.TrilumeWarning, match="point clouds"):
        assert tl.Mesh.from_trimesh(theirs).area() == 6


def test_open3d_tensors(device):
    open3d = framework("open3d")
    box = open3d.t.geometry.TriangleMesh.create_box()
    box.vertex.colors = open3d.core.Tensor(COLORS)
    assert_allclose(tl.Mesh.from_open3d(box, device=device).colors, COLORS / 255, rtol=1e-6)
    assert tl.Mesh(box.vertex.positions, box.triangle.indices, device=device).area() == 6


def test_open3d_both_ways(cube):
    open3d = framework("open3d")
    normals, uvs = cube.vertex_normals(), np.arange(16).reshape(8, 2) / 16
    theirs = cube.replace(colors=COLORS, normals=normals, uvs=uvs).to_open3d()
    assert (theirs.get_surface_area(), theirs.is_watertight()) == (24, True)
    for form in theirs, open3d.t.geometry.TriangleMesh.from_legacy(theirs):
        back = tl.Mesh.from_open3d(form, device=cube.device)
        assert_array_equal(back.triangles, CUBE_TRIANGLES)
        assert_allclose(back.colors, COLORS / 255, rtol=1e-6)
        assert_array_equal(back.normals, normals)
        assert_array_equal(back.uvs[back.uv_triangles.numpy()], uvs[np.array(CUBE_TRIANGLES)])
    cloud = tl.Mesh(CUBE_POSITIONS, normals=normals).to_open3d()
    assert_array_equal(tl.Mesh.from_open3d(cloud).normals, normals)


@pytest.mark.parametrize("unit", [1, 0.01])
def test_a_models_unit_passes_both_ways(cube, unit):
    scene = tl.Model(cube, meters_per_unit=unit).to_trimesh()
    assert_allclose(scene.convert_units("millimeters").extents, 2000 * unit)
    assert tl.Model.from_trimesh(scene).meters_per_unit == unit
    assert tl.Model.from_trimesh(tl.Model(cube).to_trimesh()).meters_per_unit is None


def test_a_texture_without_uvs_leaves_its_colour(cube):
    tl.save_image("a.png", np.zeros((2, 2, 3), np.uint8))
    with pytest.warns(tl.TrilumeWarning, match="textures that have no uvs"):
        theirs = cube.replace(materials=[tl.Material("m", (0, 0, 1), texture="a.png")]).to_trimesh()
    assert theirs.visual.material.main_color.tolist() == [0, 0, 255, 255]


@pytest.fixture(
    params=[
        "torus.stl",
        "spot_triangulated.obj",
        "spider.obj",
        "Spider_ascii.stl",
        "Wuson.ply",
        "Wuson.stl",
    ]
)
def both(request, device):
    path = MODELS / request.param
    if request.param == "torus.stl":
        path = Path(request.param)
        trimesh.creation.torus(1, 0.4).export(path)
    elif not path.exists():
        pytest.skip(f"needs {path.name} in the folder TRILUME_TEST_MESHES")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", tl.TrilumeWarning)
        yield tl.load(path, device=device), trimesh.load(path, force="mesh", process=False)


def test_measures_agree_with_trimesh(both):
    ours, theirs = both
    assert len(ours.triangles) == len(theirs.faces)
    assert ours.area() == pytest.approx(theirs.area, rel=1e-6)
    assert_allclose(ours.triangle_bounds(), theirs.bounds, rtol=1e-6)


def test_rays_agree_with_trimesh(both):
    ours, theirs = both
    random = np.random.default_rng(0)
    origins = theirs.centroid + random.normal(size=(200, 3)) * theirs.scale
    directions = random.uniform(*theirs.bounds, (200, 3)) - origins
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    places, rays, _ = theirs.ray.intersects_location(origins, directions)
    t = np.full(200, np.inf)
    np.minimum.at(t, rays, np.linalg.norm(places - origins[rays], axis=1))
    assert np.isfinite(t).sum() > 20
    assert_allclose(tl.Scene(ours).raycast(origins, directions).t, t, rtol=1e-4)


def test_distances_agree_with_trimesh(both):
    ours, theirs = both
    points = np.random.default_rng(0).uniform(*theirs.bounds, (200, 3))
    scene = tl.Scene(ours)
    distances = trimesh.proximity.closest_point(theirs, points)[1]
    assert_allclose(scene.distance(points).distance, distances, atol=1e-5 * theirs.scale)
    if ours.check() == tl.MeshCheck(0, 0, 0, 0, 0):
        assert_array_equal(scene.contains(points), theirs.contains(points))
