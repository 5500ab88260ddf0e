"""Which variables a cell reads, binds and changes, found from its text without running it."""

from __future__ import annotations

import ast
import symtable
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from IPython.core.inputtransformer2 import TransformerManager

# Methods that change a collection, a model or a random generator.
CHANGES_IN_PLACE = {
    *(
        "add",
        "append",
        "clear",
        "extend",
        "insert",
        "pop",
        "remove",
        "reverse",
        "setdefault",
        "sort",
        "update",
    ),
    *("fit", "partial_fit", "set_params"),
    *("choice", "choices", "integers", "normal", "permutation", "randrange", "random", "sample", "shuffle"),
}
Definition = ast.FunctionDef | ast.ClassDef


@dataclass
class Variables:
    """What one cell does with the notebook's variables."""

    needs: set[str] = field(default_factory=set)  # read before the cell has bound them
    assigns: set[str] = field(default_factory=set)
    imports: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)  # bound as before, to an object that has changed

    @property
    def sets(self) -> set[str]:
        return self.assigns | self.imports | self.changes


def variables(sources: Sequence[str]) -> list[Variables]:
    """For each cell of a notebook. A cell that names a function also needs what that function reads."""
    functions: dict[str, set[str]] = {}
    cells = []
    for source in sources:
        cells.append(cell := Variables())
        when_called: set[str] = set()  # a function may read what its own cell binds further down
        for step in _steps(parse(source)):
            read, bound = global_names(step)
            if isinstance(step, Definition):
                functions[step.name] = read
            else:
                cell.changes |= set(changed_in_place(step))
            waiting = list(read)
            for name in waiting:
                waiting += functions.get(name, set()) - set(waiting)
            needs = when_called if isinstance(step, Definition) else cell.needs
            needs |= set(waiting) - cell.assigns - cell.imports
            (cell.imports if isinstance(step, ast.Import | ast.ImportFrom) else cell.assigns).update(bound)
        cell.needs |= when_called - cell.assigns - cell.imports
    return cells


def parse(source: str) -> ast.Module:
    """A cell as Python, with IPython's magics translated. A cell with a syntax error does nothing."""
    try:
        python = TransformerManager().transform_cell(source)
        symtable.symtable(python, "cell", "exec")  # finds errors that parsing alone does not
        return ast.parse(python)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def global_names(code: ast.AST) -> tuple[set[str], set[str]]:
    """The notebook's variables that `code` reads, and those that it binds."""
    # As a generator, a comprehension has a scope of its own in every version of Python.
    source = ast.unparse(_Generators().visit(ast.parse(ast.unparse(code))))
    module = symtable.symtable(source, "cell", "exec")
    read = {symbol.get_name() for symbol in module.get_symbols() if symbol.is_referenced()}
    bound = {s.get_name() for s in module.get_symbols() if s.is_assigned() or s.is_imported()}
    scopes = module.get_children()
    for scope in scopes:
        read |= {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()}
        scopes += scope.get_children()
    return (read | bound if isinstance(code, ast.AugAssign) else read), bound


def changed_in_place(code: ast.AST) -> Iterator[str]:
    """The variables that `code` changes without binding them, as in `rows[name] = 1` or `rows.sort()`."""
    for node in ast.walk(code):
        stored = isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store)
        if stored or isinstance(node, ast.Attribute) and node.attr in CHANGES_IN_PLACE:
            while isinstance(node, ast.Subscript | ast.Attribute):
                node = node.value
            if isinstance(node, ast.Name):
                yield node.id


def _steps(code: ast.AST) -> Iterator[ast.AST]:
    """Simple statements and expressions in the order in which they run, with loops and blocks opened."""
    if isinstance(code, ast.For):
        yield ast.Assign([code.target], code.iter, lineno=0)
        parts: list[ast.AST] = [*code.body, *code.orelse]
    elif isinstance(code, ast.withitem) and code.optional_vars:
        parts = [ast.Assign([code.optional_vars], code.context_expr, lineno=0)]
    elif isinstance(code, ast.ExceptHandler):
        parts = [*ast.parse(f"{code.name or '_'} = None").body, *code.body]
    elif isinstance(code, ast.Module | ast.If | ast.While | ast.With | ast.withitem | ast.Try):
        parts = list(ast.iter_child_nodes(code))
    else:
        yield code
        return
    for part in parts:
        yield from _steps(part)


class _Generators(ast.NodeTransformer):
    def visit_ListComp(self, node: ast.ListComp | ast.SetComp) -> ast.AST:
        return self.generic_visit(ast.GeneratorExp(node.elt, node.generators))

    visit_SetComp = visit_ListComp

    def visit_DictComp(self, node: ast.DictComp) -> ast.AST:
        return self.generic_visit(
            ast.GeneratorExp(ast.Tuple([node.key, node.value], ast.Load()), node.generators)
        )
