"""Prints pip's constraints for `make minimum`: each of the product's dependencies at its lowest allowed version."""

from pathlib import Path

import tomli
from packaging.requirements import Requirement

project = tomli.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
extras = [lines for name, lines in project["optional-dependencies"].items() if name not in ("test", "benchmarks")]
for requirement in (Requirement(line) for lines in (project["dependencies"], *extras) for line in lines):
    for bound in requirement.specifier:
        if bound.operator == ">=":
            print(f"{requirement.name}=={bound.version}")
