#!/usr/bin/env python3
"""Draws docs/performance.svg from the two comparison tables of docs/performance.md."""
import math
import re
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
ROW = re.compile(r"^\| `(\w+)` \|.*\| \*\*([\d.]+)\*\* \|$", re.MULTILINE)
LABELS, PANEL, STEP, TOP = 160, 300, 22, 58
LOWEST, HIGHEST = 0.7, 6.0


def ratios(page: str, heading: str) -> dict[str, float]:
    section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return {name: float(ratio) for name, ratio in ROW.findall(section)}


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{words}</text>'


def panel(left: int, title: str, rows: list[float]) -> list[str]:
    def x(ratio: float) -> float:
        return left + (PANEL - 60) * math.log(min(max(ratio, LOWEST), HIGHEST) / LOWEST, HIGHEST / LOWEST)

    bottom = TOP + STEP * len(rows)
    shapes = [text(x(1), TOP - 10, title, 'font-weight="bold"')]
    for tick in (1, 2, 4):
        shapes.append(f'<path d="M{x(tick):.0f} {TOP}V{bottom}" stroke="{"#444" if tick == 1 else "#ddd"}"/>')
        shapes.append(text(x(tick), bottom + 15, f"{tick}×", 'text-anchor="middle" fill="#555"'))
    for row, ratio in enumerate(rows):
        start, end = sorted((x(1), x(ratio)))
        y = TOP + STEP * row + 4
        colour = "#2a6fb0" if ratio >= 1 else "#c4502e"
        shapes.append(f'<path d="M{start:.1f} {y}H{end:.1f}v14H{start:.1f}z" fill="{colour}"/>')
        shapes.append(text(end + 5, y + 12, f"{ratio:.2f}" if ratio <= HIGHEST else f"▸ {ratio:,.0f}"))
    return shapes


def main() -> None:
    page = (DOCS / "performance.md").read_text(encoding="utf-8")
    tcp, shm = ratios(page, "TCP"), ratios(page, "Shared memory")
    width, height = LABELS + 2 * PANEL, TOP + STEP * len(tcp) + 26
    shapes = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(10, 22, "Times better than the best of Open MPI and MPICH (log scale)", 'font-size="15"'),
        *(text(LABELS - 5, TOP + STEP * row + 16, name, 'text-anchor="end"') for row, name in enumerate(tcp)),
        *panel(LABELS, "Loopback TCP", list(tcp.values())),
        *panel(LABELS + PANEL, "Shared memory", [shm[name] for name in tcp]),
        "</svg>",
    ]
    (DOCS / "performance.svg").write_text("\n".join(shapes) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
