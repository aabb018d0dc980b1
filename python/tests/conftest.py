import warnings

import pytest
from support import CUBE_POSITIONS, CUBE_TRIANGLES, missing

import trilume as tl


@pytest.fixture(autouse=True)
def _in_a_scratch_folder_with_no_unexpected_warning(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with warnings.catch_warnings():
        warnings.simplefilter("error", tl.TrilumeWarning)
        yield


@pytest.fixture
def gpu():
    if tl.best_device() == "cpu":
        missing("TRILUME_REQUIRE_GPU", tl.list_devices().cuda_problem or "no usable GPU")
    return tl.best_device()


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return "cpu" if request.param == "cpu" else request.getfixturevalue("gpu")


@pytest.fixture
def cube(device):
    return tl.Mesh(CUBE_POSITIONS, CUBE_TRIANGLES, device=device)


@pytest.fixture
def scene(cube):
    return tl.Scene(cube)


@pytest.fixture
def configure():
    """`tl.configure`, whose limits last until the end of the test."""
    yield tl.configure
    tl.configure(threads=0, memory_limit=0)
