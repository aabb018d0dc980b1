"""The matrix product."""

from . import _core
from ._array import Array, device_for
from ._types import ArrayLike, Device


def matmul(
    a: ArrayLike,
    b: ArrayLike,
    *,
    out: ArrayLike | None = None,
    tensor_cores: bool = True,
    device: Device | None = None,
) -> Array:
    """`a @ b` in float32, with NumPy's rules for vectors and batches.

    Other types are converted first. Transposed and sliced operands are read in place. It runs on
    `device`, or else where the operands are.

    Args:
        tensor_cores: Whether a large product may use a Hopper GPU's. That is faster and no less
            accurate. With this off, all devices give the same bits.

    >>> tl.matmul([[1, 2], [3, 4]], [1, 1]).tolist()
    [3.0, 7.0]
    """
    return _core.matmul(device_for(device, out, a, b), a, b, out, tensor_cores=tensor_cores)
