"""Scene files, outputs, shards and MPI."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import OPEN_MPI, ROOT, framework, need_program

import trilume as tl
from trilume import photon as ph

SCENE = ROOT / "examples" / "scenes" / "tank.toml"


def test_files_hold_what_memory_does(device):
    experiment = ph.load_experiment(SCENE, device=device)
    result = experiment.propagate(photons=20_000, seed=3)
    summary = tl.photons(SCENE, "hits.npy", channels="c.csv", photons=2e4, seed=3, device=device)
    assert summary == result.summary
    hits = np.load("hits.npy")
    assert len(hits) == summary.hits > 100
    for name in hits.dtype.names:
        assert_array_equal(hits[name], getattr(result.hits, name))
    channels = np.genfromtxt("c.csv", delimiter=",", names=True)
    assert channels.dtype.names == ("event", "channel", "time", "charge", "count", "flags")
    for name in channels.dtype.names:
        assert_array_equal(channels[name], getattr(result.channels, name).numpy().ravel())


@pytest.mark.filterwarnings("ignore:Cherenkov light is made")
def test_files_of_photons_and_steps_are_sources(device):
    experiment = ph.load_experiment(SCENE, device=device)
    whole = experiment.propagate(photons=5000).summary
    experiment.propagate_to_files(final_photons="begun.npy", photons=5000, max_steps=1)
    begun = ph.load_photons("begun.npy", device=device)
    assert experiment.detector.propagate(begun).summary.fates == whole.fates

    Path("steps.csv").write_text("x0,y0,z0,x1,y1,z1,beta,event\n0,0,0,10,0,0,0.9,5\n")
    steps = ph.ParticleSteps([0, 0, 0], [10, 0, 0], beta=0.9, event=5)
    with pytest.warns(tl.TrilumeWarning, match="'water' is given from 300 to 600"):
        read, given = (
            experiment.detector.propagate(each, final_photons=True).final_photons.to_numpy()
            for each in (ph.load_steps("steps.csv", device=device), steps)
        )
    assert len(given) > 100
    assert_array_equal(read, given)


def test_a_mistake_has_its_line():
    Path("scene.toml").write_text("[materials.water]\n\nrefractive_indx = 1.33\n")
    with pytest.raises(tl.ParseError, match=r"scene\.toml:3.*refractive_index") as caught:
        ph.load_experiment("scene.toml")
    assert caught.value.line == 3


def test_shards_merge_and_restart(device):
    def run(index, **more):
        return tl.photons(SCENE, f"{index}.npy", shard=(index, 3), device=device, **more)

    whole = tl.photons(SCENE, "whole.npy", device="cpu")
    assert [run(index).skipped for index in (0, 1, 2, 1)] == [False, False, False, True]
    Path("1.partial.npy").write_text("left by a run that was stopped")
    assert tl.merge(["2.npy", "0.npy", "1.npy", "1.partial.npy"], "merged.npy") == whole
    assert Path("merged.npy").read_bytes() == Path("whole.npy").read_bytes()
    with pytest.raises(tl.FileError, match="another seed"):
        run(1, seed=1)
    run(1, seed=1, overwrite=True)
    with pytest.raises(tl.FileError, match="another seed"):
        tl.merge(Path().glob("?.npy"), "merged.npy")
    with pytest.raises(tl.FileError, match="missing"):
        tl.merge(["0.npy", "2.npy"], "merged.npy")


def test_a_scenes_own_file_is_never_an_output():
    shutil.copytree(SCENE.parent, "scenes")
    with pytest.raises(tl.FileError, match="input"):
        tl.photons("scenes/tank.toml", channels="scenes/tubes.csv")
    assert Path("scenes/tubes.csv").read_bytes() == (SCENE.parent / "tubes.csv").read_bytes()


PROGRAM = """
import sys
from mpi4py import MPI
import trilume as tl

scene, device, failing_rank, seed = sys.argv[1:]
rank = MPI.COMM_WORLD.rank
tl.configure(threads=1)

def build(own_device):
    if rank == int(failing_rank):
        raise RuntimeError("no such table")
    return tl.photon.load_experiment(scene, device=own_device)

try:
    said = tl.photon.run_shards(
        build, "hits.npy", channels="channels.csv", shards=5, device=device, seed=int(seed)
    )
except Exception as error:
    said = error
with open(f"rank{rank}.txt", "w") as file:
    print(said, file=file)
"""


def mpirun(ranks, device, failing_rank=-1, seed=7):
    """What each rank was told."""
    framework("mpi4py")
    need_program("mpirun")
    Path("program.py").write_text(PROGRAM)
    words = ["mpirun", "-n", ranks, sys.executable, "program.py", SCENE, device, failing_rank, seed]
    subprocess.run(list(map(str, words)), env=os.environ | OPEN_MPI, timeout=300, check=True)
    return [Path(f"rank{rank}.txt").read_text().strip() for rank in range(ranks)]


def test_ranks_share_a_run_and_restart_it_after_a_failure(device):
    device = device.split(":")[0]
    whole = tl.photons(SCENE, "whole.npy", channels="whole.csv", seed=7, device="cpu")

    told = mpirun(3, device, failing_rank=1)
    assert told == ["rank 1: no such table", "no such table", "rank 1: no such table"]
    assert not Path("hits.npy").exists()
    finished = {path: path.stat().st_mtime_ns for path in Path().glob("hits.shard-*.npy")}
    assert sorted(path.name for path in finished) == [f"hits.shard-{i}-of-5.npy" for i in (0, 2, 3)]

    assert mpirun(2, device) == [str(whole)] * 2
    assert {path: path.stat().st_mtime_ns for path in finished} == finished
    assert Path("hits.npy").read_bytes() == Path("whole.npy").read_bytes()
    assert Path("channels.csv").read_bytes() == Path("whole.csv").read_bytes()

    assert all("another seed" in said for said in mpirun(2, device, seed=8))
