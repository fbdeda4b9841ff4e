"""Draws one bar chart as SVG."""

from html import escape

ROW, LABELS, BARS = 24, 230, 420


def bar_chart(title: str, rows: list[tuple[str, float, bool]]) -> str:
    """Each row is a label, a ratio, and whether it is ours."""
    scale = BARS / max(ratio for _, ratio, _ in rows)
    width, height = LABELS + BARS + 60, ROW * len(rows) + 50
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="13">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        f'<text x="10" y="22" font-weight="bold">{escape(title)}</text>',
    ]
    for index, (label, ratio, ours) in enumerate(sorted(rows, key=lambda row: -row[1])):
        y, length = 38 + index * ROW, ratio * scale
        parts += [
            f'<text x="{LABELS - 8}" y="{y + 14}" text-anchor="end">{escape(label)}</text>',
            f'<rect x="{LABELS}" y="{y}" width="{length:.0f}" height="18" fill="{"#1f6feb" if ours else "#afb8c1"}"/>',
            f'<text x="{LABELS + length + 6:.0f}" y="{y + 14}">{ratio:.2f}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
