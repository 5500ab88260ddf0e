"""Shift+Tab is the manual in a notebook, so each public name documents its parameters and has an example."""

import inspect
import re
from importlib import import_module

import pytest

import tk_lib
import tk_widgets
from tk_lib import Kernel

MODULES = ["text", "marking", "explaining", "readers"]
SINGLES = {
    "drawing": ["draw"],
    "plots": ["gram_heatmap", "kernel_map", "nearest", "draw_neighbours"],
    "fragments": ["occurrences", "counts", "weight", "shared", "similar", "kernel_value"],
    "distributed": ["dask_gram", "store_gram"],
    "simple": ["gram"],
}
PROTOCOL = {"families", "table", "combine", "set_params", *vars(Kernel)}  # documented where it is defined


def is_ours(thing):
    is_code = inspect.isclass(thing) or inspect.isroutine(thing) and callable(thing)
    return is_code and getattr(thing, "__module__", "").startswith("tk_")


def public_names():
    packages = [tk_lib, tk_widgets, *(import_module(f"tk_lib.{name}") for name in MODULES)]
    found = [getattr(package, name) for package in packages for name in dir(package) if name[0] != "_"]
    found += [getattr(getattr(tk_lib, module), name) for module, names in SINGLES.items() for name in names]
    for thing in dict.fromkeys(x for x in found if is_ours(x)):
        yield thing
        for name in vars(thing) if inspect.isclass(thing) else ():
            method = getattr(thing, name, None)
            is_inherited = name in PROTOCOL and thing is not Kernel and not getattr(method, "__doc__", None)
            if name[0] != "_" and is_ours(method) and not is_inherited:
                yield method


@pytest.mark.parametrize("thing", list(public_names()), ids=lambda thing: thing.__qualname__)
def test_a_public_name_has_its_parameters_and_an_example(thing):
    text = inspect.getdoc(thing) or ""
    named = {
        name.strip(" *")
        for line in re.findall(r"^([\w, *]+?)(?: :.*)?$", text, re.M)
        for name in line.split(",")
    }
    assert set(inspect.signature(thing).parameters) - {"self"} - named == set()
    assert ">>> " in text
