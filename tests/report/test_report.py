"""The report, in a real browser."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from conftest import planted, written
from playwright.sync_api import sync_playwright

from gensim_classvec import ClassWord2Vec, TaggedSentence, Word2Vec
from gensim_classvec.contrast import contrast
from gensim_classvec.report import render

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="needs chromium")]
WORD, LABEL = '</script><script>window.ran=1</script>"', "<img src=x onerror=ran=1>"
SCORES = {
    "rows": 4,
    "accuracy": 0.75,
    "majority": 0.5,
    "confusion": [[2, 0], [1, 1]],
    "classes": [{"label": label, "rows": 2, "precision": 1, "recall": 1, "f1": 1} for label in (LABEL, "recipe")],
}


@pytest.fixture
def visit(tmp_path):
    problems = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(offline=True)
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("request", lambda request: request.url.startswith("http") and problems.append(request.url))

        def open_page(html):
            (tmp_path / "report.html").write_text(html, "utf-8")
            page.goto((tmp_path / "report.html").as_uri())
            return page

        yield open_page
        assert page.evaluate("window.ran") is None
    assert problems == []


@pytest.mark.parametrize("method", ["joint", "split"])
def test_typing_a_word_shows_its_neighbours(visit, labelled, method):
    rows = [
        TaggedSentence(
            [WORD if word == "some" else word for word in row],
            LABEL if row.label == "storm" else row.label,
            {"topic": f"<b>{row.label}"},
        )
        for row in labelled
    ]
    model = ClassWord2Vec(rows, method=method, sg=1, vector_size=16, sample=0, workers=1, compute_loss=True)
    page = visit(render(model, WORD, SCORES))
    page.fill("#search", "")
    page.locator("#search").press_sequentially("Water")
    assert page.locator("#neighbours h3").all_text_contents() == [LABEL, "recipe"]
    for card, exact in zip(page.locator("#neighbours .card").all(), model.compare("water", 99).values(), strict=True):
        words, cosines = (
            card.locator(".word").all_text_contents(),
            list(map(float, card.locator("span").all_text_contents())),
        )
        assert cosines == pytest.approx([dict(exact)[word] for word in words], abs=0.015)
        assert cosines == pytest.approx([cosine for _, cosine in exact[:10]], abs=0.015)
    assert page.title() == WORD and page.get_by_text("<b>storm").count() == 1
    assert page.locator(".js-plotly-plot").count() == (3 if method == "joint" else 2)
    assert LABEL in page.locator("#plot-confusion").text_content()

    page.fill("#search", "</scr")
    page.click("#suggestions .word")
    assert page.input_value("#search") == WORD and page.locator("#neighbours li").count() == 20
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 360")


def test_a_model_without_classes(visit, sentences):
    assert visit(render(Word2Vec(sentences))).locator("#neighbours li").count() == 10


def test_a_study_opens_on_its_evidence(visit, tmp_path):
    rows = [TaggedSentence([WORD if w == "bank" else w for w in row], [LABEL, "=1+1"][row.label]) for row in planted()]
    groups = [f"<b>{at // 100}" for at in range(len(rows))]
    study = ClassWord2Vec(rows, sg=1, vector_size=16, sample=0, workers=1).contrast(rows, groups=groups)
    page = visit(render(study))
    assert page.locator("#findings td .word").all_text_contents() == [shift.word for shift in study.top(None)]
    page.fill("#search", "t9w0")
    assert "was not tested" in page.inner_text("#suggestions") and not page.is_visible("#evidence")
    page.click("#findings td .word")
    shift = study[WORD]
    assert f"Distance {shift.distance:.2f} between {LABEL} and =1+1 (95% interval {shift.low:.2f}" in page.inner_text(
        "#verdict"
    )
    assert (
        page.locator("#neighbours mark").all_text_contents() == [WORD] * 6
        and page.locator("#neighbours .chips").count() == 2
    )
    assert page.locator("#neighbours cite").first.inner_text().startswith("<b>") and "30 groups" in page.inner_text(
        "#method"
    )
    assert "=1+1" in page.locator("#plot-senses").text_content() and page.locator("#sense-cards .card").count() == 2
    assert not page.is_visible("#trajectory"), "these classes have no order"
    with page.expect_download() as download:
        page.click("[data-save=senses]")
    assert "share of its uses" in Path(download.value.path()).read_text(
        "utf-8"
    ) and download.value.suggested_filename.endswith(".svg")
    with page.expect_download() as download:
        page.click("#download")
    table = pd.read_csv(download.value.path())
    assert table.word.tolist() == study.to_frame().word.tolist() and set(table["and"]) == {"'=1+1"}
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 360")


def test_a_study_that_finds_nothing_says_so(visit, labelled):
    with pytest.warns(UserWarning, match="too few"):
        study = ClassWord2Vec(labelled).contrast(labelled, groups=[at % 4 for at in range(400)])
    text = visit(render(study)).inner_text("#findings")
    assert "None of 5 words" in text and "4 groups are too few" in text


@pytest.mark.parametrize("along", [False, True])
def test_nine_classes_or_a_number_read_well_and_every_word_is_quoted(visit, monkeypatch, along):
    monkeypatch.setattr("gensim_classvec._report.findings.OPENED", 3)
    rows, groups = written([(f"Newspaper {'ABCDEFGHI'[at // 4]}", at // 18) for at in range(36)])
    texts, design = (
        [" ".join(row).upper() for row in rows],
        {"along": groups} if along else {"labels": [r.label for r in rows]},
    )
    study = contrast(texts, groups=groups, vector_size=16, **design)
    page = visit(render(study))
    lefts = page.eval_on_selector_all("#neighbours .class-row", "rows => rows.map(row => row.offsetLeft)")
    assert len(lefts) == len(study.classes) and len(set(lefts)) == 1 and page.is_visible("#trajectory") == along
    assert page.evaluate("(own => own.scrollWidth <= own.clientWidth)(document.querySelector('.scroll'))")
    page.fill("#search", word := study.ranked()[-1].word)
    assert page.locator("#neighbours mark").all_text_contents() == [word.upper()] * 2 and not page.is_visible("#senses")


def test_a_figure_saves_as_svg(tmp_path):
    rows, groups = written([("a", 0), ("b", 1)] * 8)
    contrast(rows, groups=groups, vector_size=8).plot("bank").write_image(tmp_path / "bank.svg")
    assert "share of its uses" in (tmp_path / "bank.svg").read_text("utf-8")
