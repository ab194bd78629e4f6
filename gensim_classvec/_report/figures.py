"""The report's plots, as Plotly's JSON."""

import html
import json
from typing import Any

import numpy as np
from plotly import colors
from plotly import graph_objects as go

COLOURS = ["#2563eb", "#d9480f", "#0f8a5f", "#9333ea", "#b7791f", "#0e7490", *colors.qualitative.Dark24]
Figure = dict[str, Any] | None


def _text(value: Any) -> str:
    """Plotly reads tags in its labels."""
    text = str(value)
    return html.escape(text if len(text) <= 28 else text[:27] + "…", quote=False)


def _finished(figure: go.Figure, **layout: Any) -> Figure:
    figure.update_layout(
        template="plotly_white",
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
        font={"family": "system-ui, sans-serif", "size": 13},
        **layout,
    )
    return json.loads(figure.update_xaxes(automargin=True).update_yaxes(automargin=True).to_json())


def against_frequency(words: list[dict[str, Any]], value: str, marked: int) -> Figure:
    """Each word's `value` against its uses. The first `marked` stand out, and the others are what chance gives."""
    if not words:
        return None
    figure = go.Figure()
    for part, name, colour in ((words[marked:], "within chance", "#b6bfcc"), (words[:marked], "q ≤ 0.05", COLOURS[0])):
        figure.add_scatter(
            x=[word["uses"] for word in part],
            y=[word[value] for word in part],
            text=[_text(word["word"]) for word in part],
            customdata=[str(word["word"]) for word in part],
            mode="markers",
            name=name,
            marker={"color": colour, "size": 5 if len(words) > 300 else 8, "opacity": 0.65},
            hoverinfo="text",
        )
    legend = {"showlegend": value == "distance", "legend": {"x": 1, "xanchor": "right"}}
    return _finished(
        figure, xaxis={"type": "log", "title": "uses", "dtick": 1}, yaxis_title=value, height=420, **legend
    )


def loss(model: Any) -> Figure:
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


def confusion(scores: dict[str, Any] | None) -> Figure:
    if not scores or "confusion" not in scores:
        return None
    counts, names = np.array(scores["confusion"]), [_text(row["label"]) for row in scores["classes"]]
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
