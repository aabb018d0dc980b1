"""Holds the hand-written fields, Python signatures and manual to the option tables."""

import ast
import dataclasses
import inspect
import re
import subprocess
import textwrap
import typing
from pathlib import Path
from subprocess import PIPE, STDOUT

import manual
import pytest
from support import ROOT

import trilume as tl

# For each struct that has a table, what takes its keywords in Python: functions, classes or
# TypedDicts. A struct whose table names a `python_class` need not be listed, and a result that
# Python gets as a dict has an empty list.
TAKERS = {
    "Batch": ["render_each", "distance_each", "convert_each", "info_each"],
    "Border": ["filter", "image.box", "image.correlate", "image.gaussian", "image.warp"],
    "CameraOptions": ["Scene.make_camera", "Scene.make_cameras", "ViewOptions"],
    "ar/AugmenterOptions": ["AugmenterOptions"],
    "ar/Files": ["ar"],
    "ar/ModelOptions": ["AugmenterOptions"],
    "ar/SoftModelOptions": ["AugmenterOptions"],
    "ContextOptions": ["configure"],
    "ConvertJob": ["convert", "convert_each"],
    "CornerNormalOptions": ["Mesh.corner_normals"],
    "CornerOptions": ["select_corners", "Tracker"],
    "DistanceJob": ["distance_each"],
    "DistanceOptions": ["Scene.distance", "Scene.distance_grid", "DistanceOptions"],
    "FilterChain": ["filter"],
    "FlowOptions": ["track_points", "Tracker"],
    "ImageLoadOptions": ["load_image"],
    "Lidar": ["lidar_rays"],
    "MatmulOptions": ["matmul"],
    "MeshInfo": [],
    "AnimationInfo": [],
    "ModelInfo": [],
    "model/Model": ["Model"],
    "MixOptions": ["Scene.sample_mix", "DistanceOptions"],
    "MeshLoadOptions": ["load", "load_many", "load_model", "load_models"],
    "MeshSaveOptions": ["Mesh.save", "Model.save", "convert", "convert_each"],
    "OrbitOptions": ["Scene.make_cameras", "ViewOptions"],
    "OrthographicCamera": ["orthographic_rays"],
    "RaycastJob": ["save_hits"],
    "Region": ["Scene.sample_mix", "DistanceOptions"],
    "RenderJob": ["render_each"],
    "RenderOptions": ["RenderOptions"],
    "SampleOptions": ["Scene.sample_surface", "Scene.sample_near_surface", "Scene.sample_box"],
    "softbody/FilmOptions": ["softbody.FilmOptions"],
    "softbody/OutputFiles": ["simulate"],
    "softbody/Overrides": ["simulate"],
    "softbody/World": ["softbody.World"],
    "SurfelOptions": ["surfels"],
    "photon/DisplayOptions": ["photon.Detector.render_event"],
    "photon/HybridOptions": ["photon.Detector.render_hybrid"],
    "photon/Options": ["photon.RunOptions"],
    "photon/OutputFiles": ["photon.Detector.propagate_to_files"],
    "photon/PdfOptions": ["photon.likelihood"],
    "photon/PmtOptions": ["photon.pmt"],
    "photon/Solid": ["photon.Solid"],
    "TrackFiles": ["track"],
    "TrackerOptions": ["Tracker"],
    "VideoOptions": ["VideoReader"],
}

# A material that a program makes is defined, though one that a reader starts from is not yet.
OWN_DEFAULTS = {("Material", "defined")}

HEADERS = {path: path.read_text() for path in sorted(ROOT.glob("include/trilume/*/*.h"))}
# The tables of materials and models, which only Python needs, are beside their bindings.
BINDINGS = {path: path.read_text() for path in sorted(ROOT.glob("python/src/**/*_tables.h"))}
pytestmark = pytest.mark.skipif(not HEADERS, reason="it needs the checkout's headers")


@dataclasses.dataclass
class Row:
    member: str
    name: str
    text: str

    def has_use(self, use):
        given = re.search(r"\.uses = ([^,}]*)", self.text)
        if given is None:
            return True
        included, _, excluded = given[1].partition("~")
        return use not in excluded and (use in included or "all" in included)


@dataclasses.dataclass
class Table:
    struct: str
    module: str
    text: str

    def __str__(self):
        return f"{self.module}/{self.struct}"

    def rows(self):
        found = re.findall(r'\brow\((.*?),\s*\{\s*\.name = "(\w+)"(.*?)\}\);', self.text, re.S)
        return [Row(*each) for each in found]

    def fields(self):
        """The struct's members, each with the text of its default."""
        pattern = re.compile(rf"^( *)struct {self.struct} (?::.*)?{{\n((?:.*\n)*?)\1}};", re.M)
        nearest_first = sorted(HEADERS, key=lambda path: path.parent.name != self.module)
        body = next(found[2] for path in nearest_first if (found := pattern.search(HEADERS[path])))
        body = textwrap.indent(textwrap.dedent(re.sub(r"//.*", "", body)), "  ")
        member = r"^  (?!static|using|friend)\w[^(=;{]*?[\w>*&] (\w+)(?: = ([^;]*)|\{[^;]*\})?;"
        return dict(re.findall(member, body, re.M))

    def takers(self):
        named = re.findall(r'python_class.*return "([\w.]+)"', self.text)
        return named + TAKERS.get(str(self), TAKERS.get(self.struct, []))


TABLES = [
    Table(struct, path.parent.name, text)
    for path, header in (HEADERS | BINDINGS).items()
    for struct, text in re.findall(
        r"^void option_rows\((?:\w+::)*(\w+)& o, (.*?)\n\n", header, re.M | re.S
    )
]
each_table = pytest.mark.parametrize("table", TABLES, ids=str)


def keywords_of(name):
    """Each keyword's default, which is `Parameter.empty` where the signature does not show it."""
    taker = tl
    for part in name.split("."):
        taker = getattr(taker, part)
    if typing.is_typeddict(taker):
        return dict.fromkeys(taker.__annotations__, inspect.Parameter.empty)
    parameters = inspect.signature(taker).parameters
    keywords = {key: each.default for key, each in parameters.items()}
    for each in parameters.values():
        if unpacked := re.fullmatch(r"Unpack\[(\w+)\]", str(each.annotation)):
            names = inspect.unwrap(taker).__globals__[unpacked[1]].__annotations__
            keywords |= dict.fromkeys(names, inspect.Parameter.empty)
    return keywords


def test_every_options_struct_has_a_table():
    structs = {
        (path.parent.name, name)
        for path, header in HEADERS.items()
        for name in re.findall(r"^struct (\w*Options) \{", header, re.M)
    }
    assert structs - {(table.module, table.struct) for table in TABLES} == set()


@each_table
def test_every_field_has_a_row(table):
    assert table.fields()
    assert set(table.fields()) - set(re.findall(r"\bo\.(\w+)", table.text)) == set()


@each_table
def test_python_takes_every_keyword_with_the_librarys_default(table):
    rows = [row for row in table.rows() if row.has_use("keyword")]
    assert table.takers() or table.struct in TAKERS or not rows, (
        "say in TAKERS what takes its keywords"
    )
    for name in table.takers():
        keywords = keywords_of(name)
        assert {row.name for row in rows} - set(keywords) == set(), name
        for row in rows:
            default = table.fields().get(row.member.removeprefix("o."), "")
            shown = keywords[row.name]
            if (table.struct, row.name) in OWN_DEFAULTS:
                continue
            if isinstance(shown, int | float) and re.fullmatch(r"true|false|[-\d.e]+f?", default):
                assert shown == ast.literal_eval(default.removesuffix("f").capitalize()), row.name


def test_the_render_keywords_are_the_tables_and_are_explained():
    table = next(table for table in TABLES if table.struct == "RenderOptions")
    names = {row.name for row in table.rows() if row.has_use("keyword")}
    assert set(keywords_of("RenderOptions")) == names
    assert names <= set(re.findall(r"\w+", tl.RenderOptions.__doc__))
    for name, shown in re.findall(r"(\w+) \((True|False|[\d.]+)\)", tl.RenderOptions.__doc__):
        assert shown.lower() == table.fields()[name], name
    page = manual.read("docs/rendering.md").replace("-", "_")
    assert {name for name in names if not re.search(rf"(`|__|__no_){name}\b", page)} == set()


@each_table
def test_the_manual_shows_every_flag(table):
    pages = [page for page in manual.pages() if not page.endswith(("architecture.md", "LOG.md"))]
    shown = set(re.findall(r"--[a-z][a-z0-9-]*", "".join(map(manual.read, pages))))
    for row in table.rows():
        if ".help = " not in row.text:
            continue
        given = re.search(r'\.flag = "(?:-\w,)?([^"]*)"', row.text)
        stem = row.name.replace("_", "-")
        assert shown & ({given[1]} if given else {f"--{stem}", f"--no-{stem}"}), row.name


def test_every_flag_has_a_parser_for_its_type():
    def output(*arguments):
        command = [Path(tl.__file__).parent / "bin/trilume", *arguments]
        return subprocess.run(command, stdout=PIPE, stderr=STDOUT, text=True, check=False).stdout

    for name in re.findall(r"^  trilume (\w+)", output("--help"), re.M):
        for flag in re.findall(r"^  (?:-\w,)?(--[\w-]+) [A-Z]", output(name, "--help"), re.M):
            assert "has no parser" not in output(name, flag, "")
