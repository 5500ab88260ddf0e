"""The course around the notebooks.

- `cli` is the `tk` command.
- `exercises` is the machinery of exercises: their cells, the student version, and feedback.
- `checks` holds each lesson's checks, and `tables` holds its tables and plots.
- `store` runs a notebook and stores it clean.
"""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

# Students keep their notebooks, and those of release 0.2.0 import these modules from the top.
MOVED = {
    "tk_course.feedback": "tk_course.exercises.feedback",
    "tk_course.fragment_views": "tk_course.tables.fragment_views",
    "tk_course.node_marking": "tk_course.tables.node_marking",
    "tk_course.own_data": "tk_course.tables.own_data",
    "tk_course.real_corpora": "tk_course.tables.real_corpora",
    "tk_course.recurrences": "tk_course.tables.recurrences",
    "tk_course.style": "tk_course.tables.style",
    "tk_course.text_table": "tk_course.tables.text_table",
    "tk_course.tree_tables": "tk_course.tables.tree_tables",
}


class _Moved(MetaPathFinder, Loader):
    """Answers the import of a name in `MOVED` with the module at its present place."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])


sys.meta_path.insert(0, _Moved())
