"""Packages that train gensim's models, unchanged, with and without `patch_gensim`. It needs no data folder.

Their metadata pins old versions of NumPy, so install them with:
pip install networkx numba; pip install --no-deps node2vec fastnode2vec karateclub
"""

import importlib.util
import sys
import types

import harness
import networkx
import numpy as np
from parity import purity

import gensim_classvec

NODES, GROUPS = 3000, 10


def _graph():
    return networkx.planted_partition_graph(GROUPS, NODES // GROUPS, 0.025, 0.002, seed=0)


def node2vec():
    from node2vec import Node2Vec

    walks = Node2Vec(_graph(), dimensions=128, walk_length=40, num_walks=10, quiet=True, seed=0)
    with harness.measured() as run:
        wv = walks.fit(workers=2, min_count=1).wv
    return run["seconds"], purity(wv[list(map(str, range(NODES)))], np.arange(NODES) * GROUPS // NODES)


def fastnode2vec():
    from fastnode2vec import Graph, Node2Vec

    graph = Graph([(str(a), str(b)) for a, b in _graph().edges], directed=False, weighted=False, verbose=False)
    model = Node2Vec(graph, dim=128, walk_length=40, window=5, workers=2)
    with harness.measured() as run:
        model.train(epochs=30, verbose=False)
    return run["seconds"], purity(model.wv[list(map(str, range(NODES)))], np.arange(NODES) * GROUPS // NODES)


def graph2vec():
    """Karate Club's, on Doc2Vec. Its package's own __init__ imports dozens of other models, and is passed over."""
    for name in ("karateclub", "karateclub.graph_embedding"):
        places = importlib.util.find_spec(name).submodule_search_locations
        sys.modules[name] = types.ModuleType(name)
        sys.modules[name].__path__ = places
    from karateclub.graph_embedding.graph2vec import Graph2Vec

    kinds = np.arange(2000) % 4
    graphs = [networkx.watts_strogatz_graph(100, 4, 0.05 * 2**kind, seed=at) for at, kind in enumerate(kinds)]
    model = Graph2Vec(workers=2, epochs=50)
    with harness.measured() as run:
        model.fit(graphs)
    return run["seconds"], purity(model.get_embedding(), kinds)


def trial(package, patched):
    if patched:
        gensim_classvec.patch_gensim()
    return package()


def main():
    rows = []
    for package in (node2vec, graph2vec, fastnode2vec):
        theirs, ours = (harness.apart(trial, package, patched) for patched in (False, True))
        rows.append(
            [
                package.__name__,
                f"{theirs[0] / ours[0]:.1f}",
                *(f"{a:.2f} / {b:.2f}" for a, b in zip(ours, theirs, strict=True)),
            ]
        )
    harness.table(["Package", "Times as fast", "Seconds, patched / not", "Neighbours of the same kind"], rows)


if __name__ == "__main__":
    main()
