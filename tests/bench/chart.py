"""Draws the results of race.py as SVG."""

from xml.sax.saxutils import escape

LEFT, TOP, ROW, MEMCPY_WIDTH, WIDTH = 250, 50, 22, 360, 860
OURS, THEIRS, LOSS = "#1f6fb2", "#b8b8b8", "#c0392b"


def text(x, y, words, anchor="start", colour="#222"):
    return (
        f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'
    )


def bar(y, speed, colour):
    width = speed * MEMCPY_WIDTH
    return f'<rect x="{LEFT}" y="{y}" width="{width:.0f}" height="8" fill="{colour}"/>'


def svg(results):
    bottom, memcpy = TOP + ROW * len(results), LEFT + MEMCPY_WIDTH
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 10}">',
        "<style>text { font: 12px sans-serif }</style>",
        '<rect width="100%" height="100%" fill="white"/>',
        text(LEFT, 20, "Speed of libmdlayout (blue) and of the best peer (grey); longer is faster"),
        text(memcpy, TOP - 10, "memcpy", "middle"),
        f'<path d="M{memcpy} {TOP - 5}V{bottom}" stroke="#888" stroke-dasharray="3"/>',
    ]
    for row, result in enumerate(results):
        y = TOP + row * ROW
        end = LEFT + max(result.ours, result.theirs) * MEMCPY_WIDTH
        lead = result.ours / result.theirs
        parts += [
            text(LEFT - 8, y + 12, result.name, "end"),
            bar(y, result.ours, OURS),
            bar(y + 8, result.theirs, THEIRS),
            text(
                end + 6, y + 12, f"{lead:.2f}x {result.peer}", colour=LOSS if lead < 1 else "#222"
            ),
        ]
    return "\n".join([*parts, "</svg>\n"])
