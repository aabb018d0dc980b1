"""Picture files, against Pillow."""

import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import trilume as tl

NOISE = np.random.default_rng(1).integers(0, 256, (21, 35, 4), np.uint8)
NOISE[5:15, 3:30] = NOISE[0, 0]
SHOWN_AS = {"1": "L", "P": "RGB", "PA": "RGBA"}


def picture(mode):
    whole = Image.fromarray(NOISE)
    return (whole.convert("RGB").quantize(99) if mode[0] == "P" else whole).convert(mode)


def encoded(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("format", "modes", "options"),
    [
        ("bmp", "1 L P RGB RGBA", {}),
        ("tga", "L LA P RGB RGBA", {}),
        ("tga", "L LA P RGB RGBA", {"rle": True, "orientation": 1}),
        ("webp", "RGB RGBA", {"lossless": True, "exact": True}),
        ("tiff", "1 L LA P PA RGB RGBA I;16 I F", {"compression": "tiff_lzw"}),
        ("tiff", "L RGB", {"big_tiff": True}),
        ("tiff", "1", {"compression": "group4"}),
    ],
)
def test_lossless_files_give_their_pixels(device, format, modes, options):
    for mode in modes.split():
        image = picture("L").convert(mode) if mode == "I;16" else picture(mode)
        found = tl.load_image(encoded(image, format, **options), device=device, dtype=None)
        assert np.array_equal(found.numpy(), image.convert(SHOWN_AS.get(mode, mode))), mode
        assert found.has_alpha == mode.endswith("A")


@pytest.mark.parametrize(
    ("format", "mode", "options"),
    [
        ("webp", "RGBA", {}),
        ("tiff", "YCbCr", {"compression": "jpeg"}),
        ("tiff", "YCbCr", {"compression": "tiff_lzw"}),
        ("tiff", "CMYK", {}),
    ],
)
def test_converted_colors_are_pillows(format, mode, options):
    file = encoded(picture(mode), format, **options)
    truth = Image.open(io.BytesIO(file)).convert("RGBA" if mode == "RGBA" else "RGB")
    np.testing.assert_allclose(tl.load_image(file).numpy(), np.asarray(truth, int), atol=1)
    with pytest.raises(tl.ParseError):
        tl.load_image(file[: len(file) // 2])


def test_a_tiff_whose_palette_is_cut_off_is_refused():
    # libtiff writes the palette last.
    file = encoded(picture("P"), "tiff", compression="tiff_lzw")
    with pytest.raises(tl.ParseError, match="cut short"):
        tl.load_image(file[:-100])


@pytest.mark.parametrize("format", ["webp", "tiff"])
def test_pictures_are_turned_upright(format):
    exif = Image.Exif()
    exif[274] = 6
    file = encoded(picture("RGB"), format, exif=exif, lossless=True)
    assert np.array_equal(tl.load_image(file).numpy(), np.rot90(NOISE[..., :3], -1))
    assert np.array_equal(tl.load_image(file, apply_orientation=False).numpy(), NOISE[..., :3])


@pytest.mark.parametrize("name", ["a.webp", "a.tif"])
@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
def test_writing_loses_nothing(name, mode):
    tl.save_image(name, np.asarray(picture(mode)))
    with Image.open(name) as written:
        assert np.array_equal(written.convert(mode), picture(mode))


@pytest.mark.parametrize("dtype", [np.uint16, np.int32, np.float32])
def test_tiff_holds_every_type(dtype):
    values = (NOISE[..., 0] * 199.7).astype(dtype)
    tl.save_image("a.tiff", values)
    with Image.open("a.tiff") as written:
        assert np.asarray(written).dtype == dtype
        assert np.array_equal(written, values)
    with pytest.raises(tl.FileError, match=r"16 bits|32"):
        tl.save_image("a.webp", values)


def test_a_renders_maps_are_written_as_exr_and_tiff(scene):
    views = scene.render(scene.make_camera(width=16, height=12), depth=True, transparent=True)
    for name in ("depth.exr", "depth.tif"):
        views.depth.save(name)
        assert np.array_equal(tl.load_image(name, dtype=None).numpy(), views.depth.numpy())
    views.color.save("color.exr")
    light = tl.load_image("color.exr", dtype=None)
    light.save("again.exr")
    assert tl.load_image("again.exr").has_alpha
    seen = views.color.numpy()[..., 3] > 0
    assert np.array_equal(tl.load_image("again.exr").numpy()[seen], views.color.numpy()[seen])


def test_stacks_and_animations_are_videos(device, monkeypatch):
    monkeypatch.setenv("TRILUME_FFMPEG", "missing")
    deep = [Image.fromarray(NOISE[..., c].astype(np.uint16) * 99) for c in range(3)]
    deep[0].save("a.tif", save_all=True, append_images=deep[1:], compression="tiff_adobe_deflate")
    frames = [frame.image.numpy() for frame in tl.VideoReader("a.tif", device=device)]
    assert np.array_equal(frames, deep)

    shown = [picture("RGB"), picture("RGB").rotate(180), picture("P").convert("RGB")]
    shown[0].save(
        "a.webp", save_all=True, append_images=shown[1:], lossless=True, duration=[40, 250, 10]
    )
    frames = list(tl.VideoReader("a.webp", device=device))
    assert [frame.time for frame in frames] == [0, 0.04, 0.29]
    assert np.array_equal([frame.image.numpy()[..., :3] for frame in frames], shown)
    with pytest.warns(tl.TrilumeWarning, match="first of its 3 frames"):
        assert np.array_equal(tl.load_image("a.webp").numpy()[..., :3], shown[0])


def test_frames_of_linear_light_can_be_read_as_srgb():
    Path("frames").mkdir()
    with tl.VideoWriter("frames/1.exr") as writer:
        writer.write(NOISE[..., :3])
    assert next(tl.VideoReader("frames")).image.dtype == np.float32
    assert np.array_equal(next(tl.VideoReader("frames", srgb=True)).image.numpy(), NOISE[..., :3])
