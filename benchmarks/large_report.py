"""The report of a model with 100,000 words and 20 classes, in Chromium."""

import shutil
import tempfile
from pathlib import Path

import data
import harness
from playwright.sync_api import sync_playwright

from gensim_classvec import ClassWord2Vec, TaggedSentence
from gensim_classvec.report import write_report


def main():
    args = harness.arguments(__doc__)
    texts, labels, test_texts, test_labels = data.newsgroups(args.data)
    rows = list(map(TaggedSentence, map(data.words, texts + test_texts), labels + test_labels))
    model = ClassWord2Vec(rows, min_count=1, epochs=1)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "report.html")
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        with harness.measured() as writing:
            write_report(model, path)
        with harness.measured() as opening:
            page.goto(path.as_uri())
            page.wait_for_selector("#neighbours li")
        first = page.inner_text("#neighbours")
        with harness.measured() as searching:
            page.fill("#search", "water")
            page.wait_for_function("first => document.querySelector('#neighbours').innerText != first", arg=first)
        seconds = (f"{run['seconds']:.1f}" for run in (writing, opening, searching))
        harness.table(
            ["Words", "Classes", "MB", "Seconds to write", "To open", "To search"],
            [[f"{len(model.wv):,}", len(model.classes), path.stat().st_size // 10**6, *seconds]],
        )


if __name__ == "__main__":
    main()
