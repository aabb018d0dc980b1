"""Outputs under signals, and runs that want the same folder."""

import concurrent.futures
import os
import signal
from pathlib import Path

import numpy as np
import pytest
from support import run_python, write_cube

import trilume as tl

# A seccomp filter makes openat refuse O_TMPFILE, as NFS does.
WITH_A_HIDDEN_FILE = """
import ctypes, errno, os, platform, signal, struct, sys, threading, numpy as np, trilume as tl
openat = {"x86_64": 257, "aarch64": 56}[platform.machine()]
steps = [(0x20, 0, 0, 0), (0x15, 0, 4, openat), (0x20, 0, 0, 32), (0x54, 0, 0, os.O_TMPFILE),
         (0x15, 0, 1, os.O_TMPFILE), (6, 0, 0, 0x50000 | errno.EOPNOTSUPP), (6, 0, 0, 0x7FFF0000)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
libc = ctypes.CDLL(None)
libc.prctl(38, 1, 0, 0, 0)
libc.prctl(22, 2, struct.pack("HP", len(steps), ctypes.addressof(code)), 0, 0)
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
def start():
    video = tl.VideoWriter("out/a.y4m")
    video.write(np.zeros((8, 8), np.uint8))
    return video
"""


@pytest.mark.parametrize(
    ("ending", "status", "left"),
    [
        ("video = start(); signal.raise_signal(signal.SIGTERM)", -signal.SIGTERM, []),
        ("video = start(); signal.raise_signal(signal.SIGHUP)", -signal.SIGHUP, []),
        # The writer is never destroyed, as one that a daemon thread holds is not.
        (
            "ctypes.pythonapi.Py_IncRef(ctypes.py_object(start()))\n"
            "signal.raise_signal(signal.SIGINT)",
            -signal.SIGINT,
            [],
        ),
        (
            "signal.signal(signal.SIGTERM, lambda *_: sys.exit(3))\n"
            "with start(): signal.raise_signal(signal.SIGTERM)",
            3,
            ["a.partial.y4m"],
        ),
        (
            "with start():\n"
            "    signal.signal(signal.SIGTERM, lambda *_: None)\n"
            "    signal.raise_signal(signal.SIGTERM)\n"
            "signal.raise_signal(signal.SIGTERM)",
            0,
            ["a.y4m"],
        ),
    ],
)
def test_a_signal_leaves_no_hidden_file_and_a_programs_handler_stays(ending, status, left):
    os.mkdir("out")
    run_python(WITH_A_HIDDEN_FILE + ending, status=status)
    assert os.listdir("out") == left


def test_a_second_thread_is_refused_the_folder():
    os.mkdir("in")
    write_cube("in/a.obj")
    errors = []

    def try_too(*_):
        with concurrent.futures.ThreadPoolExecutor() as pool:
            errors.append(pool.submit(tl.info_each, "in", "out").exception())

    with tl.progress(try_too):
        assert tl.info_each("in", "out").done == 1
    assert isinstance(errors[0], tl.FileError)
    assert "another run is writing this folder" in str(errors[0])
    assert tl.info_each("in", "out").skipped == 1


def test_a_second_partial_video_takes_another_name():
    Path("a.partial.y4m").write_text("earlier")

    def fail():
        with tl.VideoWriter("a.y4m") as video:
            video.write(np.zeros((8, 8), np.uint8))
            raise KeyError

    with pytest.warns(tl.TrilumeWarning, match="partial-2"), pytest.raises(KeyError):
        fail()
    assert Path("a.partial.y4m").read_text() == "earlier"


def test_saving_a_scenes_results_replaces_only_the_named_file():
    write_cube("cube.obj")
    for name in ["d.partial.npz", "d.npz.stale", "d.json", "d.npz"]:
        Path(name).write_text("earlier")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    tl.save_distances("d.npz", tl.Scene(tl.load("cube.obj")), samples=10)
    after = {path: path.read_bytes() for path in Path().iterdir()}
    assert [path.name for path in after if after[path] != before.get(path)] == ["d.npz"]
