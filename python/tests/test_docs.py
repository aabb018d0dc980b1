"""The snippets, links and names in the README and docs/.

A page's blocks run in order, in one folder and one Python namespace, as a reader would try them.
C++ and CMake blocks are excerpts of files that CI builds and runs. Any other is in NOT_RUN.
"""

import functools
import json
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import manual
import pytest
from manual_inputs import shortened, write_inputs
from support import OPEN_MPI, ROOT, framework, need_program

import trilume as tl

if not (ROOT / "docs").is_dir():
    pytest.skip("needs the docs/ folder of a checkout", allow_module_level=True)

SYNOPSIS = "a synopsis, with placeholders"
CAMERA = "needs a camera"
SLURM = "needs Slurm"

# A page, how one of its blocks starts, and why that cannot run. Its flags are still checked.
NOT_RUN = {
    ("README.md", "./run demo"): "builds the project, and starts these tests",
    ("docs/ar.md", "ffmpeg -f v4l2"): CAMERA,
    ("docs/architecture.md", "TRILUME_REQUIRE_GPU=1"): "needs a GPU",
    ("docs/command-line.md", "trilume ar INPUT"): SYNOPSIS,
    ("docs/command-line.md", "trilume convert IN"): SYNOPSIS,
    ("docs/command-line.md", "trilume distance MESH"): SYNOPSIS,
    ("docs/command-line.md", "trilume filter IN"): SYNOPSIS,
    ("docs/command-line.md", "trilume merge PART"): SYNOPSIS,
    ("docs/command-line.md", "trilume photons SCENE"): SYNOPSIS,
    ("docs/command-line.md", "trilume raycast MESH"): SYNOPSIS,
    ("docs/command-line.md", "trilume render MESH"): SYNOPSIS,
    ("docs/command-line.md", "trilume simulate SCENE"): SYNOPSIS,
    ("docs/command-line.md", "trilume track INPUT"): SYNOPSIS,
    ("docs/installing.md", "./run build"): "installs; ./run test-packages does the like",
    ("docs/installing.md", "conda env create"): "needs conda, and downloads CUDA",
    ("docs/installing.md", "pip install ."): "installs; ./run test-packages does the like",
    ("docs/installing.md", "sudo apt-get"): "needs root",
    ("docs/photon-runs.md", "#!/bin/bash\n#SBATCH"): SLURM,
    ("docs/photon-runs.md", "job=$(sbatch"): SLURM,
    ("docs/video.md", "ffmpeg -f v4l2"): CAMERA,
}

# Blocks that are files, which a later command on their page reads.
SAVED_AS = {
    ("docs/photon-runs.md", "import trilume"): "run.py",
    ("docs/soft-body-scenes.md", "duration ="): "ball.toml",
}

# Where excerpts come from.
SOURCES = {
    "cpp": ["examples/**/*.cpp", "tests/**/*.cpp", "tests/**/*.h", "include/**/options.h"],
    "cmake": ["examples/**/CMakeLists.txt"],
}

ENVIRONMENT = OPEN_MPI | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}


def entry(table, block):
    for (page, start), value in table.items():
        if page == block.page and block.text.startswith(start):
            return value
    return None


BLOCKS = [block for page in manual.pages() for block in manual.blocks(page)]
DECLARED = [block for block in BLOCKS if entry(NOT_RUN, block)]
EXCERPTS = [block for block in BLOCKS if block.language in SOURCES and block not in DECLARED]
RUN = [block for block in BLOCKS if block not in DECLARED + EXCERPTS]


def shell(script):
    """Its output. Every command in it must succeed."""
    done = subprocess.run(
        ["bash", "-euxo", "pipefail", "-c", script],
        env=os.environ | ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


class Reader:
    """Follows one page, with a method for each language."""

    def __init__(self):
        self.names = {"__name__": "__main__"}
        self.scene = ""
        self.unread_files = set()

    def follow(self, block):
        if name := entry(SAVED_AS, block):
            Path(name).write_text(
                shortened(block.text) if "[[bodies]]" in block.text else block.text
            )
            self.unread_files.add(name)
            if block.language == "python":
                return
        run = getattr(self, f"run_{block.language}", None)
        assert run, f"{block}: no test runs a block of '{block.language}'; add one, or declare it"
        run(block)

    def run_python(self, block):
        for line in re.findall(r"^import (.*)", block.text, re.MULTILINE):
            for module in line.split("#")[0].split(","):
                framework(module.split()[0])
        # The blank lines make a traceback's numbers those of the page.
        exec(compile("\n" * block.line + block.text, ROOT / block.page, "exec"), self.names)

    def run_sh(self, block):
        # Anything else might install, download or build.
        for command in re.sub(r"\\\n", " ", block.text).splitlines():
            assert command.startswith(("trilume ", "mpirun ")), f"{block}: declare it in NOT_RUN"
        if "mpirun" in block.text:
            framework("mpi4py")
            need_program("mpirun")
        shell(block.text)
        self.unread_files -= set(block.text.split())

    def run_toml(self, block):
        """Each block adds to the scene of those before it."""
        self.scene += block.text
        Path("page.toml").write_text(self.scene)
        load = tl.softbody.load_world if "[[bodies]]" in self.scene else tl.photon.load_experiment
        load("page.toml")

    def run_json(self, block):
        if "trilume_manifest" in block.text:
            Path("in").mkdir()
            Path("in/b.obj").write_text("v 0 0 0\nf 1 2 3\n")
            shell("trilume info --each in --out-dir out || test $? = 1")
            written = Path("out/manifest.jsonl").read_text().splitlines()
            header, model = map(json.loads, block.text.splitlines())
            assert header == json.loads(written[0])
            assert model.keys() == json.loads(written[-1]).keys()
        else:
            Path("page.json").write_text(block.text)
            shell("trilume render model.obj --use-cameras page.json --depth page.npy")


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    need_program("ffmpeg")
    folder = tmp_path_factory.mktemp("inputs")
    write_inputs(folder)
    return folder


@pytest.mark.parametrize("page", sorted({block.page for block in RUN}))
def test_snippets_run(page, inputs):
    shutil.copytree(inputs, ".", dirs_exist_ok=True)
    reader = Reader()
    for block in RUN:
        if block.page == page:
            reader.follow(block)
    assert not reader.unread_files


def squeezed(text):
    return "".join(text.split())


@functools.cache
def sources(language):
    paths = [path for pattern in SOURCES[language] for path in ROOT.glob(pattern)]
    return [squeezed(path.read_text(encoding="utf-8")) for path in paths]


@pytest.mark.parametrize("block", EXCERPTS, ids=str)
def test_an_excerpt_is_verbatim(block):
    text = squeezed(block.text)
    found = any(text in source for source in sources(block.language))
    assert found, f"{block} is in none of {SOURCES[block.language]}"


@pytest.mark.parametrize("block", [b for b in DECLARED if "trilume " in b.text], ids=str)
def test_flags_that_are_not_run_exist(block):
    # A command ends with its line, or at a pipe into another; a synopsis has | between flags.
    text = re.sub(r"\\\n", " ", block.text)
    for command, arguments in re.findall(r"\btrilume (\w+)((?:(?! \| \w).)*)", text):
        flag = r"(?<![\w-])--?[a-z][\w-]*"
        known = re.findall(flag, shell(f"trilume {command} --help"))
        assert set(re.findall(flag, arguments)) <= set(known)


def test_each_declaration_names_one_block():
    for page, start in [*NOT_RUN, *SAVED_AS]:
        named = [block for block in manual.blocks(page) if block.text.startswith(start)]
        assert len(named) == 1, (page, start)


@pytest.mark.parametrize("page", manual.pages())
def test_links_resolve(page):
    def resolves(link):
        name, _, anchor = link.partition("#")
        target = Path(page).parent / name if name else page
        return (ROOT / target).exists() and (not anchor or anchor in manual.anchors(target))

    assert "```" not in manual.prose(page), "a fence is not closed"
    assert [link for link in manual.links(page) if not resolves(link)] == []


def test_the_readme_lists_every_page():
    assert set(manual.pages()) - set(manual.links("README.md")) == {"README.md"}


def test_the_cpp_reference_names_what_each_header_declares():
    include = ROOT / "include" / "trilume"
    listed = set(include.glob("*/options.h"))
    for row in manual.prose("docs/cpp.md").partition("## Headers")[2].splitlines():
        words = re.findall(r"`([^`]+)`", row) if row.startswith("|") else []
        headers = [word for word in words if word.endswith(".h")]
        if row.startswith("| `"):
            module = words.pop(0)
        paths = {include / module / header for header in headers}
        code = "".join(re.sub("//.*", "", path.read_text(encoding="utf-8")) for path in paths)
        assert set(words) - set(headers) <= set(re.findall(r"\w+", code)), row
        listed |= paths
    assert listed == set(include.glob("*/*.h"))
