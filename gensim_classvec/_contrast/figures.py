"""A study's figures as Plotly's plain values, and its table for a notebook. Users' text is escaped in both."""

import html
from collections.abc import Hashable
from typing import Any

from . import plots
from .plots import COLOURS, Figure, label_text
from .results import Sense, Shift


def sense_name(sense: Sense) -> str:
    return ", ".join(map(str, sense.words[:3])) or "no marking words"


def _pair(values: tuple[Hashable, Hashable], joint: str = "and") -> str:
    return f"{label_text(values[0], 18)} {joint} {label_text(values[1], 18)}"


def _title(shift: Shift) -> str:
    title = f"“{label_text(shift.word)}”"
    size = f"{shift.distance:.2f} ({shift.low:.2f} to {shift.high:.2f})"
    if not shift.between:
        return title
    if shift.levels:
        return f"{title}: the gap moves by {size}<br>from {_pair(shift.levels, 'to')}, p = {shift.p:.2g}"
    return f"{title}: distance {size}" + (f"<br>between {_pair(shift.between)}" if len(shift.uses) > 2 else "")


def shares(shift: Shift, senses: list[Sense], ordered: bool, held: str) -> Figure:
    """Lines where the classes have an order, and otherwise stacked bars. `held` names what the shares hold equal."""
    labels = [label for label, uses in shift.uses.items() if uses]
    places, traces = list(range(len(labels))), []
    style: dict[str, Any] = {"type": "bar"}
    if ordered and len(labels) > 2:
        style = {"type": "scatter", "mode": "lines+markers", "line": {"width": 3}}
    for at, sense in enumerate(senses):
        trace = {
            "x": places,
            "y": [round(sense.shares[label], 4) for label in labels],
            "name": label_text(sense_name(sense), 44),
            "marker": {"color": COLOURS[at % len(COLOURS)]},
            "hovertemplate": "%{y:.0%}",
        }
        traces.append(trace | style)
    xaxis = {
        "tickvals": places,
        "ticktext": [f"{label_text(label, 18)}<br>{shift.uses[label]:,} uses" for label in labels],
        "automargin": True,
        "zeroline": False,
        "showgrid": False,
        "range": [-0.5, len(labels) - 0.5],  # with less room, Plotly hides a long label at either end
    }
    yaxis = {
        "title": {"text": "share of its uses" + (f",<br>with {label_text(held, 40)} held equal" if held else "")},
        "tickformat": ".0%",
        "range": [-0.03, 1.03],
        "gridcolor": plots.GRID,
        "automargin": True,
    }
    axes = {"xaxis": xaxis, "yaxis": yaxis, "barmode": "stack", "showlegend": True}
    return {"data": traces, "layout": plots.layout(_title(shift), 380) | axes}


def by_level(shift: Shift) -> Figure:
    """The gap between two classes at each value of `by`."""
    scale = f"distance between {_pair(shift.between)}" if shift.between else "distance"
    return plots.intervals(_title(shift), scale, list(map(label_text, shift.by)), {"distance": [*shift.by.values()]})


def top(shifts: list[Shift], typical: float) -> Figure:
    """The words with their intervals, and a line at the typical word's distance."""
    scale = "change in the gap" if any(shift.by for shift in shifts) else "distance"
    points = [(shift.distance, shift.low, shift.high) for shift in shifts]
    title = f"The first {len(shifts)} of the words that pass" if shifts else "No word passes"
    names = [label_text(shift.word) for shift in shifts]
    figure = plots.intervals(
        title, f"{scale}, with its 95% interval (dotted: the typical word)", names, {scale: points}
    )
    line = {"type": "line", "x0": typical, "x1": typical, "yref": "paper", "y0": 0, "y1": 1}
    figure["layout"]["shapes"] = [line | {"line": {"color": plots.GREY, "dash": "dot"}}]
    figure["layout"]["xaxis"]["rangemode"] = "tozero"
    return figure


def table(caption: str, shifts: list[Shift], notes: list[str]) -> str:
    def row(tag: str, *cells: object) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    rows = [row("th", "word", "distance", "95% interval", "q", "stands out", "between (uses)")]
    for s in shifts:
        between = " and ".join(f"{label} ({s.uses[label]})" for label in s.between or ())
        numbers = f"{s.distance:.2f}", f"{s.low:.2f} to {s.high:.2f}", f"{s.q:.2g}"
        rows.append(row("td", s.word, *numbers, "yes" if s.stands_out else "no", between))
    said = "".join(f"<p>Note: {html.escape(note)}.</p>" for note in notes)
    return f"<table><caption>{html.escape(caption)}</caption>{''.join(rows)}</table>{said}"
