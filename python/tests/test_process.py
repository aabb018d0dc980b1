"""Importing, threads, signals, forks and the command."""

import concurrent.futures
import errno
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import cube_distance, run_python, write_cube

import trilume as tl


@pytest.fixture(autouse=True)
def _cube_file(tmp_path):
    write_cube(tmp_path / "cube.obj")


def test_importing_and_cpu_work_start_neither_cuda_nor_other_libraries():
    program = """
        import sys, trilume as tl
        tl.Scene(tl.load("cube.obj", device="cpu")).raycast([0, 0, 5], [0, 0, -1])
        maps = open("/proc/self/maps").read()
        print("libcuda.so" in maps, {"torch", "trimesh"} & set(sys.modules))
    """
    assert run_python(program) == "False set()\n"


def test_the_wheel_carries_its_libraries():
    if not (Path(tl.__file__).parents[1] / "trilume.libs").exists():
        pytest.skip("installed from source")
    maps = run_python("-c", "import trilume; print(open('/proc/self/maps').read())").split()
    outside = {
        Path(word).name.split(".")[0]
        for word in maps
        if ".so" in word and "site-packages" not in word and "trilume" not in word
    }
    assert not outside & {
        "libfmt",
        "libpng16",
        "libjpeg",
        "libisal",
        "libzip",
        "libdraco",
        "libcudart",
    }


def test_the_command_is_installed():
    program = Path(sys.executable).with_name("trilume")
    assert json.loads(run_python("-m", "trilume", "info", "cube.obj", "--json"))["area"] == 24
    assert "no.obj" in run_python("-m", "trilume", "info", "no.obj", status=1)
    if program.exists():
        assert subprocess.check_output([program, "--version"], text=True).split() == [
            "trilume",
            tl.__version__,
        ]


def test_a_long_call_lets_other_threads_run(device):
    # The read cannot end until the main thread has written, which needs the GIL.
    program = """
        import concurrent.futures, os, sys, trilume as tl
        os.mkfifo("pipe.obj")
        with concurrent.futures.ThreadPoolExecutor() as pool:
            loading = pool.submit(tl.load, "pipe.obj", device=sys.argv[1])
            with open("pipe.obj", "w") as pipe:
                pipe.write(open("cube.obj").read())
        print(loading.result().area())
    """
    assert run_python(program, device) == "24.0\n"


def test_exit_is_clean_while_daemon_threads_are_in_calls(device):
    program = """
        import sys, threading, numpy as np, trilume as tl
        scene = tl.Scene(tl.load("cube.obj", device=sys.argv[1]))
        started = threading.Barrier(4)
        def work():
            scene.distance(np.zeros((10, 3)))
            started.wait()
            while True:
                scene.distance(np.zeros((2000, 3)))
        for _ in range(3):
            threading.Thread(target=work, daemon=True).start()
        started.wait()
        print(float(scene.distance_grid(40)[0, 0, 0]) > 0)
    """
    assert run_python(program, device) == "True\n"


def test_threads_share_a_scene(scene):
    batches = np.random.default_rng(0).uniform(-2, 2, (16, 5000, 3))
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda points: scene.distance(points, signed=True).distance, batches))
    assert_allclose(found, cube_distance(batches), atol=1e-6)


@pytest.mark.parametrize(
    "work",
    [
        "scene.render(scene.make_camera(width=8000, height=8000), samples=4096)",
        "scene.distance_grid(1000, sign='visibility', box=[[-1] * 3, [1] * 3])",
    ],
)
def test_ctrl_c_stops_a_call_and_leaves_all_usable(device, work):
    program = f"""
        import os, signal, sys, threading, trilume as tl
        signal.signal(signal.SIGINT, signal.default_int_handler)
        scene = tl.Scene(tl.load("cube.obj", device=sys.argv[1]))
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        fractions = [0]
        try:
            with tl.progress(lambda stage, fraction: fractions.append(fraction)):
                {work}
        except KeyboardInterrupt:
            print(max(fractions) < 1, scene.raycast([0, 0, 5], [0, 0, -1]).t.tolist())
    """
    assert run_python(program, device) == "True 4.0\n"


def test_progress_ends_at_one_and_can_stop_the_call(scene):
    reports = []
    with tl.progress(lambda *report: reports.append(report)):
        scene.distance_grid(8)
    scene.distance_grid(8)
    assert (reports[0], reports[-1], len(reports)) == (("measuring", 0), ("measuring", 1), 2)
    with tl.progress(lambda *_: 1 / 0), pytest.raises(ZeroDivisionError):
        scene.distance_grid(8)


def test_large_batches_on_the_cpu_report_progress_and_keep_their_order(configure):
    scene = tl.Scene(tl.load("cube.obj", device="cpu"))
    points = np.random.default_rng(0).uniform(-2, 2, (40_000, 3))
    stages = set()
    configure(threads=1)
    with tl.progress(lambda stage, _: stages.add(stage)):
        found = scene.distance(points, signed=True).distance
        t = scene.raycast([0, 0, 0], points.reshape(400, 100, 3)).t
    assert stages == {"measuring", "casting"}
    assert_allclose(found, cube_distance(points), atol=1e-6)
    assert_allclose(t.numpy().ravel(), 1 / np.abs(points).max(axis=1), rtol=1e-5)


def test_a_scene_cannot_change_while_a_call_uses_it(scene):
    with (
        tl.progress(lambda *_: scene.refit()),
        pytest.raises(tl.Error, match="another call is using"),
    ):
        scene.distance_grid(8)
    scene.refit()


def test_in_a_forked_child_the_cpu_works_and_cuda_says_to_use_spawn(device):
    program = """
        import os, sys, trilume as tl
        parents = tl.Scene(tl.load("cube.obj", device=sys.argv[1]))
        held = parents.distance_grid(64)
        if os.fork() == 0:
            print(tl.Scene(tl.load("cube.obj")).distance_grid(65, signed=True)[32, 32, 32])
            try:
                print(parents.distance([0, 0, 0]).distance.tolist())
            except tl.DeviceError as error:
                print("spawn" in str(error))
            del parents, held
            sys.exit()
        print(os.wait()[1], parents.distance([0, 0, 0]).distance.tolist())
    """
    assert run_python(program, device).split() == [
        "-1.0",
        "1.0" if device == "cpu" else "True",
        "0",
        "1.0",
    ]


def test_a_forked_child_has_threads_although_its_parent_has_worked():
    if tl.list_devices().devices[0].processors < 2:
        pytest.skip("it needs two CPUs")
    program = """
        import os, numpy as np, trilume as tl
        image = tl.asarray(np.ones((1000, 1000), np.float32), device="cpu")
        tl.image.gaussian(image, 3)
        if os.fork() == 0:
            tl.image.gaussian(image, 3)
            print(len(os.listdir("/proc/self/task")) > 1)
    """
    assert run_python(program) == "True\n"


def test_calls_import_nothing_whose_lock_a_forked_child_could_inherit():
    program = """
        import sys, trilume as tl
        before = set(sys.modules)
        scene = tl.Scene(tl.load("cube.obj", device="cpu"))
        scene.distance([[0, 0, 3]], signed=True)
        scene.raycast(tl.pinhole_rays(scene.make_camera(width=4, height=4), device="cpu"))
        tl.save_image("a.png", tl.image.gaussian(scene.render(samples=1).color, 1))
        print(set(sys.modules) - before)
    """
    assert run_python(program) == "set()\n"


def test_a_child_forked_while_threads_are_in_calls_does_not_hang():
    program = """
        import os, signal, threading, warnings, trilume as tl
        warnings.simplefilter("ignore", DeprecationWarning)
        ball = tl.shapes.sphere(1, segments=100, device="cpu")
        scenes = [tl.Scene(ball)]
        def work(name):
            scene = scenes[-1]
            assert float(scene.distance([0, 0, 0], signed=True).distance) < -0.99
            tl.save_distances(name, scene, samples=10)
        def keep_working():
            while True:
                scenes[0] = tl.Scene(ball)
                work("parent.npz")
        threading.Thread(target=keep_working, daemon=True).start()
        statuses = set()
        for _ in range(40):
            if os.fork() == 0:
                signal.alarm(60)
                work("child.npz")
                os._exit(0)
            statuses.add(os.wait()[1])
        print(statuses)
    """
    assert run_python(program) == "{0}\n"


def test_running_out_of_memory_leaves_all_usable(scene, configure):
    configure(memory_limit=1 << 20)
    with pytest.raises(MemoryError, match="the limit is"):
        scene.distance_grid(200)
    assert float(scene.distance([0, 0, 3]).distance) == 2


def test_a_missing_device_is_an_error():
    with pytest.raises(tl.DeviceError, match="cannot use cuda:99"):
        tl.Mesh([], device="cuda:99")
    with pytest.raises(ValueError, match="is not cpu, cuda or cuda:N"):
        tl.Mesh([], device="gpu")


def test_exceptions_carry_their_place_between_processes(device):
    Path("bad.obj").write_text("v 0 0 0\nv 1 x 0\n")
    with pytest.raises(tl.ParseError, match=r"^bad\.obj:2: ") as caught:
        tl.load("bad.obj", device=device)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), copy.path, copy.line, str(copy)) == (
        tl.ParseError,
        Path("bad.obj"),
        2,
        str(caught.value),
    )
    with pytest.raises(FileNotFoundError, match=r"^no\.obj: ") as caught:
        tl.load("no.obj", device=device)
    assert (caught.value.errno, caught.value.filename) == (errno.ENOENT, "no.obj")


def command(*arguments):
    return json.loads(run_python("-m", "trilume", *arguments, "--json"))


def test_info_has_every_field_of_the_command(device):
    Path("a.mtl").write_text("newmtl red\nKd 1 0 0\n")
    Path("a.obj").write_text(
        "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 2 0\nvt 0 0\nvt 1 1\nvn 0 0 1\n"
        "o flag\ng cloth\nusemtl red\nf 1/1/1 2/2/1 3/1/1\nl 1 2 3\np 1\n"
    )
    Path("a.csv").write_text("x,y,z,heat\n0,0,0,5\n1,2,3,6\n")
    flag, cloud = tl.info("a.obj", device=device), tl.info("a.csv", device=device)
    assert [flag[name] for name in ("uvs", "normals", "segments", "points")] == [2, 1, 2, 1]
    assert (flag["materials"], flag["sign_rule"], cloud["attributes"]) == (
        ["red"],
        "shells",
        ["heat"],
    )
    for name, found in (("a.obj", flag), ("a.csv", cloud)):
        expected = command("info", name)
        assert found == {
            key: expected[key] for key in expected.keys() - {"device", "warnings", "ms"}
        }


def test_the_commands_samples_are_three_calls():
    command("distance", "cube.obj", "--samples=100", "--seed=3", "-o", "samples.npy")
    scene = tl.Scene(tl.load("cube.obj"))
    parts = [
        scene.sample_surface(20, seed=3).point,
        scene.sample_near_surface(60, sigma=0.02, seed=3).point,
        scene.sample_box(20, seed=3),
    ]
    assert np.array_equal(np.load("samples.npy")["query"], np.concatenate(parts))


def test_the_commands_and_their_twins_agree():
    command("convert", "cube.obj", "-o", "a.obj", "--scale=5,1,0.5", "--rotate=0,0,90", "--weld")
    slab = tl.convert("cube.obj", "b.obj", scale=[5, 1, 0.5], rotate=[0, 0, 90], weld=True)
    assert Path("a.obj").read_bytes() == Path("b.obj").read_bytes()
    with pytest.raises(tl.FileError, match="never overwritten"):
        tl.convert("cube.obj", "./cube.obj")

    box = command("distance", "a.obj", "--grid=8", "-o", "grid.npy")["box"]
    assert box == tl.Scene(slab).grid_box(8).tolist() == [[-5.5] * 3, [5.5] * 3]
    assert np.array_equal(np.load("grid.npy")["distance"], tl.Scene(slab).distance_grid(8))
