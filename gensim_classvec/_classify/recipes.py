"""Each recipe's members, and the checks on a classifier's settings."""

from numbers import Integral
from typing import NamedTuple

import numpy as np

from .._support.checks import at_least, one_of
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


def member_names(settings: Settings, has_topics: bool, has_few_labels: bool) -> list[str]:
    """The recipe's members, less those that were turned off or have nothing to read."""
    absent = {"encoder": settings.encoder is None, "linear": not settings.linear, "topics": not has_topics}
    absent["network"] = has_few_labels and settings.linear  # it would add little, and need TensorFlow
    return [name for name in RECIPES[settings.recipe].members if not absent.get(name)]


def check_settings(settings: Settings, defaults: Settings) -> None:
    one_of(tuple(RECIPES), recipe=settings.recipe)
    sizes = {name: getattr(settings, name) for name in ("epochs", "patience", "batch_size", "max_length", "filters")}
    at_least(1, Integral, **sizes, widths=min(settings.widths, default=0))
    if not 0 <= settings.validation_fraction < 1:
        raise ValueError(f"validation_fraction must be from 0 to below 1, not {settings.validation_fraction}")
    if settings.n_classes is not None:
        at_least(2, Integral, n_classes=settings.n_classes)
        if settings.polarity is not None:
            raise ValueError("n_classes finds the classes, and polarity names them: give only one of the two")
    refuse_changed(settings, defaults, RECIPES[settings.recipe].unused)


def refuse_changed(settings: Settings, defaults: Settings, names: tuple[str, ...]) -> None:
    for name in names:
        given, default = getattr(settings, name), getattr(defaults, name)
        changed = given is not None if default is None else not np.array_equal(given, default)
        if changed:
            raise ValueError(
                f"recipe={settings.recipe!r} cannot use {name}={given!r:.40}: leave it out, or use the blend"
            )
