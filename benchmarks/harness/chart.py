"""A bar chart of speeds, as SVG."""

from collections.abc import Mapping
from html import escape

WIDTH = 640
ROW_HEIGHT = 24
LEFT = 100  # Room for the names.
RIGHT = 50  # Room for the figures.
TOP = 36


def text(x: float, y: float, content: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(content)}</text>'


def draw_ratios(title: str, ratios: Mapping[str, float]) -> str:
    """One bar for each ratio, the greatest first, and a line at 1."""
    height = TOP + ROW_HEIGHT * len(ratios) + 12
    scale = (WIDTH - LEFT - RIGHT) / max(1, *ratios.values())
    shapes = [f'<rect width="{WIDTH}" height="{height}" fill="white"/>', text(LEFT, 22, title)]
    for row, name in enumerate(sorted(ratios, key=lambda name: -ratios[name])):
        top, length = TOP + ROW_HEIGHT * row, ratios[name] * scale
        shapes += [
            text(LEFT - 8, top + 14, name, anchor="end"),
            f'<rect x="{LEFT}" y="{top}" width="{length:.0f}" height="18" fill="#5b9bd5"/>',
            text(LEFT + length + 6, top + 14, f"{ratios[name]:.1f}"),
        ]
    shapes.append(f'<path d="M{LEFT + scale:.0f} {TOP - 4}V{height - 12}" stroke="black"/>')
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        'font-family="sans-serif" font-size="13">'
    )
    return "\n".join([opening, *shapes, "</svg>\n"])
