import bz2
import csv
import gzip
import json
import lzma
import pickle
import random
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tk_lib import SubsetTreeKernel, Tree, read_labeled, read_trees, write_trees
from tk_lib.readers import Pair, read_examples

INPUTS = Path(__file__).parent / "inputs"
EXPECTED = json.loads((INPUTS / "expected.json").read_text(encoding="utf-8"))
ERRORS = {"unbalanced.trees": "line 2", "empty.trees": "holds no trees", "external_entity.xml": "&part;"}
A, B = '(S (N owl) (, ,) (Q ") (: ;))', "(S (N café) (SYM \\) (SYM #))"
TREES = [Tree.parse(A), Tree.parse(B)]
CONLLU = "# text = Owls sleep\n1\tOwls\towl\tNOUN\t_\t_\t2\tnsubj\t_\t_\n"
CONLLU += "2\tsleep\tsleep\tVERB\t_\t_\t0\troot\t_\t_\n"


@pytest.mark.parametrize("name", EXPECTED)
def test_awkward_inputs(name):
    expected = EXPECTED[name]
    if "error" in expected:
        with pytest.raises(ValueError, match=f"{name}.*{ERRORS[name]}"):
            read_trees(INPUTS / name)
        return
    items = read_trees(INPUTS / name, ignore_vectors=True)
    if "nodes" in expected:
        assert [len(tree) for tree in items] == [expected["nodes"]]
    else:
        assert [str(i) if isinstance(i, Tree) else list(map(str, i)) for i in items] == expected["trees"]
    if "labels" in expected:
        assert read_labeled(INPUTS / name, ignore_vectors=True) == (items, expected["labels"])


@pytest.mark.parametrize(
    "text",
    [
        f"day\t{A}\nat night\t{B}",
        f"day {A}\rat night   {B}\r",
        f"day,{A}\n,\nat night, {B},\n",
        f"sep=;\nday;{A}\nat night;{B}\n",
        f"day\xa0{A}\nat night\t{B.replace(' ', chr(0xA0)).replace('é', 'e' + chr(0x301))}",
        f"day | {A}\nat night | {B}\n",
        f"{A}\tday\n{B}\tat night\n",
        f"{A},day\n{B},at night\n",
        f"{A} day\n{B} at night\n",
        f"label\ttree\nday\t{A}\t\n\t\nat night\t{B}\n",
        f"# my trees (two)\n  day\t{A}\n#{A}\n\ufeffat night\t{B}\n",
        f"day\t{A.replace(' (', chr(10) + '  (')}\nat night\t{B}\n",
        f"id\ttree\tClass\n1\t{A}\tday\n2\t{B}\tat night\n",
    ],
)
def test_labelled_lines_as_people_save_them(save, text):
    assert read_labeled(save(text)) == (TREES, ["day", "at night"])


@pytest.mark.parametrize(
    "options", [{}, {"index": False}, {"sep": "\t"}, {"sep": ";", "quoting": csv.QUOTE_ALL}]
)
def test_tables_from_pandas(tmp_path, options):
    table = pd.DataFrame({"text": ['a, "b" (c)', "d"], "label": ["x (1)", "y, z"], "tree": [A, B]})
    table.to_csv(tmp_path / "table.csv", **options)
    assert read_labeled(tmp_path / "table.csv") == (TREES, list(table["label"]))
    assert read_labeled(tmp_path / "table.csv", column="text")[1] == list(table["text"])


def test_an_unclear_label_column_must_be_named(save):
    path = save(f"1\tday\t{A}\n2\tnight\t{B}\n")
    with pytest.raises(ValueError, match="column=, one of: 0, 1"):
        read_labeled(path)
    assert read_labeled(path, column=1) == (read_trees(path), ["day", "night"])


def test_trees_that_share_a_line_are_a_forest_only_after_a_label(save):
    assert read_trees(save(f"{A} {B}\n")) == TREES
    assert read_labeled(save(f"x\t{A} {B}\ny\t{A}\n")) == ([TREES, TREES[:1]], ["x", "y"])


@pytest.mark.parametrize(
    "text, message",
    [
        (f"x\t{A}\n{B}\n", "line 2 has 1 cells"),
        (f"{A}\n", "line 1: the tree has no label"),
        (f"x\t{A}\ny\t\nx\t{B}\n", "line 2: no tree"),
        (f"x\t\ny\t{A}\n", "line 1: no tree"),
        (f"x\tnone\nx\t{A}\n", "line 1: no tree"),
        (f"x\t(S (N a)\ny\t{B})\n", "line 1, column 3: .*never closed"),
        ("x\t(S (N a)) b)\n", "line 1, column 13: .*more text"),
        (f'x,"{B}\n', "line 1: a quote is not closed"),
        ("10:110(37($) 69($))\n", "line 1: no tree"),
        ("DESC:manner How did it end ?\nHUM:ind Who ?\n", "line 1: no tree.*labels="),
        ("# only a comment\n\n", "holds no trees"),
        (f"1 |BT| {A} |ET|\n1 |BT| {A}\n", r"line 2: \|BT\| is never closed"),
        ("1 |BT| (S (N a) |ET|\n", "line 1, column 8: .*never closed"),
        (f"1 |BT| {A} |ET| 1:nan\n", "line 1: '1:nan' is not a feature"),
        (f"1 |BT| {A} |ET|\n1 {A}\n", "line 2: there is no tree"),
        (f"1 |<| |BT:a| {A} |ET| |>|\n", "line 1: a pair should be"),
        (f"x\t{A}\ny\t{B}".encode("latin-1"), 'line 2 is not utf-8.*encoding="latin-1"'),
        (f"x\t{A}".encode("utf-16-le"), 'encoding="utf-16"'),
    ],
)
def test_faults_name_the_file_the_place_and_the_cause(save, text, message):
    with pytest.raises(ValueError, match=rf"data\.txt: .*{message}"):
        read_labeled(save(text))


def test_classes_in_a_file_of_their_own(save):
    trees = save(f"{A}\n{B}\n".encode("latin-1"))
    questions = save(b"LOC:city Which sister\xf0city ?\nHUM:ind Who ?\n", "questions.txt")
    assert read_labeled(trees, questions, encoding="latin-1") == (TREES, ["LOC:city", "HUM:ind"])
    assert read_labeled(trees, save("so good\nso bad", "y.txt"), encoding="latin-1")[1] == [
        "so good",
        "so bad",
    ]
    with pytest.raises(ValueError, match="y.txt: it has 1 labels, but there are 2 trees"):
        read_labeled(trees, save("good", "y.txt"), encoding="latin-1")


def test_vectors_are_announced_and_available(save):
    path = save(f"+1 |BT| {A} |BT| |BT| {B} |ET| 1:0.5 7:2 |BV| 3:1e-2 |EV| # remark\n")
    with pytest.warns(UserWarning, match="vectors.*read_examples"):
        assert read_labeled(path) == ([TREES], ["1"])
    assert read_examples(path)[0].vectors == {"0": {"1": 0.5, "7": 2}, "1": {"3": 0.01}}


def test_kelp_names_and_pairs(save):
    path = save(
        f"X |BS:q| why (not) |ES| |BT:a| {A} |ET| |BT:b| {B} |ET| |BV:w| a::n:1 |EV| |BDV:d| 1,2 |EDV|"
    )
    with pytest.raises(ValueError, match="name=: 'a', 'b'"):
        read_trees(path)
    assert read_trees(path, name="b", ignore_vectors=True) == TREES[1:]
    (example,) = read_examples(path)
    assert (example.texts, example.vectors) == ({"q": "why (not)"}, {"w": {"a::n": 1}, "d": {"0": 1, "1": 2}})
    assert read_labeled(save(f"Y |<| |BT:a| {A} |ET| |,| |BT:a| {B} |ET| |>|")) == ([Pair(*TREES)], ["Y"])


def test_examples_are_records(save):
    halves = [f"|BT:t| {tree} |ET| |BDV:d| {n};2 |EDV|" for n, tree in enumerate([A, B])]
    (example,) = read_examples(save(f"Y |<|{halves[0]}|,|{halves[1]}|>| |BV:f| a:1 |EV|"))
    assert example == {"t": Pair(*TREES), "d": Pair((0, 2), (1, 2)), "f": {"a": 1}}
    with pytest.raises(ValueError, match="Pair"):
        SubsetTreeKernel().gram([example["t"]])
    assert pickle.loads(pickle.dumps(example)).label == "Y"
    examples = read_examples(save(f"1.0 qid:7 |BT| {A} |BT| {B} |ET| 3:1\n+1 qid:8 |BT| |BT| {B} |ET|"))
    assert [example.label for example in examples] == ["1", "1"]
    assert examples == [
        {"qid": "7", "tree0": TREES[0], "tree1": TREES[1], "vector0": {"3": 1}},
        {"qid": "8", "tree0": [], "tree1": TREES[1], "vector0": {}},
    ]


@pytest.mark.parametrize(
    "content, expected",
    [
        (CONLLU, "(root (nsubj (NOUN owl)) (VERB sleep))"),
        ("<!DOCTYPE html><p>a<p>b", "(html head (body p p))"),
        ("<a><b/></a>", "(a b)"),
        (f"*x* banner (c) *x*\n( {A} )", A),
    ],
)
def test_the_content_tells_the_format_when_the_name_does_not(save, content, expected):
    assert read_trees(save(content)) == [Tree.parse(expected)]


@pytest.mark.parametrize("suffix, module", [(".gz", gzip), (".BZ2", bz2), (".xz", lzma)])
def test_compressed_files(save, suffix, module):
    data = module.compress(b"<p>a<p>b")
    assert read_trees(save(data, f"a.html{suffix}")) == [Tree.parse("(html head (body p p))")]
    for damaged in (data[:-9], b"plain text, and enough of it"):
        with pytest.raises(ValueError, match="a.html.*cannot unpack"):
            read_trees(save(damaged, f"a.html{suffix}"))


def test_labels_and_folders_that_disagree(save, tmp_path):
    save(f"x\t{A}", "train/a.trees")
    with pytest.raises(ValueError, match="by_folder"):
        read_labeled(tmp_path)
    assert [read_labeled(tmp_path, by_folder=choice)[1] for choice in (False, True)] == [["x"], ["train"]]
    assert read_trees(tmp_path) == TREES[:1]


def test_nothing_to_read(tmp_path):
    with pytest.raises(ValueError, match="holds no trees"):
        read_trees(tmp_path)
    with pytest.raises(FileNotFoundError, match="absent"):
        read_trees(tmp_path / "absent")


@pytest.mark.parametrize("name", ["out.trees", "out.csv.gz"])
def test_whatever_is_written_comes_back(tmp_path, name):
    rng, path = random.Random(0), tmp_path / name
    pieces = [*' ()"#<,;|+1a\t\n\\é', "|BT|", "|ET|", "*x*", "<a", "\u0301", "\u0338", "\\u{20}"]

    def word():
        return "".join(rng.choices(pieces, k=rng.randrange(4)))

    for _ in range(300):
        trees = [Tree(word(), [word() for _ in range(rng.randrange(3))]) for _ in range(3)]
        items = rng.choice([trees, [trees, trees[:1]]])
        labels = [word() for _ in items]
        write_trees(path, items, labels)
        assert read_labeled(path) == (items, labels)
        write_trees(path, items)
        assert read_trees(path) == items


def test_huge_trees_go_through_files(tmp_path):
    trees = [Tree.from_preorder("a" * 10_001, [1] * 10_000 + [0]), Tree("a", ["b"] * 10_000)]
    write_trees(tmp_path / "huge.trees", trees, [0, 1])
    assert read_labeled(tmp_path / "huge.trees") == (trees, ["0", "1"])


@pytest.mark.parametrize("trees, labels", [([A], None), ([[]], None), (TREES, ["x"]), ([], None)])
def test_a_refused_write_keeps_the_old_file(save, trees, labels):
    path = save("old")
    with pytest.raises(ValueError):
        write_trees(path, trees, labels)
    assert path.read_text() == "old"


def test_fuzzed_files_give_trees_or_a_named_error(save):
    rng = random.Random(0)
    samples = [((INPUTS / name).read_bytes()[:400], name) for name in EXPECTED]
    samples += [(f'id,label,tree\n1,"a,b","{B}"\n2,c,{B}\n'.encode(), "a.csv"), (CONLLU.encode(), "a.conllu")]
    pieces = [b"", *(bytes([b]) for b in b'()"\t\n ,|#:<>&\\\xff'), b"|BT|", b"|ET|", b"|BV|", b"\\u{110000}"]
    read = 0
    for _ in range(2000):
        data, name = rng.choice(samples)
        for _ in range(rng.randint(1, 3)):
            at = rng.randint(0, len(data))
            data = data[:at] + rng.choice(pieces) + data[at + rng.choice([0, 0, 1, 5, 100]) :]
        try:
            examples = read_examples(save(data, name))
        except ValueError as error:
            assert name in str(error)
            continue
        for tree in (tree for example in examples for tree in example.trees):
            assert Tree.parse(str(tree)) == Tree.from_preorder(tree.labels, tree.arities)
            read += 1
    assert read > 500


def test_a_comma_inside_the_first_tree_is_not_the_delimiter(save):
    assert read_labeled(save("x (S(,(,))(N(a)))")) == ([Tree.parse("(S (, ,) (N a))")], ["x"])


REPORTED = Path(__file__).parent / "reported"


@pytest.mark.parametrize(
    "name, expected",
    [
        ("hash_comment.ptb", ["(S (N Bees) (V hum))", "(S (N Ants) (V march))"]),
        ("ctb_sgml.fid", ["(IP (NP (NN 猫)) (VP (VV 睡)))", "(IP (NP (NN 狗)) (VP (VV 跑)))"]),
        ("conll2009.txt", ["(ROOT (SBJ (NNS boat)) (VBP float))"]),
        ("extra_column.conllu", ["(root (VERB give) (compound:prt (ADP up)))"]),
        ("stanza_space_in_token.conllu", [r"(root (nsubj (NOUN ice\u{20}cream)) (VERB melts))"]),
        (
            "two_roots.conll",
            ["(ROOT (SBJ (N frogs)) (V jump))", "(ROOT (ROOT (SBJ (N toads)) (V crawl)) (ROOT (PUNC .)))"],
        ),
        (
            "mention_across_sentences.conllu",
            [
                "(root (NOUN rain))",
                "(root (ADV again))",
                "(root (nsubj (NOUN geese)) (VERB preen) (obj (PRON themselves)))",
            ],
        ),
    ],
)
def test_treebanks(name, expected):
    assert list(map(str, read_trees(REPORTED / name))) == expected


def test_peers_files():
    assert read_examples(REPORTED / "kelp_dense_semicolon.klp")[0]["d"] == (0.5, 2, 1)
    assert [len(e.trees) for e in read_examples(REPORTED / "svmlight_empty_slot.dat")] == [2, 1, 0]
    assert read_labeled(REPORTED / "svmlight_float_label.dat")[1] == ["1", "1", "-1"]


@pytest.mark.parametrize("encoding", ["cp1252", None])
def test_a_page_that_declares_no_encoding(encoding):
    (tree,) = read_trees(REPORTED / "undeclared_1252.html", text=True, encoding=encoding)
    assert tree.labels[-3:] == ('"café"', '"4"', '"€"')


def test_the_advice_on_roots_as_classes_runs():
    with pytest.raises(ValueError, match="roots are the classes") as caught:
        read_labeled(path := REPORTED / "root_is_class.txt")
    names = {"path": path, "read_trees": read_trees, "Tree": Tree}
    exec(str(caught.value).partition("take them off: ")[2], names)
    assert (names["labels"], [tree.label for tree in names["trees"]]) == (["4", "0"], ["ROOT", "ROOT"])


@pytest.mark.parametrize("name", ["p.html", "p.xml"])
def test_accents_are_composed_in_markup_and_folders(save, tmp_path, name):
    save("<p>cafe\u0301</p>", f"cafe\u0301/{name}")
    (tree,), labels = read_labeled(tmp_path, text=True)
    assert (tree.labels[-1], labels) == ('"caf\xe9"', ["caf\xe9"])


@pytest.mark.parametrize(
    "labels", [pd.DataFrame({"id": [1, 2], "label": ["p", "n"]}), "pn", {0: "p", 1: "n"}]
)
def test_labels_of_the_wrong_kind_are_not_written(tmp_path, labels):
    with pytest.raises(ValueError, match="a list or a single column"):
        write_trees(tmp_path / "a.trees", TREES, labels)


def test_pairs_and_numbers_come_back(tmp_path):
    for items in [Pair(*TREES), Pair(*TREES[::-1])], [TREES, TREES[:1]]:
        write_trees(tmp_path / "a.dat", items, ["1.0", "007"])
        assert read_labeled(tmp_path / "a.dat") == (items, ["1.0", "007"])


def test_reading_a_file_loads_no_heavy_library(save):
    code = f"import sys, tk_lib; tk_lib.read_trees({str(save(A))!r}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "numba", "pandas", "sklearn", "tk_lib.text"} & set(loaded.split())
