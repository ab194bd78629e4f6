"""A corpus on the device, in parts that fit there."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import torch

from ..engine.corpus import Encoded
from .weights import as_tensor

BLOCKS = 16  # places in the corpus that a part comes from, so that each part has all its topics and classes


@dataclass(frozen=True)
class Tokens:
    """Each tensor has an entry for each token, but for the tags: sentence s has `tags[tag_offsets[s]:...]`."""

    words: torch.Tensor
    sentences: torch.Tensor
    values: list[torch.Tensor]
    tags: torch.Tensor
    tag_offsets: torch.Tensor
    most_tags: int  # of a sentence

    @classmethod
    def of(cls, blocks: list[Encoded], device: torch.device) -> "Tokens":
        def joined(arrays: list[np.ndarray]) -> torch.Tensor:
            return torch.cat([as_tensor(array).to(device) for array in arrays])

        words = joined([block.words for block in blocks])
        lengths = joined([np.diff(block.offsets) for block in blocks])
        numbers = torch.arange(len(lengths), dtype=torch.int32, device=device)
        sentences = numbers.repeat_interleave(lengths, output_size=len(words))
        values = [joined(list(column)) for column in zip(*(block.values for block in blocks), strict=True)]
        tags = joined([*(block.tags for block in blocks), np.array([-1], np.int32)])  # so that index -1 gives -1
        n_tags = [np.diff(block.tag_offsets) for block in blocks]
        tag_offsets = joined([np.zeros(1, np.int64), *n_tags]).cumsum(0)
        return cls(words, sentences, values, tags, tag_offsets, max(int(each.max(initial=0)) for each in n_tags))

    def __len__(self) -> int:
        return len(self.words)

    def where(self, chosen: torch.Tensor) -> "Tokens":
        return self.at(chosen.nonzero()[:, 0])

    def at(self, places: torch.Tensor) -> "Tokens":
        values = [column[places] for column in self.values]
        return replace(self, words=self.words[places], sentences=self.sentences[places], values=values)

    def repeats(self) -> float:
        """The share of tokens that are the same word as one of the two before them."""
        words = self.words
        same = (words[2:] == words[1:-1]) | (words[2:] == words[:-2])
        return int(same.count_nonzero()) / max(len(words), 1)

    def tag(self, slot: int) -> torch.Tensor:
        """For each sentence, its tag in that place, or -1."""
        at = self.tag_offsets[:-1] + slot
        return self.tags[torch.where(at < self.tag_offsets[1:], at, -1)]


def _pieces(block: Encoded, most: int) -> Iterator[Encoded]:
    """Itself; or, if a long sentence gave it more than so many tokens, its sentences cut up."""
    if len(block.words) <= most:
        yield block
        return
    for sentence in range(block.sentences):
        whole = block.between(sentence, sentence + 1)
        for at in range(0, len(whole.words), most):
            words, *values = (column[at : at + most] for column in (whole.words, *whole.values))
            yield whole._replace(words=words, offsets=np.array([0, len(words)]), values=values)


def parts_of(text: Encoded, most_tokens: int, least_parts: int) -> list[list[Encoded]]:
    """Blocks of whole sentences, dealt in turn to parts of at most about so many tokens."""
    count = max(-(-len(text.words) // most_tokens), least_parts)
    if count == 1:
        return [[text]] if len(text.words) else []
    edges = np.unique(np.searchsorted(text.offsets, np.linspace(0, len(text.words), count * BLOCKS + 1)))
    blocks = [text.between(first, stop) for first, stop in pairwise(edges.tolist())]
    blocks = [piece for block in blocks for piece in _pieces(block, max(2 * most_tokens // BLOCKS, 1))]
    return [blocks[first::count] for first in range(min(count, len(blocks)))]
