"""The page, from its template."""

from importlib import resources
from operator import itemgetter
from typing import Any

from .._contrast.figures import top
from .._contrast.plots import COLOURS
from .._contrast.study import Ends, Study
from .._contrast.tables import columns_used
from .._support.notices import needs
from .._train.model.model import Model
from ..class_word2vec import ClassWord2Vec
from . import content, findings

with needs("report"):
    import jinja2
    from plotly.offline import get_plotlyjs

    from . import figures


def _rendered(kind: str, data: dict[str, Any], **values: Any) -> str:
    """`data` is for the page's script, and `values` for its template."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    data["plots"] = {name: plot for name, plot in data["plots"].items() if plot}
    style, *scripts = (
        resources.files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js", f"{kind}.js")
    )
    plotly = get_plotlyjs() if data["plots"] else ""
    template = environment.get_template(f"{kind}.html")
    return template.render(data=data | {"colours": COLOURS}, css=style, js="".join(scripts), plotly=plotly, **values)


def study_page(study: Study, title: str, axes: list[Ends]) -> str:
    found = findings.findings(study, axes)
    points = [word | {"uses": sum(word["uses"])} for word in found["words"]]
    kinds = {
        "within chance": lambda word: word["q"] > 0.05,
        "passes": lambda word: word["q"] <= 0.05 and not word["stands_out"],
    }
    parts = {
        name: list(filter(rule, points)) for name, rule in (kinds | {"stands out": itemgetter("stands_out")}).items()
    }
    plots = {"frequency": figures.against_frequency(parts, "distance")}
    plots["top"] = top(study.top(), study.typical) if found["passed"] else None
    values = {"title": title, "study": study, "found": found, "columns": columns_used(study.columns)}
    return _rendered("study", {"found": found, "plots": plots}, **values)


def shares_page(overall: list[dict[str, Any]], grouped: list[dict[str, Any]], by: str) -> str:
    data = {"plots": {"shares": figures.shares(grouped or overall)}}
    return _rendered("shares", data, title="Each class's share", overall=overall, grouped=grouped, by=by)


def model_page(model: Any, title: str, scores: dict[str, Any] | None) -> str:
    if hasattr(model, "predict_proba"):
        scores = scores or model.validation_scores()
        model = model.embeddings_
    if not isinstance(model, Model):
        raise TypeError("a report needs one of gensim_classvec's models: Word2Vec.from_gensim converts gensim's")
    if not len(model.wv):
        raise ValueError("a report needs a trained model")
    classes = content.classes(model) if isinstance(model, ClassWord2Vec) else []
    shifted = (
        content.shifted(model) if len(classes) > 1 and model._tables.one_space and model._tables.has_senses else []
    )
    plots = {"frequency": figures.against_frequency({"score": shifted}, "score"), "loss": figures.loss(model)}
    data = {"search": content.search(model), "plots": plots | {"confusion": figures.confusion(scores)}}
    values = {"classes": classes, "shifted": shifted, "topics": content.topics(model), "scores": scores}
    return _rendered("model", data, title=title, model=model, **values)
