"""Small stand-ins for the files that the manual's snippets name."""

import json
import re
import shutil
import struct
import tarfile
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation
from support import CUBE_POSITIONS, CUBE_TRIANGLES, ROOT, rays_from_above, write_cube

import trilume as tl

BEAM = """
duration = 1

[[bodies]]
shape = { type = "box", size = [0.2, 0.05, 0.05] }
spacing = 0.01
material = "rubber"
pins = [{ min = [-inf, -inf, -inf], max = [-0.08, inf, inf] }]
"""


def shortened(scene):
    """A soft-body scene's first fifth of a millisecond, in a tiny picture."""
    scene = re.sub(r"^duration = .*", "duration = 0.0002", scene, flags=re.MULTILINE)
    if "[camera]" not in scene:
        scene += "\n[camera]\n"
    return scene.replace("[camera]", "[camera]\nsize = [64, 36]")


def _write_glb(path):
    positions, indices = np.array(CUBE_POSITIONS, "<f4"), np.array(CUBE_TRIANGLES, "<u4")
    data = positions.tobytes() + indices.tobytes()
    box = {"min": [-1] * 3, "max": [1] * 3}
    model = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3", **box},
            {"bufferView": 1, "componentType": 5125, "count": indices.size, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": positions.nbytes},
            {"buffer": 0, "byteOffset": positions.nbytes, "byteLength": indices.nbytes},
        ],
        "buffers": [{"byteLength": len(data)}],
    }
    text = json.dumps(model).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(data), b"BIN") + data
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def _write_models(folder):
    (folder / "models").mkdir()
    for name in ["model.obj", "statue.obj", "vase.obj", "models/chair.obj"]:
        write_cube(folder / name)
    (folder / "list.txt").write_text("models/chair.obj\n")
    _write_glb(folder / "model.glb")
    for name, size in [("part.stl", 10), ("housing.stl", [4, 1, 1]), ("gears.stl", 0.5)]:
        tl.shapes.box(size, device="cpu").save(folder / name)

    points = np.asarray(tl.shapes.icosphere(1, subdivisions=2, device="cpu").positions)
    np.savetxt(folder / "scan.xyz", points)
    tl.load(folder / "scan.xyz", device="cpu").save(folder / "scan.ply")
    np.save(folder / "rays.npy", np.hstack(rays_from_above(4)[:2]))


def _write_robot_and_shard(folder):
    tl.save_image(folder / "skin.png", np.full((2, 2, 3), 200, np.uint8))
    ball = tl.shapes.icosphere(1, subdivisions=2, device="cpu")
    skin = tl.Material("skin", texture=folder / "skin.png", multiply_colors=True)
    ball = ball.replace(uvs=ball.positions[:, :2], materials=[skin], up=(0, 1, 0))
    wave = tl.AnimationChannel(1, "translation", [0, 1], [[3, 0, 0], [3, 1, 0]])
    nodes = [tl.Node("body", mesh=0), tl.Node("hand", mesh=0, translation=(3, 0, 0))]
    tl.Model(ball, nodes, animations=[tl.Animation("wave", [wave])]).save(folder / "robot.glb")
    with tarfile.open(folder / "shard.tar", "w") as shard:
        shard.add(folder / "robot.glb", "robot.glb")
        shard.add(folder / "models/chair.obj", "chair.obj")


def _write_pictures(folder):
    """A cover of random blocks, and clips that see it from a slant."""
    blocks = np.kron(np.random.default_rng(0).random((15, 20, 3)), np.ones((10, 10, 1)))
    cover = (np.asarray(tl.image.gaussian(blocks, 1.2)) * 255).astype(np.uint8)
    for name in ["cover.jpg", "photo.jpg"]:
        tl.save_image(folder / name, cover)

    lens = np.array([[400, 0, 159.5], [0, 400, 119.5], [0, 0, 1]])
    to_metres = [[0.001, 0, -0.0995], [0, -0.001, 0.0745], [0, 0, 1]]
    with tl.VideoWriter(folder / "clip.mp4") as clip:
        for turn in np.arange(3) * 0.01:
            axes = Rotation.from_rotvec([2.5, 0.3 + turn, 0.2]).as_matrix()[:, :2]
            pose = np.column_stack([axes, [0.01, 0.02, 0.42]])
            clip.write(tl.image.warp(cover, lens @ pose @ to_metres, (320, 240)))
    shutil.copy(folder / "clip.mp4", folder / "clip.mov")
    # With the series of the tangent for its coefficients, a fisheye is that pinhole.
    series = [1 / 3, 2 / 15, 17 / 315, 62 / 2835]
    (folder / "camera.yml").write_text(f"K: {lens.ravel().tolist()}\nD: {series}\n")


def _write_scenes(folder):
    scenes = Path(shutil.copytree(ROOT / "examples/scenes", folder / "examples/scenes"))
    for path in scenes.glob("*.toml"):
        if "[[bodies]]" in path.read_text():
            path.write_text(shortened(path.read_text()))
    for name in ["tank.toml", "tubes.csv", "water.csv"]:
        shutil.copy(scenes / name, folder)
    (folder / "beam.toml").write_text(shortened(BEAM))


def write_inputs(folder):
    _write_models(folder)
    _write_robot_and_shard(folder)
    _write_pictures(folder)
    _write_scenes(folder)
