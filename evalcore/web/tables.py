"""Tables whose figures have a bar and lead to their answers. Every cell's text is escaped."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st
from markupsafe import Markup

from evalcore.stats.estimate import Estimate
from evalcore.web.i18n import language, plain
from evalcore.web.visitor import caller
from evalcore.workflows.judging.rubric_list import list_rubrics
from evalcore.workflows.reports import guesses, wording
from evalcore.workflows.reports.comparison import Comparison
from evalcore.workflows.reports.results import Report
from evalcore.workflows.reports.scope import names_taken

Row = Sequence[str] | str


def table(headers: Sequence[str], rows: Iterable[Row], *, texts: bool = False) -> None:
    """A row that is one string is a heading. `texts` makes room for cells of several lines."""

    def cells(tag: str, values: Sequence[str]) -> Markup:
        cell = Markup("<{0}>{1}</{0}>")
        return Markup("<tr>{}</tr>").format(Markup().join(cell.format(tag, v) for v in values))

    heading = Markup('<tr><th colspan="{}">{}</th></tr>')
    body = Markup().join(
        heading.format(len(headers), row) if isinstance(row, str) else cells("td", row)
        for row in rows
    )
    whole = Markup('<table class="figures {}"><thead>{}</thead><tbody>{}</tbody></table>')
    st.html(Path(__file__).with_suffix(".css"))
    st.html(str(whole.format("texts" if texts else "", cells("th", headers), body)))


def link(text: str, screen: str, **query: object) -> Markup:
    given = {name: value for name, value in query.items() if value is not None}
    address = f"{screen}?{urlencode(given, doseq=True)}"
    return Markup('<a href="{}" target="_self">{}</a>').format(address, text)


def noted(text: str, note: str) -> Markup:
    return Markup("{}<small>{}</small>").format(text, note)


def bar(figure: Estimate, lowest: float = 0, highest: float = 1, tone: str = "") -> Markup:
    """From zero to the value, with a line for the interval. Empty for a figure off the scale."""
    if figure.value is None or not lowest <= figure.value <= highest:
        return Markup()

    def segment(style: str, *ends: float) -> Markup:
        left, right = (
            100 * (min(max(end, lowest), highest) - lowest) / (highest - lowest)
            for end in sorted(ends)
        )
        shape = Markup('<div class="{}" style="left: {:.1f}%; width: {:.1f}%"></div>')
        return shape.format(style, left, right - left)

    parts = segment(tone, 0, figure.value) + segment("zero", 0, 0)
    if figure.low is not None and figure.high is not None:
        parts += segment("span", figure.low, figure.high)
    return Markup('<div class="bar">{}</div>').format(parts)


def interval(figure: Estimate) -> str:
    return wording.interval(figure) or plain(figure.reason or "")


def titles(names: Iterable[str], *results: Report | Comparison) -> dict[str, str]:
    """A metric whose figures in these `results` are guesses says so."""
    rubrics, taken = list_rubrics(caller()), names_taken(caller())
    named = {name: wording.title_of(name, rubrics, language(), taken) for name in names}
    return {name: plain(guesses.labelled(title, name, *results)) for name, title in named.items()}


def rubric_titles() -> dict[str, str]:
    return wording.rubric_titles(list_rubrics(caller()), language())


def labels(*names: str) -> list[str]:
    return [plain(wording.LABELS[name]) if name else "" for name in names]
