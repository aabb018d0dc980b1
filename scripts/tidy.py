"""Runs clang-tidy, for ./run lint: tidy.py PROGRAM CUDA_TOOLKIT [FILE...].

Most of the time that a small file takes goes on its headers, so a folder's .cpp files are checked
as one unit. The static analyser looks only at the main file, so they are pasted into the unit, not
included by it. Headers are checked through the files that include them. A unit that has passed is
not checked again until it, a header that it read, or a setting changes.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import nanobind

ROOT = Path(__file__).resolve().parents[1]
UNITS = ROOT / "build/lint"
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "trilume/lint"
SETTINGS = [".clang-tidy", "tests/.clang-tidy", "scripts/tidy.py"]

# Each of these defines what another file of its folder defines too.
ALONE = re.compile(r"^examples/|^tests/fuzz/|\.cu$")


@dataclass
class Unit:
    """Source files joined into one, with the file and line that each of its lines came from."""

    name: str
    lines: list[str] = field(default_factory=list)
    origins: list[tuple[str, int]] = field(default_factory=list)

    def add(self, file: str, text: str) -> None:
        # A header that an earlier file included is left out, or it would count as a duplicate.
        included = {line for line in self.lines if line.startswith("#include ")}
        for number, line in enumerate([f'#line 1 "{file}"', *text.split("\n")]):
            self.lines.append("" if line in included else line)
            self.origins.append((file, number))

    def place_messages(self, output: str) -> str:
        """Names the source file and line in each message, since clang-tidy ignores `#line`."""
        return re.sub(
            rf"{re.escape(str(UNITS / self.name))}:(\d+)",
            lambda found: "{}:{}".format(*self.origins[int(found[1]) - 1]),
            output,
        )


def join_files(files: list[str]) -> list[Unit]:
    folders = defaultdict(list)
    for file in sorted(files):
        folders[file if ALONE.search(file) else f"{Path(file).parent}/unit.cpp"].append(file)
    units = [Unit(name) for name in folders]
    for unit in units:
        for file in folders[unit.name]:
            unit.add(file, (ROOT / file).read_text())
    return units


@cache
def digest(path: str) -> str:
    file = ROOT / path
    return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else ""


class Linter:
    def __init__(self, program: str, toolkit: str) -> None:
        self.program = program
        self.toolkit = toolkit
        includes = subprocess.getoutput("pkg-config --cflags-only-I eigen3 OpenEXR")
        self.libraries = [flag.removeprefix("-I") for flag in includes.split()]
        version = re.sub("Host CPU.*", "", subprocess.getoutput(f"{program} --version"))
        self.settings = [version, *map(digest, SETTINGS)]

    def flags(self, unit: Unit) -> list[str]:
        top = unit.name.split("/")[0]
        shared = {"bench": "tests", "python": "python/src"}.get(top, top)
        flags = ["-std=c++20", *(f"-I{ROOT / folder}" for folder in ["include", "src", shared])]
        flags += ["-iquote", str((ROOT / unit.name).parent)]
        for folder in [*self.libraries, nanobind.include_dir(), sysconfig.get_path("include")]:
            flags += ["-isystem", folder]
        flags += ["-DNDEBUG", "-DEIGEN_MPL2_ONLY", "-DTOML_HEADER_ONLY=0", "-DTRILUME_WITH_CUDA=1"]
        flags += ['-DTRILUME_VERSION="0"', '-DTRILUME_FUZZ_EXTENSION="obj"']
        if unit.name.endswith(".cu"):
            flags += ["-x", "cuda", f"--cuda-path={self.toolkit}", "--cuda-host-only", "-nocudalib"]
            flags += ["-Wno-unknown-cuda-version", "-isystem", f"{self.toolkit}/include/cccl"]
            flags += ['-DTRILUME_GPU_CODE="90"']
        return flags

    def check(self, unit: Unit) -> str:
        """The findings, which are empty for a unit that passes."""
        text = "\n".join(unit.lines)
        record = PASSES / f"{unit.name.replace('/', '%')}.json"
        key = hashlib.sha256(repr([self.settings, text]).encode()).hexdigest()
        if record.is_file():
            earlier_key, headers = json.loads(record.read_text())
            if earlier_key == key and all(digest(path) == sum for path, sum in headers.items()):
                return ""

        path = UNITS / unit.name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        # With -H, the compiler lists the headers that it reads on standard error.
        command = [self.program, "--quiet", str(path), "--", "-H", *self.flags(unit)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            errors = re.sub(r"(?m)^(\.+ |\d+ warnings? generated).*\n", "", done.stderr)
            return unit.place_messages(done.stdout + errors) or f"{unit.name}: clang-tidy failed"
        read = {each.removeprefix(f"{ROOT}/") for each in re.findall(r"(?m)^\.+ (.*)", done.stderr)}
        record.write_text(json.dumps([key, {each: digest(each) for each in read}]))
        return ""


def prove_that_faults_are_found(linter: Linter) -> None:
    """Plants faults in the second file of a unit, and exits unless each is reported at its line."""
    for folder in ["src", "tests"]:
        unit = Unit(f"{folder}/planted/unit.cpp")
        unit.add("first.cpp", "#include <cstddef>\nint first() { return 1; }\n")
        unit.add(
            "second.cpp",
            "#include <cstdint>\n#include <cstdint>\nint BadName() {\n"
            "  int* nothing = nullptr;\n  return *nothing;\n}\n",
        )
        findings = linter.check(unit)
        for line, check in [(2, "duplicate-include"), (3, "naming"), (5, "NullDereference")]:
            if not re.search(rf"second\.cpp:{line}:.*{check}", findings):
                sys.exit(f"clang-tidy missed a planted fault ({check}). It said:\n{findings}")


def main(program: str, toolkit: str, *files: str) -> None:
    for folder in [UNITS / "tests", PASSES]:
        folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(ROOT / "tests/.clang-tidy", UNITS / "tests")
    linter = Linter(program, toolkit)
    prove_that_faults_are_found(linter)
    endings = (".cpp", ".cu") if toolkit else (".cpp",)
    units = join_files([file for file in files if file.endswith(endings)])
    # The longest go first, so that no core waits at the end.
    units.sort(key=lambda unit: -len(unit.lines))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        findings = [each for each in pool.map(linter.check, units) if each]
    sys.exit("\n".join(findings) or None)


if __name__ == "__main__":
    main(*sys.argv[1:])
