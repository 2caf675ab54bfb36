"""The comparisons as a Markdown table and an SVG chart, and their place in the manual."""

import os
import platform
import re
from pathlib import Path

from timing import Comparison, Timing
from workloads import WORKLOADS

TOOLS = {"insitu": "insitu", "soda": "Soda", "gx": "GX", "pointblank": "Pointblank"}
CHARTED = ["full", "rows", "wide", "small", "evidence"]
PAGE = Path(__file__).resolve().parents[2] / "docs/performance.md"

HEADER = (
    f"| Workload | Engine | {' | '.join(TOOLS.values())} | Lead | Memory, MB |\n|---|---|{'--:|' * (len(TOOLS) + 2)}"
)


def seconds(timing: Timing | None) -> str:
    return "" if timing is None else f"{'> ' * timing.stopped}{timing.seconds:#.3g}".rstrip(".")


def row(comparison: Comparison) -> str:
    timings = comparison.timings
    fastest = next(each for each in timings.values() if each.seconds == comparison.fastest_peer)
    cells = [
        f"`{comparison.workload}`: {WORKLOADS[comparison.workload].title}",
        comparison.engine,
        *(seconds(timings.get(tool)) for tool in TOOLS),
        f"**{comparison.ratio:.1f}x**",
        f"{timings['insitu'].megabytes:.0f} / {fastest.megabytes:.0f}",
    ]
    return f"| {' | '.join(cells)} |"


def chart(comparisons: list[Comparison]) -> str:
    """A panel for each engine, and in it a pair of bars for each workload: insitu's time and the fastest peer's."""
    panel, margin, bar, pitch = 420, 20, 250, 66
    engines = list(dict.fromkeys(each.engine for each in comparisons))
    width, height = panel * len(engines), 56 + pitch * len(CHARTED)
    shapes = [f'<rect width="{width}" height="{height}" rx="8" fill="#fff"/>']
    for column, engine in enumerate(engines):
        left = margin + column * panel
        shapes.append(f'<text x="{left}" y="30" font-size="16" font-weight="600">{engine}</text>')
        for line, each in enumerate(c for c in comparisons if c.engine == engine and c.workload in CHARTED):
            top = 58 + line * pitch
            peer = next(tool for tool, timing in each.timings.items() if timing.seconds == each.fastest_peer)
            lead = f'<tspan font-weight="600" fill="#0b6b5d">{each.ratio:.1f}x</tspan>'
            shapes.append(f'<text x="{left}" y="{top}">{each.workload}: {WORKLOADS[each.workload].title} {lead}</text>')
            for y, tool, colour in [(top + 7, "insitu", "#0f8b78"), (top + 25, peer, "#b4bcc6")]:
                length = bar * each.timings[tool].seconds / max(each.fastest_peer, each.timings["insitu"].seconds)
                label = f"{TOOLS[tool]} {seconds(each.timings[tool])} s"
                shapes.append(f'<rect x="{left}" y="{y}" width="{length:.1f}" height="14" rx="2" fill="{colour}"/>')
                shapes.append(f'<text x="{left + length + 6:.1f}" y="{y + 11}" font-size="12">{label}</text>')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        'font-family="system-ui, sans-serif" font-size="13" fill="#1f2933" role="img">\n'
        "<title>Seconds taken by insitu and by the fastest peer</title>\n" + "\n".join(shapes) + "\n</svg>\n"
    )


def write(comparisons: list[Comparison], versions: list[str], busy: bool) -> None:
    machine = f"{os.cpu_count()} cores ({platform.machine()}, {platform.system()})"
    table = "\n".join([HEADER, *map(row, comparisons)])
    figures = f"{table}\n\nMeasured on {machine} with {', '.join(versions)}."
    if busy:
        figures += " **The machine was busy with other work, so these times are inflated and the leads are rough.**"
    between_markers = re.compile(r"(?<=<!-- figures -->\n).*(?=\n<!-- end of figures -->)", re.DOTALL)
    PAGE.write_text(between_markers.sub(lambda _: figures, PAGE.read_text()))
    PAGE.with_name("images").joinpath("performance.svg").write_text(chart(comparisons))
