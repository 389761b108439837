"""HTML pages that need no other file. Text goes in as text, whoever wrote it."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

from euchre_env.errors import printable, printable_lines

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
h1, h3, p, small { overflow-wrap: anywhere; }
img { max-width: 100%; }
div, pre { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .7rem; border-bottom: 1px solid #ddd; text-align: right; }
td { white-space: nowrap; }
tr { background: #fff; --names: min(13rem, 32vw); }
/* Each column slides over the one before it, so that scrolling never takes a figure's sign. */
th, td { position: sticky; left: var(--names); background: inherit; }
th:first-child { left: 0; box-sizing: border-box; min-width: var(--names); width: var(--names);
  text-align: left; overflow-wrap: anywhere; }
.marked { background: #fde3df; font-weight: bold; }
"""


def page(title: str, parts: Iterable[str], style: str = "") -> str:
    """`parts` are HTML already."""
    head = [
        f"<!doctype html><html lang=en><meta charset=utf-8>{element('title', title)}",
        f'<meta name=viewport content="width=device-width"><style>{_STYLE}{style}</style>',
    ]
    return "\n".join([*head, element("h1", title), *parts, "</html>\n"])


def element(tag: str, text: str) -> str:
    shown = printable_lines(text) if tag == "pre" else printable(text)
    return f"<{tag}>{escape(shown)}</{tag}>"


def table(
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    marked: Sequence[int] = (),
    colours: Mapping[tuple[int, int], str] = {},
) -> str:
    """Each row is headed by its first cell. `marked` rows stand out, and cells have `colours`."""
    lines = ["<tr>" + "".join(element("th", name) for name in header)]
    for row, (name, *cells) in enumerate(rows):
        lines.append(f"<tr{' class=marked' * (row in marked)}>{element('th', name)}")
        for column, cell in enumerate(cells):
            colour = colours.get((row, column))
            style = f' style="background: {colour}"' if colour else ""
            lines[-1] += f"<td{style}>{escape(printable(cell))}</td>"
    return f"<div><table>{'</tr>'.join(lines)}</tr></table></div>"


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
