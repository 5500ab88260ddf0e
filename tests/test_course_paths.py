"""Students keep their notebooks, so what the released ones import must stay importable."""

import subprocess
import sys

RELEASED = """
from tk_course import node_marking, real_corpora
from tk_course.checks import elastic_matching, extended_trees, label_mutations, ordered_trees, parse_trees
from tk_course.checks import node_marking as marking_checks, own_data, real_corpora as corpora_checks
from tk_course.cli import main
from tk_course.feedback import exercise, expect, expect_function, expect_kernel, expect_value
from tk_course.fragment_views import decay_plot, draw_fragments, draw_places, draw_planted, gram_plot
from tk_course.fragment_views import pair_table, s_table_steps
from tk_course.own_data import heatmaps, rank_plot, save_guides
from tk_course.recurrences import s_table, subtrees
from tk_course.store import main
from tk_course.style import COLOURS, GREY, plot
from tk_course.tables import Table
from tk_course.text_table import BAYES, BOTH, COMBINED, NEIGHBOUR, PLAIN, RANDOM, TFIDF, TextStudy
from tk_course.tree_tables import PAPER_TABLE_1, PAPER_TABLE_2, accuracies, accuracy_plot, accuracy_table
from tk_course.tree_tables import by_degree, draws, wins

import tk_course.tables.real_corpora
assert real_corpora is tk_course.tables.real_corpora
"""


def test_the_imports_of_the_released_notebooks_and_docs_work_in_a_new_process():
    run = subprocess.run([sys.executable, "-W", "error::ImportWarning", "-c", RELEASED], capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
