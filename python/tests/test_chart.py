"""bench/chart.py, on made-up tables."""

import runpy
from pathlib import Path

import pytest
from support import ROOT, framework, run_python

import trilume as tl

CHART = ROOT / "bench" / "chart.py"
pytestmark = pytest.mark.skipif(not CHART.exists(), reason="needs the repository")


def table(title, *rows):
    lines = [f"| {row} |" for row in rows]
    return "\n".join([f"\n## {title}\n", lines[0], "|---|", *lines[1:], ""])


def rays(title):
    columns = "Tracer | Build ms | Camera Mrays/s | Incoherent Mrays/s"
    return table(title, columns, "Trilume, cpu | 10 | 30 | 5", "Embree | 40 | 10 | 10")


RESULTS = "".join(
    [
        "cpu: some cores\n",
        table("Import of a file", "Route | ms", "Trilume, cpu | 2", "tinyobjloader | 100"),
        *map(rays, ['"torus"', "A torus on a floor", "10,000 long slivers"]),
        table("Image kernels", "Kernel | GPU ms | NPP's best route, ms", "Sobel | 2 | 3"),
        table("Products", "Side | Count | Device | ms | cuBLAS, ms", "64 | 1 | cuda:0 | 4 | 1"),
    ]
)


def test_a_bar_is_above_one_where_trilume_is_faster():
    chart = runpy.run_path(str(CHART))
    results = chart["Results"].parse(RESULTS)
    assert dict(chart["beside_gpu_peers"](results)) == {"Sobel": 1.5, "Product of side 64": 0.25}
    ratios = [ratio for _, ratio in chart["beside_cpu_peers"](results)]
    assert ratios == [50, *[4, 3, 0.5] * 3]


def test_it_draws_or_names_what_is_missing():
    framework("matplotlib")
    Path("results.md").write_text(RESULTS)
    run_python(CHART, "results.md", "speed.png")
    assert tl.load_image("speed.png").shape[:2] == (600, 1100)
    Path("results.md").write_text(RESULTS.replace("Embree", "Other"))
    assert "has no row Embree" in run_python(CHART, "results.md", "speed.png", status=1)
    Path("results.md").write_text(RESULTS.replace("Sobel | 2 | 3", "Sobel | 2 | nan"))
    assert "Sobel has no NPP" in run_python(CHART, "results.md", "speed.png", status=1)
