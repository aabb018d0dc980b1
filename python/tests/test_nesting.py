"""Deep nesting is refused at one limit, and nothing within it overflows a small stack."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import write_cube

import trilume as tl

LIMIT = 64


def lists(depth):
    return "[" * depth + "]" * depth


def maps(depth, key):
    return ("{" + key) * depth + "1" + "}" * depth


def dotted(parts):
    return ".".join(["a"] * parts)


def resume(manifest):
    write_cube("cube.obj")
    tl.convert_each(["cube.obj"], Path(manifest).parent)


def merge(record):
    tl.merge([record.removesuffix(".shard.json")], "all.npy")


# For each form, its file, its reader, and its text at a depth.
FORMS = {
    "dotted keys": ("a.toml", tl.photons, lambda n: f"{dotted(n)} = 1.5"),
    "header": ("a.toml", tl.photons, lambda n: f"[{dotted(n - 1)}]"),
    "arrays": ("a.toml", tl.simulate, lambda n: f"a = {lists(n - 1)}"),
    "inline tables": ("a.toml", tl.photons, lambda n: f"a = {maps(n - 1, 'a = ')}"),
    "mixed": ("a.toml", tl.photons, lambda n: f"[[a.b]]\nc.d = [1.5, {{{dotted(n - 6)} = 1}}]"),
    "cameras": ("a.json", tl.load_cameras, lambda n: f'{{"width": {lists(n - 1)}}}'),
    "glTF": ("a.gltf", tl.load, lambda n: maps(n, '"extras": ')),
    "manifest": ("out/manifest.jsonl", resume, lambda n: maps(n, '"settings": ')),
    "shard record": ("a.npy.shard.json", merge, lambda n: maps(n, '"holds": ')),
    "JSON": ("a.json", tl.load_calibration, lambda n: maps(n, '"a": ')),
    "flow YAML": ("a.yaml", tl.load_calibration, lambda n: f"a: {lists(n - 1)}"),
    "block YAML": ("a.yaml", tl.load_calibration, lambda n: "- " * n + "a"),
    "XML": ("a.xml", tl.load_calibration, lambda n: "<a>" * n + "</a>" * n),
}


def error_on_a_small_stack(read, name):
    usual = threading.stack_size(128 << 10)
    try:
        with ThreadPoolExecutor(1) as pool:
            error = pool.submit(read, name).exception()
    finally:
        threading.stack_size(usual)
    assert isinstance(error, tl.Error)
    return str(error)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("depth", [LIMIT, LIMIT + 1, 100_000])
def test_the_limit_is_exact(form, depth):
    name, read, text = FORMS[form]
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text(depth) + "\n")
    message = error_on_a_small_stack(read, name)
    assert (f"nested more than {LIMIT} deep" in message) == (depth > LIMIT)


def test_strings_comments_and_neighbours_are_not_nesting():
    marks = "[{." * 100
    lines = [
        f"# {marks}",
        f'a = "\\"{marks}"',
        f"b = ['\\', '{marks}']",
        f'c = ["""\n"{marks}"""", "{marks}"]',
        f"d = [{'[1.5], ' * 100}]",
        "e = {" + ", ".join(f"k{i}.x = 1.5" for i in range(100)) + "}",
        *(f"[t{i}.u]\nv.w = 1.5" for i in range(100)),
    ]
    Path("a.toml").write_text("\n".join(lines))
    with pytest.raises(tl.ParseError, match="unknown key 'a'"):
        tl.photons("a.toml")
