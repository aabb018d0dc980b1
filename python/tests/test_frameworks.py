"""PyTorch, CuPy and JAX."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import CUBE_POSITIONS, CUBE_TRIANGLES, framework, rays_from_above, run_python

import trilume as tl

# About a tenth of a second, during which work on any other stream would overtake.
CYCLES = 200_000_000


@pytest.fixture
def torch():
    return framework("torch")


@pytest.fixture
def cupy(gpu):
    return framework("cupy")


@pytest.fixture
def gpu_scene(gpu):
    scene = tl.Scene(tl.Mesh(CUBE_POSITIONS, CUBE_TRIANGLES, device=gpu))
    # Loading a kernel can wait for every stream, which would hide a missing wait of ours.
    scene.refit()
    scene.raycast(*rays_from_above(1000)[:2])
    tl.release_cached_memory()
    return scene


class OnlyProtocol:
    """Hides any faster way in."""

    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


def test_torch_tensors_go_in_and_come_out_at_the_same_address(torch, scene):
    origins, directions, t = (torch.tensor(a, device=scene.device) for a in rays_from_above(100))
    assert tl.asarray(origins).data_ptr() == origins.data_ptr()
    out = torch.zeros(100, device=scene.device)
    before = tl.memory_usage(scene.device, reset_peak=True).current_bytes
    hits = scene.raycast(origins, directions, out={"t": out})
    assert tl.memory_usage(scene.device).peak_bytes - before < 100 * (4 + 4 + 8 + 12)
    assert torch.from_dlpack(hits.t).data_ptr() == out.data_ptr()
    assert torch.from_dlpack(hits.uv).data_ptr() == hits.uv.data_ptr()
    assert out.tolist() == t.tolist()
    assert torch.from_dlpack(scene.raycast_any(origins, directions)).dtype == torch.bool
    assert (
        torch.from_dlpack(scene.meshes[0].triangles).tolist() == np.array(CUBE_TRIANGLES).tolist()
    )


def test_torch_views_and_types(torch, scene):
    origins, directions, t = rays_from_above(20)
    both = torch.tensor(np.hstack([origins, directions]), device=scene.device)
    for dtype in (torch.float32, torch.float64, torch.float16, torch.bfloat16):
        rays = both.to(dtype)
        assert_array_equal(scene.raycast(rays[:, :3], rays[:, 3:]).t, t)
        assert_array_equal(
            scene.raycast(rays.T.contiguous().T[:, :3], rays[0, 3:].expand(20, 3)).t, t
        )


def test_a_lazily_negated_tensor_is_read_by_its_values(torch, scene):
    down = torch.tensor([0, 0, 1j], device=scene.device).conj().imag
    assert float(scene.raycast([0, 0, 5], down).t) == 4


def test_a_sparse_tensor_is_refused(torch, scene):
    with pytest.raises((RuntimeError, BufferError), match=r"(?i)sparse|storage|layout"):
        scene.distance(torch.eye(3).to_sparse())


def test_a_tensor_that_requires_gradients_is_read_but_never_written(torch, scene):
    points = torch.full((2, 3), 2.0, device=scene.device, requires_grad=True)
    assert scene.distance(points).point.tolist() == [[1, 1, 1]] * 2
    with pytest.raises(tl.ArgumentError, match="it requires gradients"):
        tl.transform_points(tl.scaling(2), points, out=points)
    with pytest.raises(tl.ArgumentError, match="it requires gradients"):
        tl.transform_points(tl.scaling(2), points, out=tl.asarray(points))
    mesh = tl.Mesh(points, device=scene.device)
    tl.Scene(mesh).refit(np.zeros((2, 3)))
    assert points.tolist() == [[2, 2, 2]] * 2


@pytest.mark.parametrize("wrap", [lambda tensor: tensor, tl.asarray])
def test_autograd_notices_a_saved_tensor_that_was_written(torch, scene, wrap):
    saved = torch.zeros(2, device=scene.device)
    hits = scene.raycast(*rays_from_above(2)[:2], out={"t": wrap(saved)})
    loss = (torch.ones_like(saved, requires_grad=True) * saved).sum()
    scene.raycast(*rays_from_above(2)[:2], out=hits)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_tensors_serve_as_matrices_and_vectors(torch, cube):
    matrix = torch.tensor(tl.scaling(2), device=cube.device, requires_grad=True)
    assert cube.transformed(matrix).area() == 96
    assert tl.translation(matrix[0, :3])[:, 3].tolist() == [2, 0, 0, 1]


def test_indices_that_torch_has_spoilt_are_caught(torch, scene):
    torch.from_dlpack(scene.meshes[0].triangles).add_(10**8)
    for call in (lambda: scene.sample_surface(4), scene.render, scene.make_cameras, scene.refit):
        with pytest.raises(tl.ArgumentError, match="row 0 of triangles"):
            call()


@pytest.mark.parametrize("wrap", [lambda tensor: tensor, OnlyProtocol])
def test_torch_on_a_side_stream(torch, gpu_scene, wrap):
    origins, directions, t = (torch.tensor(a, device="cuda") for a in rays_from_above(1000))
    late, out = torch.zeros_like(origins), torch.zeros(1000, device="cuda").fill_(-1)
    torch.cuda._sleep(1)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(CYCLES)
        late.copy_(origins)
        out.fill_(-1)
        gpu_scene.raycast(wrap(late), wrap(directions), out={"t": wrap(out)})
        late.zero_()
        assert out.tolist() == t.tolist()


def test_a_result_is_not_reused_while_a_side_stream_reads_it(torch, gpu_scene):
    origins, directions, t = rays_from_above(1000)
    copied = torch.zeros(1000, device="cuda")
    torch.cuda._sleep(1)
    result = torch.from_dlpack(gpu_scene.raycast(origins, directions).t)
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(CYCLES)
        copied.copy_(result)
    del result
    others = [gpu_scene.raycast(origins, -directions) for _ in range(20)]
    torch.cuda.synchronize()
    assert copied.tolist() == t.tolist()
    assert np.isinf(others[-1].t).all()


def test_refit_follows_positions_that_torch_changed(torch, scene):
    positions = torch.from_dlpack(scene.meshes[0].positions)
    positions *= 1
    scene.refit()
    on_gpu = scene.device != "cpu"
    with torch.cuda.stream(torch.cuda.Stream() if on_gpu else None):
        if on_gpu:
            torch.cuda._sleep(CYCLES)
        positions *= 3
    scene.refit()
    assert float(scene.raycast([0, 0, 5], [0, 0, -1]).t) == 2


def test_cupy_at_the_same_address_and_on_a_side_stream(cupy, gpu_scene):
    code = """extern "C" __global__ void spin(long long cycles) {
        for (const long long start = clock64(); clock64() - start < cycles;) {}
    }"""
    spin = cupy.RawKernel(code, "spin")
    origins, directions, t = map(cupy.asarray, rays_from_above(1000))
    assert tl.asarray(origins).data_ptr() == origins.data.ptr
    late, out = cupy.zeros_like(origins), cupy.zeros(1000, np.float32)
    for cycles in (1, CYCLES):
        late.fill(0)
        cupy.cuda.Device().synchronize()
        with cupy.cuda.Stream(non_blocking=True):
            spin((1,), (1,), (np.int64(cycles),))
            late[...] = origins
            hits = gpu_scene.raycast(late, directions, out={"t": out})
            assert out.tolist() == t.tolist()
    assert cupy.from_dlpack(hits.t).data.ptr == out.data.ptr
    assert (
        cupy.from_dlpack(hits.uv).data.ptr == cupy.asarray(hits.uv).data.ptr == hits.uv.data_ptr()
    )
    assert_array_equal(
        gpu_scene.raycast(origins[::-1].astype(float), directions[0]).t, t.get()[::-1]
    )


def test_jax(scene):
    jax = framework("jax")
    origins, directions, t = rays_from_above(100)
    hits = scene.raycast(jax.numpy.asarray(origins) * 1, jax.numpy.asarray(directions))
    assert_array_equal(jax.dlpack.from_dlpack(hits.t), t)
    with pytest.raises(tl.ArgumentError, match="immutable"):
        scene.raycast(origins, directions, out={"t": jax.numpy.zeros(100)})


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_data_loader_workers(torch, method):
    program = """
        import sys, numpy as np, torch, trilume as tl

        class Heights:
            def __init__(self):
                corners = [[-9, -9, 0], [9, -9, 0], [0, 9, 0]]
                self.scene = tl.Scene(tl.Mesh(corners, [[0, 1, 2]], device="cpu"))
            def __len__(self):
                return 4
            def __getitem__(self, i):
                points = np.full((50_000, 3), [0, 0, i])
                return torch.from_dlpack(self.scene.distance(points).distance)

        if __name__ == "__main__":
            data = Heights()
            data[0]
            workers = {"num_workers": 2, "multiprocessing_context": sys.argv[1]}
            loader = torch.utils.data.DataLoader(data, **workers)
            print([batch.mean().item() for batch in loader])
    """
    assert run_python(program, method) == "[0.0, 1.0, 2.0, 3.0]\n"
