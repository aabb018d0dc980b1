"""Inputs and outputs, with NumPy alone."""

import gc
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import CUBE_POSITIONS, CUBE_TRIANGLES, rays_from_above

import trilume as tl


def in_packed_records(values):
    records = np.zeros(len(values), [("flag", "u1"), ("value", "f4", 3)])
    records["value"] = values
    return records["value"]


def read_only(values):
    values.flags.writeable = False
    return values


FORMS = {
    "list": np.ndarray.tolist,
    "float64": lambda a: a.astype(np.float64),
    "float16": lambda a: a.astype(np.float16),
    "long double": lambda a: a.astype(np.longdouble),
    "big-endian": lambda a: a.astype(">f4"),
    "Fortran order": np.asfortranarray,
    "columns of a wider array": lambda a: np.hstack([a, a])[:, 3:],
    "reversed": lambda a: a[::-1, ::-1].copy()[::-1, ::-1],
    "unaligned field": in_packed_records,
    "read-only": read_only,
    "subclass": np.ma.array,
    "Array": tl.asarray,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_input_gives_the_same_hits(scene, form):
    origins, directions, t = rays_from_above(50)
    assert_array_equal(scene.raycast(FORMS[form](origins), FORMS[form](directions)).t, t)


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"])
def test_integers_of_every_size(device, dtype):
    low = 0 if dtype[0] == "u" else -100
    positions = np.array([[low, 0, 0], [120, 0, 0], [0, 2, 0]], dtype)
    mesh = tl.Mesh(positions, np.array([[0, 1, 2]], dtype), device=device)
    assert mesh.area() == 120 - low


def test_every_float16_is_widened_exactly(device):
    halves = np.arange(65536, dtype=np.uint16).view(np.float16).reshape(-1, 2)
    mesh = tl.Mesh([], uvs=tl.asarray(halves, device=device), device=device)
    assert_array_equal(mesh.uvs, halves.astype(np.float32))


def test_arrays_broadcast_and_keep_their_leading_axes(scene):
    origins = np.array([[[0, 0, 2]], [[0, 0, 5]]])
    hits = scene.raycast(origins, [[0, 0, -1], [0, 0, -2], [0, 0, 1]])
    assert hits.t.tolist() == [[1, 0.5, np.inf], [4, 2, np.inf]]
    assert hits.uv.shape == (2, 3, 2)
    assert scene.raycast([0, 0, 2], [0, 0, -1]).t.shape == ()


@pytest.mark.parametrize("nothing", [[], np.empty((0, 3))])
def test_empty_batches(scene, nothing):
    assert np.asarray(scene.raycast(nothing, [0, 0, 1]).uv).shape == (0, 2)
    assert scene.distance(nothing, signed=True).point.shape == (0, 3)
    assert scene.raycast_all(nothing, nothing).offsets.tolist() == [0]
    assert scene.sample_surface(0).point.device == scene.device


@pytest.mark.parametrize(
    ("origins", "error", "message"),
    [
        (
            np.zeros((4, 2)),
            ValueError,
            r"raycast: origins must have the shape \(N, 3\), not \(4, 2\)",
        ),
        (
            np.zeros((5, 3)),
            ValueError,
            r"origins has the shape \(5, 3\), but directions has \(4, 3\)",
        ),
        (np.zeros((4, 3), complex), TypeError, "origins must hold real numbers"),
        (np.zeros((4, 3), bool), TypeError, "origins must hold numbers, not bool"),
        ([[0, 0, 0], [0, 0]], ValueError, "origins is not an array"),
        ([["1", "2", "3"]], TypeError, "origins must hold real numbers"),
        (None, TypeError, "origins must hold real numbers, not None"),
        (np.ma.masked_equal(np.eye(4, 3), 1), ValueError, "origins has masked values"),
    ],
)
def test_a_bad_input_is_named(scene, origins, error, message):
    with pytest.raises(error, match=message):
        scene.raycast(origins, np.ones((4, 3)))


def test_indices_are_never_cut_short(device):
    with pytest.raises(tl.ArgumentError, match="row 1 of triangles has a number that does not fit"):
        tl.Mesh(CUBE_POSITIONS, [[0, 1, 2], [0, 1, 2**32 + 2]], device=device)
    with pytest.raises(TypeError, match="triangles must hold integers, not float64"):
        tl.Mesh(CUBE_POSITIONS, [[0, 1, 2.5]], device=device)


def test_numpy_shares_memory_both_ways():
    values = np.arange(6, dtype=np.float32).reshape(2, 3)
    array = tl.asarray(values)
    assert array.data_ptr() == values.ctypes.data
    assert np.asarray(array).ctypes.data == np.from_dlpack(array).ctypes.data == values.ctypes.data
    assert not np.shares_memory(np.array(array), values)


def test_results_outlive_what_made_them(device):
    mesh = tl.Mesh(CUBE_POSITIONS, CUBE_TRIANGLES, device=device)
    origins, directions, t = rays_from_above(1000)
    kept = tl.Scene(mesh).raycast(origins, directions).t, mesh.positions
    on_host = np.asarray(tl.Scene(mesh).raycast(origins, directions).t)
    del mesh
    gc.collect()
    tl.configure()
    tl.Scene(tl.Mesh(np.multiply(CUBE_POSITIONS, 0.5), CUBE_TRIANGLES, device=device)).raycast(
        origins, directions
    )
    assert_array_equal(kept[0], t)
    assert_array_equal(on_host, t)
    assert_array_equal(kept[1], CUBE_POSITIONS)


def test_memory_is_given_back(scene):
    origins, directions, _ = rays_from_above(100_000)
    tl.release_cached_memory()
    before = tl.memory_usage(scene.device).current_bytes
    hits = scene.raycast(origins, directions)
    unused = hits.t.__dlpack__()
    del hits
    assert tl.memory_usage(scene.device).current_bytes == before + 400_000
    del unused
    tl.release_cached_memory()
    assert tl.memory_usage(scene.device).current_bytes == before


def test_outputs_are_written_in_place(scene):
    origins, directions, t = rays_from_above(9)
    out = tl.asarray(np.zeros(9, np.float32), device=scene.device)
    hits = scene.raycast(origins, directions, out={"t": out})
    assert_array_equal(out, t)
    again = scene.raycast(origins, 2 * directions, out=hits)
    assert again.uv is hits.uv
    assert_array_equal(out, t / 2)


@pytest.mark.parametrize(
    ("out", "cause"),
    [
        (np.zeros(4), "it is float64, not float32"),
        (np.zeros(8, np.float32)[::2], "it is not contiguous"),
        (np.zeros(5, np.float32), r"its shape is \(5,\), not \(4,\)"),
        (read_only(np.zeros(4, np.float32)), "it is read-only"),
        (np.zeros(17, np.uint8)[1:].view(np.float32), "it is not aligned"),
        (np.zeros(4, ">f4"), "it is not a plain array"),
        ([0.0] * 4, "it is not a plain array"),
    ],
)
def test_an_output_that_cannot_be_written_in_place_is_refused(out, cause):
    scene = tl.Scene(tl.Mesh(CUBE_POSITIONS, CUBE_TRIANGLES, device="cpu"))
    with pytest.raises(
        ValueError, match=rf"out\['t'\] cannot be written in place, because {cause}"
    ):
        scene.raycast(*rays_from_above(4)[:2], out={"t": out})
    assert not np.any(out)


def test_an_output_on_another_device_is_refused(gpu):
    scene = tl.Scene(tl.Mesh(CUBE_POSITIONS, CUBE_TRIANGLES, device=gpu))
    with pytest.raises(tl.ArgumentError, match="it is on cpu, not cuda"):
        scene.contains([[0, 0, 0]], out=np.zeros(1, bool))


def test_misnamed_and_overlapping_outputs_are_refused(scene):
    points = tl.asarray(np.zeros((4, 3), np.float32), device=scene.device)
    with pytest.raises(TypeError, match="there is no 'points'; the names are distance, "):
        scene.distance(points, out={"points": points})
    with pytest.raises(tl.ArgumentError, match=r"out\['point'\] overlaps"):
        scene.distance(points, out={"point": points})


def test_an_array_behaves_as_numpy_does(device):
    array = tl.asarray([3, -1, 5], device=device)
    assert (array == -1).tolist() == [False, True, False]
    assert (1 - array)[1:].tolist() == [2, -4]
    assert (np.max(array), list(array), len(array), array.nbytes) == (5, [3, -1, 5], 3, 24)
    assert (array.min(), f"{tl.asarray(0.5, device=device):.2f}") == (-1, "0.50")
    assert repr(array) == f"Array([ 3, -1,  5], dtype=int64, device='{device}')"
    copy = pickle.loads(pickle.dumps(array))
    assert (copy.tolist(), copy.device) == ([3, -1, 5], device)
    with pytest.raises(TypeError, match="in place"):
        array += 1
    with pytest.raises(ValueError, match="ambiguous"):
        bool(array)


def test_inputs_come_over_from_the_other_device(gpu):
    origins, directions, t = rays_from_above(5, np.float64)
    scene = tl.Scene(tl.Mesh(CUBE_POSITIONS, CUBE_TRIANGLES, device="cpu"))
    hits = scene.raycast(tl.asarray(origins, device=gpu), tl.asarray(directions[0], device=gpu))
    assert hits.t.device == "cpu"
    assert_array_equal(hits.t.to(gpu), t)
