"""What the figures share, as Plotly's plain values. Users' text is escaped."""

import html
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .._support.notices import needs

if TYPE_CHECKING:
    from plotly import graph_objects

COLOURS = ["#2563eb", "#d9480f", "#0f8a5f", "#9333ea", "#b7791f", "#0e7490", "#be185d", "#4d7c0f", "#475569"]
GREY, GRID = "#8a94a6", "#e2e6ec"
Figure = dict[str, Any]
Interval = tuple[float, float, float]  # a value, and the ends of its interval


def label_text(value: object, longest: int = 28) -> str:
    """Plotly reads tags in its labels."""
    text = str(value)
    return html.escape(text if len(text) <= longest else text[: longest - 1] + "…", quote=False)


def layout(title: str, height: int) -> dict[str, Any]:
    return {
        "title": {"text": title, "x": 0.01, "font": {"size": 15}},
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "traceorder": "normal"},
        "font": {"family": "Helvetica, Arial, sans-serif", "size": 13},
        "margin": {"l": 60, "r": 15, "t": 40 + 20 * title.count("<br>"), "b": 80},
        "height": height,
        "plot_bgcolor": "white",
    }


def _plain(values: Iterable[float]) -> list[float | None]:
    """JSON has no NaN."""
    return [None if math.isnan(value) else round(value, 4) for value in values]


def intervals(title: str, scale: str, names: Sequence[str], series: Mapping[str, Sequence[Interval]]) -> Figure:
    """A line for each name, from the top down. The first series is in colour, and any second in grey below it."""
    traces = []
    for at, (name, points) in enumerate(series.items()):
        bars = {
            "type": "data",
            "array": _plain(high - value for value, _, high in points),
            "arrayminus": _plain(value - low for value, low, _ in points),
        }
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": name,
                "x": _plain(value for value, _, _ in points),
                "y": [line + 0.25 * at for line in range(len(names))],
                "error_x": bars,
                "marker": {"color": GREY if at else COLOURS[0], "size": 8},
                "hovertemplate": "%{x:.3f}",
            }
        )
    axes = {
        "xaxis": {"title": {"text": scale}, "gridcolor": GRID, "zerolinecolor": GREY},
        "yaxis": {
            "tickvals": list(range(len(names))),
            "ticktext": list(names),
            "range": [len(names) - 0.4, -0.6],
            "automargin": True,
            "showgrid": False,
            "zeroline": False,
        },
    }
    height = 170 + len(names) * (12 + 14 * len(series))
    return {"data": traces, "layout": layout(title, height) | axes | {"showlegend": len(series) > 1}}


def as_plotly(figure: Figure) -> "graph_objects.Figure":
    with needs("report"):
        from plotly import graph_objects
    return graph_objects.Figure(figure)
