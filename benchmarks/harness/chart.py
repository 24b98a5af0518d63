"""Charts, as SVG."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

WIDTH = 640
ROW_HEIGHT = 24
LEFT = 100  # Room for the names.
RIGHT = 50  # Room for the figures.
TOP = 36
PANEL_HEIGHT = 100
COLOURS = ("#999999", "#e69f00", "#56b4e9", "#006d4f")


@dataclass(frozen=True)
class Panel:
    title: str
    lines: Mapping[str, Sequence[float]]
    top: float  # Greater values are drawn there.


def text(x: float, y: float, content: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(content)}</text>'


def draw_ratios(title: str, ratios: Mapping[str, float]) -> str:
    """One bar for each ratio, the greatest first, and a line at 1."""
    height = TOP + ROW_HEIGHT * len(ratios) + 12
    scale = (WIDTH - LEFT - RIGHT) / max(1, *ratios.values())
    shapes = [text(LEFT, 22, title)]
    for row, name in enumerate(sorted(ratios, key=lambda name: -ratios[name])):
        top, length = TOP + ROW_HEIGHT * row, ratios[name] * scale
        shapes += [
            text(LEFT - 8, top + 14, name, anchor="end"),
            f'<rect x="{LEFT}" y="{top}" width="{length:.0f}" height="18" fill="#5b9bd5"/>',
            text(LEFT + length + 6, top + 14, f"{ratios[name]:.1f}"),
        ]
    shapes.append(f'<path d="M{LEFT + scale:.0f} {TOP - 4}V{height - 12}" stroke="black"/>')
    return wrap(shapes, height)


def draw_panel(panel: Panel, top: float, step: float, shaded: tuple[float, float]) -> list[str]:
    """Each line has a value every `step` seconds."""
    seconds = step * max(map(len, panel.lines.values()))
    scale, bottom = (WIDTH - 2 * RIGHT) / seconds, top + PANEL_HEIGHT
    shapes = [
        f'<rect x="{RIGHT + scale * shaded[0]:.0f}" y="{top}" height="{PANEL_HEIGHT}"'
        f' width="{scale * (shaded[1] - shaded[0]):.0f}" fill="#fbeeee"/>',
        f'<path d="M{RIGHT} {top}V{bottom}H{WIDTH - RIGHT}" fill="none" stroke="black"/>',
        text(RIGHT, top - 8, panel.title),
        text(RIGHT - 6, top + 5, f"{panel.top:g}", anchor="end"),
        text(RIGHT - 6, bottom + 4, "0", anchor="end"),
    ]
    for second in (*shaded, seconds):
        shapes.append(text(RIGHT + scale * second, bottom + 16, f"{second:g} s", anchor="middle"))
    for values, colour in zip(panel.lines.values(), COLOURS, strict=False):
        points = " ".join(
            f"{RIGHT + scale * step * (index + 0.5):.0f},"
            f"{bottom - PANEL_HEIGHT * min(value / panel.top, 1):.0f}"
            for index, value in enumerate(values)
        )
        shapes.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
        )
    return shapes


def draw_lines(panels: Sequence[Panel], step: float, shaded: tuple[float, float]) -> str:
    """The panels one below the other, with one legend."""
    pitch = PANEL_HEIGHT + 56
    shapes = []
    for index, (name, colour) in enumerate(zip(panels[0].lines, COLOURS, strict=False)):
        left = RIGHT + 130 * index
        shapes += [
            f'<path d="M{left} 18h24" stroke="{colour}" stroke-width="3"/>',
            text(left + 30, 22, name),
        ]
    for index, panel in enumerate(panels):
        shapes += draw_panel(panel, 24 + TOP + pitch * index, step, shaded)
    return wrap(shapes, TOP + pitch * len(panels))


def wrap(shapes: Sequence[str], height: int) -> str:
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        'font-family="sans-serif" font-size="13">'
    )
    paper = f'<rect width="{WIDTH}" height="{height}" fill="white"/>'
    return "\n".join([opening, paper, *shapes, "</svg>\n"])
