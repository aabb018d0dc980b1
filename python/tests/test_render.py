import io

import numpy as np
import PIL.Image
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import run_python, write_cube

import trilume as tl

# The cube's face at z = -1 covers the middle 20 by 20 pixels.
CAMERA = tl.Camera(40, 30, 40, 40, 19.5, 14.5, tl.translation([0, 0, 5]))
FACE = np.s_[5:25, 10:30]


def decode(png):
    return np.asarray(PIL.Image.open(io.BytesIO(png)))


def test_maps_of_a_known_view(scene):
    result = scene.render(CAMERA, color=False, depth=True, normals=True, ids=True)
    depth = np.full((30, 40), np.inf)
    depth[FACE] = 4
    assert_allclose(result.depth, depth, rtol=1e-6)
    assert_allclose(scene.raycast(tl.pinhole_rays(CAMERA, device=scene.device)).t, depth, rtol=1e-6)
    assert (result.normals[FACE] == [0, 0, -1]).all()
    assert_array_equal(result.ids[..., 0], np.where(depth == 4, 0, -1))
    assert_array_equal(CAMERA.eye, [0, 0, -5])
    with pytest.raises(AttributeError, match="render with color=True"):
        _ = result.color


def test_colours_come_from_materials_textures_and_options(cube):
    png = io.BytesIO()
    PIL.Image.new("RGB", (2, 2), (0, 51, 255)).save(png, format="PNG")
    textured = cube.replace(uvs=np.zeros((8, 2)), materials=[tl.Material(texture=png.getvalue())])
    options = {"shading": "unlit", "background": (0, 1, 0)}
    color = tl.Scene(textured).render(CAMERA, **options).color
    assert (color[15, 20].tolist(), color[0, 0].tolist()) == ([0, 51, 255], [0, 255, 0])
    color = (
        tl.Scene(cube)
        .render(CAMERA, instance_colors=[(1, 0, 0)], transparent=True, **options)
        .color
    )
    assert (color[15, 20].tolist(), color[0, 0, 3]) == ([255, 0, 0, 255], 0)


def test_colours_may_be_text(cube):
    scene = tl.Scene(cube)
    options = {"shading": "unlit", "background": "#0033ff", "instance_colors": ["E07A5F"]}
    color = scene.render(CAMERA, **options).color
    assert (color[15, 20].tolist(), color[0, 0].tolist()) == ([224, 122, 95], [0, 51, 255])
    with pytest.raises(tl.ArgumentError, match="background must be three numbers, or text"):
        scene.render(CAMERA, background="#0033ff80")
    with pytest.raises(tl.ArgumentError, match=r"instance_colors\[0\] must be"):
        scene.render(CAMERA, instance_colors=["123"])


def test_many_samples_cover_the_whole_picture(configure):
    write_cube("cube.obj")
    scene = tl.Scene(tl.load("cube.obj", device="cpu"))
    configure(threads=1)  # so that it takes several slices
    color = scene.render(CAMERA, samples=4096, shading="unlit", transparent=True).color
    alpha = np.zeros((30, 40))
    alpha[FACE] = 255
    assert_allclose(color[..., 3], alpha, atol=1)


def test_many_views_and_a_renderer_that_follows_a_refit(scene):
    cameras = scene.make_cameras(4, orbit="turntable", eye=[6, 0, 0], width=9, height=7)
    renderer = tl.Renderer(scene, depth=True)
    result = renderer.render(cameras)
    assert (result.color.shape, result.cameras) == ((4, 7, 9, 3), tuple(cameras))
    assert_allclose(result.depth[:, 3, 4], 5, rtol=1e-6)
    result.color[3].save("last.png")
    assert_array_equal(PIL.Image.open("last.png"), result.color.numpy()[3])
    scene.refit(scene.meshes[0].positions * 2)
    assert_allclose(renderer.render(cameras[:1]).depth[:, 3, 4], [4], rtol=1e-6)


def test_bad_options_are_named(scene):
    with pytest.raises(TypeError, match="there is no 'depht'; the names are color, depth"):
        scene.render(depht=True)
    with pytest.raises(tl.ArgumentError, match="samples"):
        scene.render(samples=0)
    with pytest.raises(tl.ArgumentError, match="eye must be three numbers"):
        scene.make_camera(eye=[1, 2])
    with pytest.raises(tl.ArgumentError, match="K must be"):
        tl.Camera.from_intrinsics(CAMERA.K.T, np.eye(4), width=40, height=30)


def test_pictures_show_in_a_notebook(scene):
    one = scene.render(CAMERA, depth=True, normals=True, ids=True)
    assert_array_equal(decode(one._repr_png_()), one.color)
    assert_array_equal(decode(one.depth._repr_png_()) > 0, np.isfinite(one.depth))
    assert decode(one.normals._repr_png_())[15, 20].tolist() == [128, 128, 0]
    assert_array_equal(decode(one.ids._repr_png_()).any(axis=2), np.isfinite(one.depth))
    assert decode(scene.render([CAMERA] * 6)._repr_png_()).shape == (60, 120, 3)
    assert decode(scene.meshes[0]._repr_png_()).std() > 5


def test_image_files(device):
    pixels = np.random.default_rng(0).integers(0, 256, (5, 7, 4), np.uint8)
    tl.save_image("noise.png", tl.asarray(pixels[::-1], device=device))
    assert_array_equal(PIL.Image.open("noise.png"), pixels[::-1])
    PIL.Image.fromarray(pixels[..., 0]).save("grey.png")
    wide = tl.load_image("grey.png", dtype=np.uint16, device=device)
    assert_array_equal(wide, pixels[..., 0].astype(int) * 257)
    wide.save("grey.npy")
    assert_array_equal(np.load("grey.npy"), wide)
    with pytest.raises(tl.ArgumentError, match="PNG takes uint8 or uint16, not float64"):
        tl.save_image("real.png", np.zeros((2, 2)))
    with pytest.raises(tl.ParseError, match="the bytes"):
        tl.load_image(b"not a picture", device=device)


def test_a_scene_of_a_cloud_is_drawn_as_the_command_draws_it(device):
    points = np.random.default_rng(0).normal(size=(300, 3)).astype(np.float32)
    np.savetxt("cloud.xyz", points)
    run_python("-m", "trilume", "render", "cloud.xyz", "--size=32x24", "--depth=depth.npy")
    scene = tl.Scene(tl.load("cloud.xyz", device=device))
    depth = np.asarray(scene.render(scene.make_camera(width=32, height=24), depth=True).depth)
    assert np.isfinite(depth).any()
    assert np.array_equal(depth, np.load("depth.npy"))
    nearest = np.linalg.norm(points - [0, 0, 9], axis=1).min()
    assert float(scene.distance([0, 0, 9]).distance) == pytest.approx(nearest)


def test_surfels_show_a_cloud_in_its_colours(device):
    points = np.array([[x, y, -1] for x in range(-2, 3) for y in range(-2, 3)], np.float32)
    cloud = tl.Mesh(points, colors=np.tile([1.0, 0, 0], (25, 1)), device=device)
    result = tl.Scene(tl.surfels(cloud)).render(CAMERA, depth=True, shading="unlit")
    assert_allclose(result.depth[FACE], 4, rtol=1e-6)
    assert (result.color[FACE] == [255, 0, 0]).all()

    dots = tl.surfels(points, radius=0.25)
    corners = np.asarray(dots.positions)[np.asarray(dots.triangles)].reshape(25, 12, 3)
    assert_allclose(np.linalg.norm(corners - points[:, None], axis=-1), 0.25, rtol=1e-5)
    with pytest.raises(tl.ArgumentError, match="the radius must be positive"):
        tl.surfels(cloud, radius=-1)
