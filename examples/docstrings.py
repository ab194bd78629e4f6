"""Real labelled text that is already on disk: the sentences of installed libraries' docstrings."""

import re
import zlib
from importlib.util import find_spec
from pathlib import Path

from gensim_classvec import TaggedSentence

DOCSTRING = re.compile(r':\n\s+r?"""(.*?)"""', re.DOTALL)
RUN = 5  # words. Docstrings are much copied, so a sentence that shares so many in a row with another is left out


def sentences(path):
    for docstring in DOCSTRING.findall(path.read_text("utf-8")):
        prose = docstring.split(">>>")[0].split("```")[0]
        for sentence in re.split(r"\.\s|\n\n", prose):
            words = re.findall(r"[a-z]{2,}", sentence.lower())
            if 5 <= len(words) <= 40:
                yield words


def labelled(*libraries):
    """Training and test sentences, split by file. A sentence's label is its library, and its tag is its file."""
    train, test, seen = [], [], set()
    for library in libraries:
        root = Path(find_spec(library).origin).parent
        for path in sorted(root.rglob("*.py")):
            name = path.relative_to(root).as_posix()
            if "test" in name:
                continue
            part = test if zlib.crc32(name.encode()) % 5 == 0 else train
            for words in sentences(path):
                runs = {tuple(words[at : at + RUN]) for at in range(len(words) - RUN + 1)}
                if seen.isdisjoint(runs):
                    seen |= runs
                    part.append(TaggedSentence(words, label=library, tags=[f"{library}/{name}"]))
    return train, test
