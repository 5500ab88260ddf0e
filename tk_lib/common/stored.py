"""A pickle names the module of each class that it holds. This table finds the classes that have moved."""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

# {a module that is gone: {a class that a release stored from it: the module that has it now}}
MOVED = {
    "classifier": {"TreeClassifier": "learners.classifier", "Trial": "learners.search"},
    "perceptron": {"VotedPerceptron": "learners.perceptron", "History": "learners.perceptron"},
    "marking.choice": {"Voter": "marking.votes", "MarkAll": "marking.votes"},
    "nystroem": {"Nystroem": "learners.nystroem"},
    "kernels.combined": {
        "SumKernel": "kernels.base",
        "PolynomialKernel": "kernels.wrappers",
        "ForestKernel": "kernels.wrappers",
    },
}


def register_old_modules() -> None:
    """Put a stand-in for each old module where `pickle` looks for it."""
    for old, homes in MOVED.items():
        module = sys.modules[f"tk_lib.{old}"] = ModuleType(f"tk_lib.{old}")
        vars(module)["__getattr__"] = partial(_find, homes)


def _find(homes: dict[str, str], name: str) -> Any:
    if name not in homes:
        raise AttributeError(name)
    return getattr(import_module(f"tk_lib.{homes[name]}"), name)
