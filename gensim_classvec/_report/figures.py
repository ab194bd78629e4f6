"""The report's plots, as Plotly's JSON."""

import json
from typing import Any

import numpy as np
from plotly import graph_objects as go

from .._contrast.plots import COLOURS, Figure, label_text
from .._train.model.model import Model


def _finished(figure: go.Figure, **layout: Any) -> Figure:
    figure.update_layout(
        template="plotly_white",
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
        font={"family": "system-ui, sans-serif", "size": 13},
        **layout,
    )
    return json.loads(figure.update_xaxes(automargin=True).update_yaxes(automargin=True).to_json())


def against_frequency(parts: dict[str, list[dict[str, Any]]], value: str) -> Figure | None:
    """Each word's `value` against its uses. The last of the named parts has the strongest colour."""
    if not (count := sum(map(len, parts.values()))):
        return None
    figure = go.Figure()
    for (name, part), colour in zip(parts.items(), ["#c3cad5", "#8fb0f3", COLOURS[0]][-len(parts) :], strict=True):
        figure.add_scatter(
            x=[word["uses"] for word in part],
            y=[word[value] for word in part],
            text=[label_text(word["word"]) for word in part],
            customdata=[str(word["word"]) for word in part],
            mode="markers",
            name=name,
            marker={"color": colour, "size": 5 if count > 300 else 8, "opacity": 0.7},
            hoverinfo="text",
        )
    legend = {"showlegend": len(parts) > 1, "legend": {"x": 1, "xanchor": "right", "traceorder": "reversed"}}
    return _finished(
        figure, xaxis={"type": "log", "title": "uses", "dtick": 1}, yaxis_title=value, height=420, **legend
    )


def loss(model: Model) -> Figure | None:
    if not model.loss_history:
        return None
    figure = go.Figure(
        go.Scatter(
            x=list(range(1, len(model.loss_history) + 1)),
            y=model.loss_history,
            mode="lines+markers",
            line={"color": COLOURS[0]},
        )
    )
    return _finished(figure, xaxis_title="epoch", yaxis_title="mean loss", height=320)


def confusion(scores: dict[str, Any] | None) -> Figure | None:
    if not scores or "confusion" not in scores:
        return None
    counts = np.array(scores["confusion"])
    names = [label_text(row["label"]) for row in scores["classes"]]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    figure = go.Figure(
        go.Heatmap(
            z=shares.tolist(),
            text=counts.tolist(),
            texttemplate="%{text}",
            colorscale="Blues",
            zmin=0,
            zmax=1,
            showscale=False,
            xgap=2,
            ygap=2,
            hoverinfo="text",
        )
    )
    ticks = {"tickvals": list(range(len(names))), "ticktext": names, "showgrid": False, "zeroline": False}
    return _finished(
        figure,
        xaxis=ticks | {"title": "predicted"},
        yaxis=ticks | {"title": "true", "autorange": "reversed"},
        height=min(260 + 24 * len(names), 900),
    )


def shares(rows: list[dict[str, Any]]) -> Figure:
    """Each class's share with its interval, along the values of `by` if the rows have those."""
    figure = go.Figure()
    for at, label in enumerate(dict.fromkeys(row["label"] for row in rows)):
        own = [row for row in rows if row["label"] == label]
        above, below = ([sign * (row[end] - row["share"]) for row in own] for sign, end in ((1, "high"), (-1, "low")))
        figure.add_scatter(
            x=[label_text(row.get("by", label)) for row in own],
            y=[row["share"] for row in own],
            error_y={"array": above, "arrayminus": below, "thickness": 1},
            name=label_text(label),
            mode="lines+markers",
            line={"color": COLOURS[at % len(COLOURS)]},
        )
    axes = {"xaxis": {"type": "category"}, "yaxis": {"tickformat": ".0%", "rangemode": "tozero"}}
    return _finished(figure, height=440, scattermode="group", scattergap=0.7, **axes)
