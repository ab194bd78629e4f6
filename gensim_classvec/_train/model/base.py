"""The base of every model: gensim's interface on our engine."""

from .keeping import Keeping
from .queries import Queries
from .training import Training


class Model(Training, Queries, Keeping):
    """Our subclasses override gensim's public methods, and the hooks of `State`, `Building` and `Goals`."""
