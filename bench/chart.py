"""Draws the chart of docs/performance.md from what the benchmarks print.

./run bench > results.md
python bench/chart.py results.md docs/speed.png
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = dict[str, str]
Bars = list[tuple[str, float]]


def number_in(row: Row, column: str) -> float:
    if row.get(column, "") in ("", "nan"):
        name = next(iter(row.values()))
        raise ValueError(f"the row {name} has no {column}; it needs a GPU and the peers")
    return float(row[column])


@dataclass
class Results:
    """The lines that name the devices, and the rows of each table by its title."""

    devices: list[str]
    tables: dict[str, list[Row]]

    @staticmethod
    def parse(text: str) -> "Results":
        head, *sections = text.split("\n## ")
        tables = {}
        for section in sections:
            title, *lines = section.splitlines()
            columns, _rule, *rows = (
                [cell.strip() for cell in line[1:-1].split("|")]
                for line in lines
                if line.startswith("|")
            )
            tables[title] = [dict(zip(columns, row, strict=True)) for row in rows]
        devices = [line for line in head.splitlines() if line.startswith(("cpu:", "cuda:"))]
        return Results(devices, tables)

    def rows(self, title: str) -> list[Row]:
        """Of the first table whose title starts so."""
        for name, rows in self.tables.items():
            if name.startswith(title):
                return rows
        raise ValueError(f"there is no table {title}; run all the benchmarks")

    def figure(self, title: str, row_name: str, column: str) -> float:
        for row in self.rows(title):
            if next(iter(row.values())).startswith(row_name):
                return number_in(row, column)
        raise ValueError(f"the table {title} has no row {row_name}; it needs a GPU and the peers")


def beside_gpu_peers(results: Results) -> Iterator[tuple[str, float]]:
    for row in results.rows("Image kernels"):
        yield row["Kernel"], number_in(row, "NPP's best route, ms") / number_in(row, "GPU ms")
    for row in sorted(results.rows("Products"), key=lambda row: number_in(row, "Side")):
        if row["Device"] != "cpu" and row["Count"] == "1":
            ratio = number_in(row, "cuBLAS, ms") / number_in(row, "ms")
            yield f"Product of side {row['Side']}", ratio


def beside_cpu_peers(results: Results) -> Iterator[tuple[str, float]]:
    def ratio(title: str, column: str, peer: str = "Embree") -> float:
        return results.figure(title, "Trilume, cpu", column) / results.figure(title, peer, column)

    yield 'Import of "scan"', 1 / ratio("Import of", "ms", "tinyobjloader")
    for name, title in (
        ('"torus"', '"torus"'),
        ("On a floor", "A torus"),
        ("Slivers", "10,000 long"),
    ):
        yield f"{name}: build", 1 / ratio(title, "Build ms")
        yield f"{name}: camera rays", ratio(title, "Camera Mrays/s")
        yield f"{name}: incoherent rays", ratio(title, "Incoherent Mrays/s")


def draw_bars(axes: Any, title: str, bars: Bars) -> None:
    names, ratios = zip(*bars, strict=True)
    colors = ["#2a6f97" if ratio >= 1 else "#c8553d" for ratio in ratios]
    drawn = axes.barh(names, [ratio - 1 for ratio in ratios], left=1, color=colors)
    axes.bar_label(drawn, [f"{ratio:.3g}" for ratio in ratios], padding=3, fontsize=9)
    axes.set(title=title, xscale="log")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.xaxis.set_visible(False)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)


def draw(results: Results, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 6), layout="constrained")
    left, right = figure.subplots(1, 2, sharex=True)
    draw_bars(left, "GPU, beside NPP and cuBLAS", list(beside_gpu_peers(results)))
    draw_bars(right, "CPU, beside tinyobjloader and Embree", list(beside_cpu_peers(results)))
    least, most = left.get_xlim()
    left.set_xlim(least / 3, most * 2)
    figure.suptitle("Times as fast as the peer, on a logarithmic scale", fontweight="bold")
    figure.supxlabel("; ".join(results.devices), fontsize=9)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description="Draws a chart of the benchmarks' results.")
    parser.add_argument("results", type=Path, help="what trilume_bench printed")
    parser.add_argument("picture", type=Path, help="such as speed.png or speed.svg")
    arguments = parser.parse_args()
    try:
        draw(Results.parse(arguments.results.read_text()), arguments.picture)
    except (OSError, ValueError) as error:
        parser.exit(1, f"{arguments.results}: {error}\n")


if __name__ == "__main__":
    main()
