"""A sweep as one web page that works offline."""

import html
from importlib import resources

import jinja2

from ..reports.page import asset
from ..reports.words import printable
from .rows import Ranking
from .sections import Cell, Section, remarks, sections, setting


def page(sweep: Ranking) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = (resources.files(str(__package__)) / "assets" / "page.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        name=printable(sweep.workload.name),
        setting=setting(sweep),
        sections=list(sections(sweep)),
        remarks=remarks(sweep),
        errors=sweep.errors,
        styles=asset("page.css"),
        empty=Cell(),
        columns_of=_columns,
    )


def _columns(section: Section) -> dict[str, str]:
    """Each heading's CSS classes. The name stays in view at the left, and the time at the right, where it goes last."""
    classes = {heading: "num" * is_figure for heading, is_figure in section.headings.items()}
    classes[next(heading for heading in ("Layer", "Variant", "Shape") if heading in classes)] += " name"
    time = next(heading for heading in ("To gain µs", "Best found µs", "Total µs", "Time µs") if heading in classes)
    return {heading: names for heading, names in classes.items() if heading != time} | {time: "num time"}


def fragment(sweep: Ranking) -> str:
    """In a frame, so that the page's styles and script stay out of a notebook's."""
    attributes = 'sandbox="allow-scripts" style="width: 100%; height: 600px; border: 0"'
    return f'<iframe {attributes} srcdoc="{html.escape(page(sweep))}"></iframe>'
