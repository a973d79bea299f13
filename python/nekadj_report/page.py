"""Writes the page. All text is escaped here, and nowhere else."""
import base64
from html import escape
from pathlib import Path
from typing import Any, Iterable

from . import style
from .content import Animation, Facts, Item, Listing, Notice, Picture, Table

FIGURES = "report-figures"
# The browser then runs no script and fetches nothing, whatever the page holds.
# app/results/report_files.c tells a report from a user's own page by this text.
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def shown(value: Any, digits: int) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:.{digits}g}"
    return "" if value is None else escape(str(value))


def table_row(cell: str, values: Iterable[Any]) -> str:
    return "<tr>" + "".join(f"<{cell}>{shown(each, 6)}</{cell}>" for each in values) + "</tr>\n"


class Page:
    def __init__(self, title: str) -> None:
        self.title = title
        self.contents: list[str] = []
        self.body: list[str] = []
        self.figures: dict[str, bytes] = {}

    def add_part(self, title: str) -> None:
        self.contents.append(f"<b>{escape(title)}</b>")
        self.body.append(f"<h2>{escape(title)}</h2>")

    def add_heading(self, title: str) -> None:
        anchor = f"section{len(self.body)}"
        self.contents[-1] += f' <a href="#{anchor}">{escape(title)}</a>'
        self.body.append(f'<h3 id="{anchor}">{escape(title)}</h3>')

    def add(self, item: Item) -> None:
        if isinstance(item, (Picture, Animation)):
            image = style.png(item.figure) if isinstance(item, Picture) else item.png
            caption = escape(item.caption)
            self.figures[f"{len(self.figures) + 1:02}-{item.name}.png"] = image
            html = (f'<figure><img alt="{item.name}" src="data:image/png;base64,'
                    f'{base64.b64encode(image).decode()}"><figcaption>{caption}</figcaption>'
                    "</figure>")
        elif isinstance(item, Table):
            html = ("<table>" + table_row("th", item.header)
                    + "".join(table_row("td", row) for row in item.rows) + "</table>")
        elif isinstance(item, Facts):
            html = "<dl>" + "".join(f"<div><dt>{escape(label)}</dt><dd>{shown(value, 9)}</dd></div>"
                                    for label, value in item.rows) + "</dl>"
        elif isinstance(item, Notice):
            html = f'<p class="{item.mood}">{escape(item.text)}</p>'
        elif isinstance(item, Listing):
            html = (f"<details><summary>{escape(item.title)}</summary>"
                    f"<pre>{escape(item.text)}</pre></details>")
        self.body.append(html)

    def html(self) -> str:
        return "\n".join([
            '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escape(self.title)}</title>",
            f"<style>\n{Path(__file__).with_suffix('.css').read_text()}</style>\n</head>\n<body>",
            f"<h1>{escape(self.title)}</h1>",
            "<nav>", *(f"<p>{line}</p>" for line in self.contents), "</nav>",
            *self.body, "</body>\n</html>\n"])

    def write(self, folder: Path) -> Path:
        """Replaces the folder's report and its figures, and returns the page's path."""
        figures, path = folder / FIGURES, folder.resolve() / "report.html"
        figures.mkdir(parents=True, exist_ok=True)
        for stale in figures.glob("[0-9][0-9]*-*.png"):
            stale.unlink()
        for name, image in self.figures.items():
            (figures / name).write_bytes(image)
        partial = path.with_suffix(".partial")
        partial.write_text(self.html(), encoding="utf-8", errors="replace")
        return partial.replace(path)
