"""Inputs with known answers, and helpers."""

import importlib
import itertools
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

# Otherwise JAX takes most of the GPU's memory.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

ROOT = Path(__file__).parents[2]

# These let Open MPI run in a container, with more ranks than cores.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}

# From -1 to 1, facing outward.
CUBE_POSITIONS = list(itertools.product([-1.0, 1.0], repeat=3))
_QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
CUBE_TRIANGLES = [corners for a, b, c, d in _QUADS for corners in [(a, b, c), (a, c, d)]]


def write_cube(path):
    lines = [f"v {x} {y} {z}" for x, y, z in CUBE_POSITIONS]
    lines += [f"f {a + 1} {b + 1} {c + 1}" for a, b, c in CUBE_TRIANGLES]
    Path(path).write_text("\n".join(lines) + "\n")


def cube_distance(points):
    """Signed, in closed form."""
    beyond = np.abs(np.asarray(points, np.float64)) - 1
    return np.linalg.norm(np.maximum(beyond, 0), axis=-1) + np.minimum(beyond.max(axis=-1), 0)


def rays_from_above(count, dtype=np.float32):
    """Origins, directions, and the t at which each meets the cube."""
    heights = np.arange(count) % 7 + 2.0
    origins = np.column_stack([np.full(count, 0.25), np.full(count, 0.5), heights])
    return origins.astype(dtype), np.full((count, 3), [0, 0, -1], dtype), heights - 1


def missing(variable, reason):
    """Skips the test, or fails it when the variable says that nothing may be missing."""
    (pytest.fail if os.environ.get(variable) else pytest.skip)(reason)


def framework(name):
    try:
        return importlib.import_module(name)
    except ImportError as error:
        return missing("TRILUME_REQUIRE_FRAMEWORKS", f"needs {name}: {error}")


def need_program(name):
    if shutil.which(name) is None:
        missing("TRILUME_REQUIRE_FRAMEWORKS", f"needs {name}")


def run_python(*arguments, status=0):
    """The output of a fresh process. One argument of several lines is its program."""
    if "\n" in str(arguments[0]):
        Path("program.py").write_text(textwrap.dedent(arguments[0]))
        arguments = ("program.py", *arguments[1:])
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr if status else done.stdout
