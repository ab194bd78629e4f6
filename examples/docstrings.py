"""Real labelled text that is already on disk: the sentences of installed libraries' docstrings."""

import ast
import re
import zlib
from importlib.util import find_spec
from pathlib import Path

from gensim_classvec import TaggedSentence


def sentences(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            prose = (ast.get_docstring(node) or "").split(">>>")[0].split("```")[0]
            for sentence in re.split(r"\.\s|\n\n", prose):
                if 5 <= len(words := re.findall(r"[a-z]{2,}", sentence.lower())) <= 40:
                    yield tuple(words)


def labelled(*libraries):
    """Training and test sentences, labelled by library. They are split by file, and none is repeated."""
    train, test, seen = [], [], set()
    for library in libraries:
        root = Path(find_spec(library).origin).parent
        for path in sorted(root.rglob("*.py")):
            name = path.relative_to(root).as_posix()
            if "test" not in name:
                new = [words for words in dict.fromkeys(sentences(path)) if words not in seen]
                seen.update(new)
                part = test if zlib.crc32(name.encode()) % 5 == 0 else train
                part += [TaggedSentence(list(words), label=library) for words in new]
    return train, test
