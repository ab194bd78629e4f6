"""Compiles the kernel as a model would launch it, for a generation of GPU that this machine need not have.

python compile_kernel.py 75 skip-gram    # prints the bytes of shared memory that it takes
"""

import sys

import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.runtime.jit import mangle_type

from gensim_classvec import ClassWord2Vec, FastText, TaggedSentence, Word2Vec
from gensim_classvec._train.gpu import backend, kernel, launch, tiling

MODELS = {
    "skip-gram": (Word2Vec, {"sg": 1}),
    "wide skip-gram": (Word2Vec, {"sg": 1, "window": 30, "vector_size": 1024, "compute_loss": True}),
    "classes": (ClassWord2Vec, {}),
    "wide fasttext": (FastText, {"window": 30, "vector_size": 300, "bucket": 10, "compute_loss": True}),
}


class Recorder:
    def __getitem__(self, grid):
        return lambda **arguments: vars(self).update(arguments=arguments)


def shared_memory(generation, model):
    kind, options = MODELS[model]
    backend.find_device, launch.train_tiles = lambda name: torch.device("cpu"), Recorder()
    backend.card_of = lambda device: tiling.Card(40, divmod(generation, 10))
    kind([TaggedSentence(map(str, range(500)), "a")], min_count=1, sample=0, epochs=1, device="cuda", **options)
    given = launch.train_tiles.arguments
    names = kernel.train_tiles.arg_names
    fixed = {name: given[name] for name in names if name.isupper()}
    types = {name: "constexpr" if name in fixed else mangle_type(given[name]) for name in names}
    aligned = {(at,): [["tt.divisibility", 16]] for at, name in enumerate(names) if types[name].startswith("*")}
    source = triton.compiler.ASTSource(kernel.train_tiles, types, fixed, aligned)
    options = {name: given[name] for name in ("num_warps", "num_stages")}
    return triton.compile(source, GPUTarget("cuda", generation, 32), options).metadata.shared


if __name__ == "__main__":
    print(shared_memory(int(sys.argv[1]), sys.argv[2]))
