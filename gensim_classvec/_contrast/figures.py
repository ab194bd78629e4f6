"""A word's figure as Plotly's plain values, and a study's table for a notebook. Users' text is escaped in both."""

import html
from typing import Any

from .results import Sense, Shift

COLOURS = ["#2563eb", "#d9480f", "#0f8a5f", "#9333ea", "#b7791f", "#0e7490", "#be185d", "#4d7c0f", "#475569"]


def label_text(value: Any, longest: int = 28) -> str:
    """Plotly reads tags in its labels."""
    text = str(value)
    return html.escape(text if len(text) <= longest else text[: longest - 1] + "…", quote=False)


def sense_name(sense: Sense) -> str:
    return ", ".join(map(str, sense.words[:3])) or "no marking words"


def shares(shift: Shift, senses: list[Sense], ordered: bool) -> dict[str, Any]:
    """Lines where the classes have an order, and otherwise stacked bars."""
    labels = [label for label, uses in shift.uses.items() if uses]
    lines, places = ordered and len(labels) > 2, list(range(len(labels)))
    traces = [
        {
            "x": places,
            "y": [round(sense.shares[label], 4) for label in labels],
            "name": label_text(sense_name(sense), 44),
        }
        | ({"type": "scatter", "mode": "lines+markers", "line": {"width": 3}} if lines else {"type": "bar"})
        | {"marker": {"color": COLOURS[at % len(COLOURS)]}, "hovertemplate": "%{y:.0%}"}
        for at, sense in enumerate(senses)
    ]
    ticks = [f"{label_text(label, 18)}<br>{shift.uses[label]:,} uses" for label in labels]
    title = f"“{label_text(shift.word)}”"
    if shift.between:
        title += f": distance {shift.distance:.2f} ({shift.low:.2f} to {shift.high:.2f})"
    layout = {
        "title": {"text": title, "x": 0.01, "font": {"size": 15}},
        "xaxis": {"tickvals": places, "ticktext": ticks, "automargin": True, "zeroline": False, "showgrid": False}
        | {"range": [-0.5, len(labels) - 0.5]},  # with less room, Plotly hides a long label at either end
        "yaxis": {
            "title": {"text": "share of its uses"},
            "tickformat": ".0%",
            "range": [-0.03, 1.03],
            "gridcolor": "#e2e6ec",
        },
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "traceorder": "normal"},
        "font": {"family": "Helvetica, Arial, sans-serif", "size": 13},
        "margin": {"l": 60, "r": 15, "t": 40, "b": 40},
    }
    return {
        "data": traces,
        "layout": layout | {"barmode": "stack", "showlegend": True, "height": 380, "plot_bgcolor": "white"},
    }


def table(caption: str, shifts: list[Shift], notes: list[str]) -> str:
    def row(tag: str, *cells: Any) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    rows = [row("th", "word", "distance", "95% interval", "q", "stands out", "between (uses)")]
    for s in shifts:
        between = " and ".join(f"{label} ({s.uses[label]})" for label in s.between or ())
        numbers = f"{s.distance:.2f}", f"{s.low:.2f} to {s.high:.2f}", f"{s.q:.2g}"
        rows.append(row("td", s.word, *numbers, "yes" if s.stands_out else "no", between))
    said = "".join(f"<p>Note: {html.escape(note)}.</p>" for note in notes)
    return f"<table><caption>{html.escape(caption)}</caption>{''.join(rows)}</table>{said}"
