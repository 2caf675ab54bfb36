"""The comparisons as a Markdown table and an SVG chart, and their place in the manual."""

import os
import platform
import re
from itertools import groupby
from math import log2
from pathlib import Path
from statistics import geometric_mean

from timing import Comparison

TOOLS = {"insitu": "insitu", "soda": "Soda", "gx": "GX", "pointblank": "Pointblank"}
PAGE = Path(__file__).resolve().parents[2] / "docs/performance.md"


def header(engines: list[str]) -> str:
    cells = [cell for engine in engines for cell in (f"{engine}: insitu", "Fastest peer", "Lead", "By CPU")]
    return f"| Workload | {' | '.join(cells)} |\n|---|{'--:|' * len(cells)}"


def row(comparisons: list[Comparison], engines: list[str]) -> str:
    """One workload, on each engine."""
    by_engine = {each.engine: _cells(each) for each in comparisons}
    cells = [cell for engine in engines for cell in by_engine.get(engine, [""] * 4)]
    return f"| `{comparisons[0].name}`: {comparisons[0].workload.title} | {' | '.join(cells)} |"


def _cells(comparison: Comparison) -> list[str]:
    peer = comparison.best_peer()
    ours, theirs = (f"{comparison.timings[tool]['seconds']:#.3g}".rstrip(".") for tool in ("insitu", peer))
    return [ours, f"{TOOLS[peer]} {theirs}", f"**{comparison.lead():.1f}x**", f"{comparison.lead('cpu'):.1f}x"]


def summary(comparisons: list[Comparison], engine: str) -> str:
    here = [each for each in comparisons if each.engine == engine]
    leads = [each.lead() for each in here]
    mean = geometric_mean(leads)
    by_cpu = geometric_mean(each.lead("cpu") for each in here)
    memory = max(each.timings["insitu"]["megabytes"] for each in here)
    return (
        f"- **{engine}: a geometric mean of {mean:.1f}x**, from {min(leads):.1f}x to {max(leads):.1f}x,"
        f" and {by_cpu:.1f}x by CPU. insitu's process took at most {memory:,.0f} MB."
    )


def machine(versions: list[str]) -> str:
    return f"Measured on {os.cpu_count()} cores ({platform.machine()}, {platform.system()}) with {', '.join(versions)}."


def chart(comparisons: list[Comparison]) -> str:
    """A line for each engine, with a dot for the lead on each workload and a bar at their geometric mean."""

    def x(lead: float) -> str:
        return f"{210 + 130 * log2(min(max(lead, 0.5), 16)):.1f}"

    shapes = ['<rect width="760" height="170" rx="8" fill="#fff"/>']
    for lead in (1, 2, 4, 8, 16):
        shapes.append(f'<path d="M{x(lead)} 16v122" stroke="#d5dae0"/>')
        shapes.append(f'<text x="{x(lead)}" y="156" text-anchor="middle">{lead}x</text>')
    by_engine = groupby(sorted(comparisons, key=lambda each: each.engine, reverse=True), lambda each: each.engine)
    for line, (engine, here) in enumerate(by_engine):
        y, leads = 50 + 56 * line, [each.lead() for each in here]
        mean = geometric_mean(leads)
        shapes.append(f'<text x="20" y="{y + 5}" font-size="15" font-weight="600">{engine} {mean:.1f}x</text>')
        shapes += [f'<circle cx="{x(lead)}" cy="{y}" r="7" fill="#0f8b78" opacity=".45"/>' for lead in leads]
        shapes.append(f'<path d="M{x(mean)} {y - 16}v32" stroke="#1f2933" stroke-width="3"/>')
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="760" height="170" viewBox="0 0 760 170" '
        'font-family="system-ui, sans-serif" font-size="13" fill="#1f2933" role="img">\n'
        "<title>insitu's lead over the fastest peer on each workload</title>\n" + "\n".join(shapes) + "\n</svg>\n"
    )


def write(section: str, figures: str) -> None:
    between_markers = re.compile(rf"(?<=<!-- {section} -->\n).*?(?=<!-- end of {section} -->)", re.DOTALL)
    PAGE.write_text(between_markers.sub(lambda _: f"{figures}\n", PAGE.read_text()))


def write_chart(comparisons: list[Comparison]) -> None:
    PAGE.with_name("images").joinpath("performance.svg").write_text(chart(comparisons))
