"""Sentences and their labels, given apart or as pairs, as a corpus of `TaggedSentence`s."""

from collections.abc import Iterable, Iterator, Sized

from .._support.values import Label, Sentence, as_list, is_several
from ..sentences import TaggedSentence, words_of


class Labelled:
    """It can be read as often as its sentences can."""

    def __init__(self, sentences: Iterable[Sentence], labels: list[Label | list[Label]]) -> None:
        self.sentences, self.labels = sentences, labels

    def __iter__(self) -> Iterator[TaggedSentence]:
        count = 0
        for count, row in enumerate(self.sentences, 1):
            if count <= len(self.labels):
                own = self.labels[count - 1]
                labels = own if isinstance(own, list | set) else [own]
                yield TaggedSentence(
                    words_of(row, count - 1), labels=labels, attributes=getattr(row, "attributes", None)
                )
        if count != len(self.labels):
            raise ValueError(
                f"there are {count} sentences and {len(self.labels)} labels: give each sentence one, or None"
            )


def _is_pair(row: object) -> bool:
    return type(row) is tuple and len(row) == 2 and isinstance(row[0], list)


def with_labels(sentences: Iterable[Sentence] | None, labels: Iterable[object] | None) -> Iterable[Sentence] | None:
    """Sentences that are in memory, or that can be read only once, become a list, which trains fastest."""
    if labels is None and isinstance(sentences, list) and sentences and all(map(_is_pair, sentences)):
        sentences, labels = zip(*sentences, strict=True)
    if labels is None:
        return sentences
    if sentences is None or not is_several(labels):
        raise TypeError("labels needs sentences, and one label for each, as in ClassWord2Vec(tokens, labels=labels)")
    corpus = Labelled(sentences, as_list(labels))
    return list(corpus) if isinstance(sentences, Sized | Iterator) else corpus
