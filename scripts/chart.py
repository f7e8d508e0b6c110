#!/usr/bin/env python3
"""Draws docs/images/headline.svg from the benchmark's JSON in docs/benchmarks/, with Matplotlib."""

import json
from pathlib import Path
from typing import NamedTuple

from matplotlib import pyplot, rcParams

DOCS = Path(__file__).resolve().parents[1] / "docs"


class Bar(NamedTuple):
    label: str
    section: str
    job: str
    peer: str


PANELS = {
    "On an H100": [
        Bar("Uniform f32", "cuda", "uniform f32", "cuRAND"),
        Bar("Normal f32", "cuda", "normal f32", "cuRAND"),
        Bar("Gamma(2) f32", "cuda", "gamma(2) f32", "PyTorch"),
        Bar("Beta(2, 3) f64", "cuda", "beta(2, 3) f64", "CuPy"),
        Bar("Poisson(10)", "cuda", "poisson(10) i32", "cuRAND"),
        Bar("Poisson, an array of rates", "cuda", "poisson(50), array of rates", "PyTorch"),
        Bar("Tridiagonal, 256 rows", "tridiagonal-cuda", "f64 contiguous, n = 256", "cuSPARSE"),
    ],
    "On one core of an AMD EPYC, with AVX2": [
        Bar("Uniform f32", "cpu", "uniform f32", "Random123, scalar"),
        Bar("Normal f32", "cpu", "normal f32", "GSL"),
        Bar("Gamma(2) f32", "cpu", "gamma(2) f32", "GSL"),
        Bar("Beta(2, 3) f64", "distributions", "beta(2, 3)", "GSL"),
        Bar("Poisson(10)", "distributions", "poisson(10)", "GSL"),
        Bar("Tridiagonal, 256 rows", "tridiagonal", "one core, n = 256", "LAPACK"),
    ],
}


def ratio_of(bar: Bar) -> float:
    (ratio,) = (
        peer["ratio"]
        for file in (DOCS / "benchmarks").glob("*.json")
        for section in json.loads(file.read_text())["sections"]
        for result in section["results"]
        for peer in result["peers"]
        if (section["name"], result["job"]) == (bar.section, bar.job)
        and peer["name"].startswith(bar.peer)
    )
    return float(ratio)


def main() -> None:
    # These keep the file small, and the same from one run to the next.
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "warpdice", "font.size": 10})
    heights = [len(bars) for bars in PANELS.values()]
    figure = pyplot.figure(figsize=(8, 0.4 * sum(heights) + 0.4), layout="constrained")
    panels = figure.subplots(len(PANELS), height_ratios=heights, squeeze=False)[:, 0]
    for axes, (title, bars) in zip(panels, PANELS.items(), strict=True):
        ratios = [ratio_of(bar) for bar in bars]
        drawn = axes.barh([bar.label for bar in bars], ratios, height=0.65, color="#2f6fb3")
        texts = [f"{ratio:.1f}x {bar.peer}" for ratio, bar in zip(ratios, bars, strict=True)]
        axes.bar_label(drawn, texts, padding=4)
        axes.axvline(1, color="#222222", linewidth=1, linestyle=":")
        axes.set(xlim=(0, 1.25 * max(ratios)))
        axes.set_title(title, loc="left", fontweight="bold")
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
    panels[-1].set_xlabel("Speed as a multiple of the peer's (the dotted line is the peer)")
    figure.savefig(DOCS / "images/headline.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
