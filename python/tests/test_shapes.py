import numpy as np
import pytest

import trilume as tl


def volume(mesh):
    corners = np.asarray(mesh.positions, np.float64)[np.asarray(mesh.triangles)]
    return np.linalg.det(corners).sum() / 6


@pytest.mark.parametrize(
    ("name", "arguments", "options", "truth"),
    [
        ("box", [[1, 2, 3]], {}, 6),
        ("box", [2], {}, 8),
        ("sphere", [2], {"segments": 256}, 32 / 3 * np.pi),
        ("icosphere", [2], {"subdivisions": 6}, 32 / 3 * np.pi),
        ("cylinder", [2, 3], {"segments": 4}, 24),
        ("cone", [2, 3], {"top_radius": 1, "segments": 256}, 7 * np.pi),
        ("torus", [3, 1], {"segments": 256, "tube_segments": 256}, 6 * np.pi**2),
        ("revolve", [[[0, 0], [1, 1], [0, 3]]], {"segments": 256}, np.pi),
        ("extrude", [[[0, 0], [0, 2], [1, 1], [2, 2], [2, 0]], 3], {"taper": 0.5}, 5.25),
    ],
)
def test_a_shape_is_closed_and_has_its_volume(device, name, arguments, options, truth):
    mesh = getattr(tl.shapes, name)(*arguments, **options, device=device)
    assert mesh.device == device
    assert mesh.is_closed()
    assert volume(mesh) == pytest.approx(truth, rel=1e-3)


def test_a_bad_size_is_named():
    with pytest.raises(tl.ArgumentError, match="radius"):
        tl.shapes.sphere(-1)
    with pytest.raises(tl.ArgumentError, match="polygon"):
        tl.shapes.extrude([[0, 0], [1, 1], [1, 0], [0, 1]], 1)
