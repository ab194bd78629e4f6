"""Reading files and tokenising, beside the last release. Times are CPU seconds, as the median of the turns."""

import statistics
import tempfile
import time
import warnings
from pathlib import Path

import harness
import pandas as pd


def write(folder, data):
    speeches = pd.read_csv(data / "state-of-the-union.csv.gz").rename(columns={"party": "label"})
    speeches = speeches.assign(count=range(len(speeches)))[["text", "label", "year", "count"]]
    speeches.to_csv(folder / "a.csv", index=False)
    speeches.to_json(folder / "a.jsonl", orient="records", lines=True)
    speeches.to_parquet(folder / "a.parquet")
    speeches[:8000].to_excel(folder / "a.xlsx", index=False)
    for at, (text, label) in enumerate(zip(speeches.text[::5], speeches.label[::5], strict=True)):
        (folder / "texts" / label).mkdir(parents=True, exist_ok=True)
        (folder / "texts" / label / f"{at}.txt").write_text(text, "utf-8")


def seconds(folder):
    from gensim_classvec.annotate import tokenize
    from gensim_classvec.contrast import binned
    from gensim_classvec.readers import read_labelled

    warnings.simplefilter("ignore")
    texts, times = read_labelled(folder / "a.csv")[0], pd.date_range("1990", periods=50_000, freq="317min")
    iso, german = times.astype(str).tolist(), times[::10].strftime("%d.%m.%Y %H:%M").tolist()
    amounts = [f"{at * 1.37:,.2f}" for at in range(50_000)]
    names = "a.csv", "a.jsonl", "a.parquet", "a.xlsx", "texts"
    jobs = {name: lambda name=name: read_labelled(folder / name) for name in names}
    jobs["ISO dates"], jobs["Day-first dates"] = (lambda: binned(iso, 5)), (lambda: binned(german, 5))
    jobs["Numbers"], jobs["tokenize"] = (lambda: binned(amounts, 5000)), (lambda: list(map(tokenize, texts)))
    tokenize(":-)")  # which imports NLTK
    found = {}
    for name, job in jobs.items():
        began = time.process_time()
        job()
        found[name] = time.process_time() - began
    return found


def main():
    args = harness.arguments(__doc__, turns=3, release="build/release")
    with tempfile.TemporaryDirectory() as name:
        write(folder := Path(name), args.data)
        turns = [
            (harness.apart(seconds, folder), harness.in_release(args.release, seconds, folder))
            for _ in range(args.turns)
        ]
    rows = []
    for job in turns[0][0]:
        ours, theirs = (statistics.median(turn[side][job] for turn in turns) for side in (0, 1))
        rows.append([job, f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.2f}"])
    harness.table(["Job", "Seconds", "The release", "Time over the release's"], rows)


if __name__ == "__main__":
    main()
