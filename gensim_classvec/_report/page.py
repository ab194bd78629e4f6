"""The page, from its template."""

from importlib import resources
from typing import Any

from .._contrast.study import Study
from .._support.notices import needs
from .._train.model.base import Model
from ..class_word2vec import ClassWord2Vec
from . import content, findings

with needs("report"):
    import jinja2
    from plotly.offline import get_plotlyjs

    from . import figures


def page(model: Any, title: str, scores: dict[str, Any] | None) -> str:
    study = model if isinstance(model, Study) else None
    model = model if study is None else study.model
    if hasattr(model, "predict_proba"):
        scores = scores or model.validation_scores()
        model = model.embeddings_
    if not isinstance(model, Model):
        raise TypeError("a report needs one of gensim_classvec's models: Word2Vec.from_gensim converts gensim's")
    if not len(model.wv):
        raise ValueError("a report needs a trained model")
    classes = content.classes(model) if isinstance(model, ClassWord2Vec) else []
    ranks = study is None and len(classes) > 1 and model._tables.one_space and model._tables.has_senses
    shifted, found = content.shifted(model) if ranks else [], None if study is None else findings.findings(study)
    points = (found["words"], "distance", found["passed"]) if found else (shifted, "score", len(shifted))
    plots = {"frequency": figures.against_frequency(*points), "confusion": figures.confusion(scores)}
    plots["loss"] = None if found else figures.loss(model)
    plots = {name: plot for name, plot in plots.items() if plot}
    files = {
        name: resources.files(__package__).joinpath(f"page.{name}").read_text("utf-8") for name in ("html", "css", "js")
    }
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    return environment.from_string(files["html"]).render(
        title=title,
        model=model,
        classes=classes,
        shifted=shifted,
        study=study,
        found=found,
        topics=content.topics(model),
        scores=scores,
        plots=plots,
        search=content.search(model),
        colours=figures.COLOURS,
        css=files["css"],
        js=files["js"],
        plotly=get_plotlyjs() if plots or found else "",
    )
