"""Each recipe's members, and the options that it has no use for."""

from typing import NamedTuple

from .members.encoder import Encoder
from .members.linear import Linear
from .members.member import Member
from .members.network import Network
from .members.paper import Paper
from .members.topics import Topics
from .settings import Settings

# By the names under which they are saved.
MEMBERS: dict[str, type[Member]] = {
    "encoder": Encoder,
    "linear": Linear,
    "network": Network,
    "paper": Paper,
    "taught linear": Linear,  # in files of version 4
    "topics": Topics,
}
EMBEDDING_OPTIONS = "method", "vector_size", "pretrained", "embedding_options"
NETWORK_OPTIONS = "widths", "filters", "epochs", "patience", "batch_size", "max_length"


class ClassifierRecipe(NamedTuple):
    members: tuple[str, ...]
    unused: tuple[str, ...]
    unused_with_many_labels: tuple[str, ...] = ()


RECIPES = {
    "blend": ClassifierRecipe(("encoder", "linear", "network", "topics"), ()),
    "paper": ClassifierRecipe(("encoder", "paper"), ("class_tables", "polarity", "n_classes", "warm_start")),
    "fast": ClassifierRecipe(("encoder", "linear", "topics"), (*NETWORK_OPTIONS, "linear"), EMBEDDING_OPTIONS),
}


def member_names(params: Settings, has_topics: bool, has_few_labels: bool) -> list[str]:
    """The recipe's members, less those that were turned off or have nothing to read."""
    absent = {"encoder": params.encoder is None, "linear": not params.linear, "topics": not has_topics}
    absent["network"] = has_few_labels and params.linear  # it would add little, and need TensorFlow
    return [name for name in RECIPES[params.recipe].members if not absent.get(name)]
