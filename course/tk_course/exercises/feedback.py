"""Checks that teach. Each lesson builds its own from these, in `tk_course.checks`."""

from __future__ import annotations

import ast
import inspect
import io
import math
import os
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout
from copy import deepcopy
from functools import wraps
from itertools import chain, repeat
from numbers import Real
from textwrap import dedent, fill, indent
from typing import Any

import numpy as np
from IPython.display import display

from tk_lib import Tree

from .counterexample import PairFunction, smallest_difference, trial_trees

PASSED = "✓ Correct."
WRONG = "✗ Not yet."
UNFINISHED = "○ Not finished."
BLANK = "○ Not answered yet. Fill in the cell above and run it, then run this check again."


class WrongAnswer(AssertionError):
    """What to tell the student, and the trees to show beside it."""

    def __init__(self, message: str, trees: Sequence[Tree] = ()) -> None:
        super().__init__(message)
        self.trees = trees


def exercise(check: Callable[..., str | None]) -> Callable[..., None]:
    """Make `check` report in words. What it returns is a remark for those who got it right.

    A failure goes to stderr and raises nothing, so Run All carries on; under nbgrader it raises too.
    """

    @wraps(check)
    def report(*answers: Any, **named: Any) -> None:
        try:
            given = inspect.signature(check).bind(*answers, **named).arguments
            if any(map(_is_blank, given.values())):
                raise NotImplementedError
            # Thousands of calls must not flood the page, and nbgrader takes any warning for a failure.
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                remark = check(*answers, **named)
        except NotImplementedError as error:
            message = _what_is_left(given, error)
        except WrongAnswer as wrong:
            message = f"{WRONG} {wrong}"
            if wrong.trees:
                from tk_lib.drawing import draw

                display(draw(wrong.trees))
        except Exception as error:
            message = f"{WRONG} Trying your answer raised {_describe(error)}"
        else:
            print(f"{PASSED} {remark or ''}".rstrip())
            return
        if os.environ.get("NBGRADER_EXECUTION"):
            raise AssertionError(message)
        # JupyterLab would break a long line in the middle of a word.
        print("\n".join(fill(line, 100) for line in message.splitlines()), file=sys.stderr)

    return report


def expect(condition: object, message: str, trees: Sequence[Tree] = ()) -> None:
    """Unless `condition` holds, tell the student `message` and draw `trees`."""
    if not condition:
        raise WrongAnswer(message, trees)


def expect_value(
    answer: Any,
    right: Any,
    otherwise: str,
    mistakes: Mapping[Any, str] | None = None,
    tolerance: float = 1e-9,
) -> None:
    """Compare a number, a word or a collection with `right`, which is never shown.

    `mistakes` maps known wrong answers to their feedback; any other wrong answer gets `otherwise`.
    """
    if isinstance(right, Real):
        expect(isinstance(answer, Real), f"The answer should be one number, and yours is {answer!r}.")
    if not _same(answer, right, tolerance):
        known = (why for wrong, why in (mistakes or {}).items() if _same(answer, wrong, tolerance))
        raise WrongAnswer(next(known, otherwise))


def expect_function(
    answer: Callable[..., Any],
    right: Callable[..., Any],
    cases: Iterable[tuple[Any, ...]],
    otherwise: str = "",
    mistakes: Mapping[Callable[..., Any], str] | None = None,
) -> None:
    """Show the first of `cases` (tuples of arguments, simplest first) on which two functions differ.

    `mistakes` maps known wrong functions to their feedback, given if one agrees with `answer` throughout.
    Every call gets its own copy of the arguments, so a function may change them.
    """
    cases = list(cases)
    for case in cases:
        got, wanted = _attempt(answer, deepcopy(case)), right(*deepcopy(case))
        if not _same(got, wanted):
            known = (
                why
                for wrong, why in (mistakes or {}).items()
                if all(_same(_attempt(answer, deepcopy(c)), _attempt(wrong, deepcopy(c))) for c in cases)
            )
            message = f"On\n{_inputs(answer, case)}\n{_contrast(got, wanted)} {next(known, otherwise)}"
            raise WrongAnswer(message.rstrip(), [item for item in case if isinstance(item, Tree)])


def expect_kernel(
    answer: Callable[..., Any],
    right: PairFunction,
    otherwise: str = "",
    mistakes: Mapping[PairFunction, str] | None = None,
    trees: Sequence[Tree] | None = None,
    labels: Sequence[str] = "AB",
    **settings: Any,
) -> None:
    """Show the smallest pair of trees on which `answer(a, b, *settings)` differs from `right(a, b)`.

    The settings follow the two trees in the order given, whatever the student has called them.
    Every small tree over `labels` is tried, and some larger ones, unless you give the `trees`.
    `mistakes` maps known wrong kernels to their feedback, given if one makes the same error.
    """
    parameters = inspect.signature(answer).parameters
    by_name = {name: value for name, value in settings.items() if name in parameters}
    by_place = [value for name, value in settings.items() if name not in parameters]

    def theirs(a: Tree, b: Tree) -> Any:
        return _attempt(answer, (a, b, *by_place), by_name)

    pair = smallest_difference(theirs, right, _same, trees or trial_trees(labels), shrink=not trees)
    if pair is None:
        return
    probes = [pair, (pair[0], pair[0]), (pair[1], pair[1])]
    probes += [(tree, tree) for tree in (trees or trial_trees(labels))[-5:]]
    known = (
        why
        for wrong, why in (mistakes or {}).items()
        if all(_same(theirs(*probe), wrong(*probe)) for probe in probes)
    )
    given = "".join(f", with {name}={value}" for name, value in settings.items())
    raise WrongAnswer(
        f"The smallest pair of trees on which it goes wrong{given}:\n    {pair[0]}\n    {pair[1]}\n"
        f"{_contrast(theirs(*pair), right(*pair))} {next(known, otherwise)}".rstrip(),
        pair,
    )


def _is_blank(answer: object) -> bool:
    """Whether an answer is as the student version left it: `...`, or a function that only raises."""
    if not inspect.isfunction(function := inspect.unwrap(answer) if callable(answer) else answer):
        return answer is ...
    try:
        definition = ast.parse(dedent(inspect.getsource(function))).body[0]
    except (OSError, SyntaxError):
        return False
    if not isinstance(definition, ast.FunctionDef):
        return False
    body = definition.body[ast.get_docstring(definition) is not None :]
    return list(map(ast.unparse, body)) == ["raise NotImplementedError"]


def _what_is_left(given: Mapping[str, Any], error: NotImplementedError) -> str:
    """Which part of an answer is still to do."""
    blank = [f"`{getattr(value, '__name__', name)}`" for name, value in given.items() if _is_blank(value)]
    if len(blank) == len(given):
        return BLANK
    if blank:
        return f"{UNFINISHED} Fill in {' and '.join(blank)} in the cell above, and run it again."
    name = traceback.extract_tb(error.__traceback__)[-1].name
    return (
        f"{UNFINISHED} `{name}` still reaches `raise NotImplementedError`. Replace that line, or delete it."
    )


def _attempt(answer: Callable[..., Any], case: tuple[Any, ...], settings: Mapping[str, Any] = {}) -> Any:
    """The student's result, or the error in its place: a crash is just another wrong value."""
    try:
        return answer(*case, **settings)
    except (NotImplementedError, WrongAnswer):
        raise
    except Exception as error:
        return error


def _same(got: Any, wanted: Any, tolerance: float = 1e-9) -> bool:
    if isinstance(wanted, Real):
        return isinstance(got, Real) and math.isclose(got, wanted, rel_tol=tolerance, abs_tol=1e-12)
    if isinstance(wanted, Mapping):
        same_keys = isinstance(got, Mapping) and got.keys() == wanted.keys()
        return same_keys and all(_same(got[key], wanted[key], tolerance) for key in wanted)
    if isinstance(wanted, list | tuple | np.ndarray):
        same_length = isinstance(got, list | tuple | np.ndarray) and len(got) == len(wanted)
        return same_length and all(_same(x, y, tolerance) for x, y in zip(got, wanted, strict=True))
    return not isinstance(got, np.ndarray) and bool(got == wanted)


def _shown(value: Any) -> str:
    """A value as the lessons write it: trees in brackets, and a matrix on lines of its own."""
    if isinstance(value, np.ndarray) and value.ndim > 1:
        return "\n" + indent(np.array2string(value, precision=4), " " * 8)
    if isinstance(value, list | tuple) and any(isinstance(item, Tree) for item in value):
        return f"[{', '.join(map(_shown, value))}]"
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def _inputs(function: Callable[..., Any], case: tuple[Any, ...]) -> str:
    """A line for each argument, under the name that the student's function gives it."""
    names = inspect.getfullargspec(function).args if inspect.isfunction(function) else []
    starts = chain((f"{name} = " for name in names), repeat(""))
    return "\n".join(f"    {start}{_shown(value)}" for start, value in zip(starts, case, strict=False))


def _contrast(got: Any, wanted: Any) -> str:
    if isinstance(got, Exception):
        return f"Your code raises {_describe(got)}\nThe right result is {_shown(wanted)}."
    reminder = " Is a `return` missing?" if got is None else " Is a `...` left to fill in?" * (got is ...)
    return f"Your code gives {_shown(got)}; the right result is {_shown(wanted)}.{reminder}"


def _describe(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    # Cells are compiled under made-up file names, which tells the student's lines from a library's.
    lines = [frame.line for frame in frames if frame.line and "ipykernel_" in frame.filename]
    return f"{type(error).__name__}: {error}" + (f"\n    in the line: {lines[-1]}" if lines else "")
