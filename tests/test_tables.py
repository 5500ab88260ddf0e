import csv
import io
import random

import pandas as pd
import pytest

from tk_data.paragraphs.written import PARSES
from tk_lib import Tree, read_conllu, read_examples, read_labeled, read_trees
from tk_lib.text import sentence_tree

A, B, C = "(S (N owl) (V eats))", "(S (N cat) (V naps))", "(S (N dog) (V runs))"
TREES = [Tree.parse(tree) for tree in (A, B, C)]
AWKWARD = [
    "(Applause)",
    "(CNN) Cats nap",
    "sad :(",
    '"Owls eat.',
    'Cats nap."',
    '"Yes", he said',
    "# of cats?",
]
AWKWARD += ["(see page 2", "and so on)", "a;b|c, d", "", "(a) and (b)", "#tag", "<b>bold</b>", "1"]
LABELS = [["pos", "neg"], ["0", "1"], ["sport (US)", "(none)", "art"], ["class", "a, b", 'the "best"', "#x"]]


@pytest.mark.parametrize(
    "text, labels",
    [
        (f"label,text,tree\npos,Owls eat,{A}\nneg,(Applause),{B}", "pos neg"),
        (f"label,text,tree\npos,(Laughter),{A}\nneg,(Applause),{B}", "pos neg"),
        (f"label,tree\npos,{A}\n(none),{B}", "pos (none)"),
        (f"(none)\t{A}\npos\t{B}", "(none) pos"),
        (f"label\ttree\ttext\npos\t{A}\tOwls eat\nneg\t{B}\t(CNN) Cats nap", "pos neg"),
        (f'label\ttext\ttree\npos\t"Owls eat.\t{A}\nneg\tCats nap."\t{B}', "pos neg"),
        (f"text,label,tree\nOwls eat,pos,{A}\n# of cats?,neg,{B}", "pos neg"),
        (f"label,tree,note\npos,{A},checked\nneg,{B},", "pos neg"),
        (f"label,tree,note\npos,{A},\nneg,{B},", "pos neg"),
        (f'label,tree,note\npos,{A},"a\nb"\nneg,{B},c', "pos neg"),
        (f"class,tree\ndef,{A}\nclass,{B}", "def class"),
        (f"tree,label\n{A},sport(US)\n{B},neg", "sport(US) neg"),
        (f"label,tree (PTB)\npos,{A}\nneg,{B}", "pos neg"),
        (f"label,text,tree\npos,sad :(,{A}\nneg,x,{B}", "pos neg"),
        (f'"label" "tree"\n"1" "pos" "{A}"\n"2" "neg" "{B}"', "pos neg"),
        (f"label tree\n1 pos {A}\n2 neg {B}", "pos neg"),
        (f"Movie reviews (version 2)\n\nlabel,tree\npos,{A}\nneg,{B}", "pos neg"),
        (f"#,label,tree\n1,pos,{A}\n2,neg,{B}", "pos neg"),
        (f'label,tree\npos,{A}\n"neg" ,{B}', "pos neg"),
        (f"label,title,tree\npos,(no title),{A}\nneg,(no title),{B}", "pos neg"),
        (f"label,text,tree\npos,(see (a)),{A}\nneg,(see (b)),{B}", "pos neg"),
        (f"label,sentence\n(none),{A}\n(none),{B}", "(none) (none)"),
        (f",0,1\n0,1,{A}\n1,0,{B}", "1 0"),
    ],
)
def test_tables(save, text, labels):
    assert read_labeled(save(text)) == (TREES[:2], labels.split())


@pytest.mark.parametrize("delimiter", "\t,;")
@pytest.mark.parametrize("header", ["", "label,question,answer\n"])
def test_two_columns_of_trees(save, header, delimiter):
    path = save(f"{header}pos,{A},{B}\nneg,{B},{C}\n".replace(",", delimiter))
    assert read_labeled(path) == ([TREES[:2], TREES[1:]], ["pos", "neg"])
    assert read_trees(path, name="answer" if header else "2") == TREES[1:]
    assert list(read_examples(path)[0]) == (["question", "answer"] if header else ["tree0", "tree1"])


def test_a_column_by_its_number_under_a_header(save):
    assert read_labeled(save(f"a,b,tree\n1,pos,{A}\n2,neg,{B}"), column=1) == (TREES[:2], ["pos", "neg"])


@pytest.mark.parametrize(
    "text, message",
    [
        (f"Movie reviews (version 2)\npos\t{A}\nneg\t{B}", "line 1.*title"),
        (f"Movie reviews (version 2)\npos {A}\nneg {B}", "line 1.*title"),
        (f"pos\t{A}\nneg\t{B}\nTotal (2 rows)", "line 3.*title"),
        (f"pos\t{A}\n# neg\t{B}", "line 2 could be a row or a comment"),
        (f"tree,text,label,note\n{A},a,pos,\n{B},b, c,neg,", "line 3 has 5 cells"),
        (f"label,text,tree\npos,Lee, A.,{A}\nneg,Roy, B.,{B}", "line 1"),
        (f"text,tree\nOwls eat,{A}", "no label.*column="),
        (f"label,q,a\npos,{A},{B}\nneg,{B},", "line 3: no tree"),
        (f'label,tree\npos,"{A}"\nneg,"{B[:-1]}"', "line 3, column 6: .*never closed"),
    ],
)
def test_a_row_that_does_not_fit_is_named(save, text, message):
    with pytest.raises(ValueError, match=message):
        read_labeled(save(text))


def test_classes_that_differ_only_in_spelling_are_pointed_out(save):
    with pytest.warns(UserWarning, match="'Pos' and 'pos' are read as two classes"):
        assert read_labeled(save(f"pos\t{A}\nPos\t{B}"))[1] == ["pos", "Pos"]


def random_table(rng, sentences):
    """A table, the options for writing it, and what should come back."""
    rows = [dict(rng.choice(sentences)) for _ in range(rng.choice([1, 2, 3, 10]))]
    writer, labels = rng.choice(["csv", "pandas", "print"]), rng.choice(LABELS)
    for number, row in enumerate(rows):
        row |= {"label": rng.choice(labels), "id": str(number), "note": rng.choice(AWKWARD)}
        if rng.random() < 0.3:
            row["text"] = (
                rng.choice(AWKWARD) + rng.choice(["", " ", " \n\t"[writer != "print"]]) + row["text"]
            )
    columns = ["label", "tree", *rng.sample(["id", "text", "note"], rng.randrange(4))]
    rng.shuffle(columns)
    has_header, delimiter = rng.random() < 0.7, "\t" if writer == "print" else rng.choice("\t,;| ")
    table = [columns] * has_header + [[str(row[column]) for column in columns] for row in rows]
    quoting, has_index = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), False
    if writer == "pandas":
        frame, has_index = pd.DataFrame(table[has_header:], columns=columns), rng.random() < 0.5
        text = frame.to_csv(sep=delimiter, header=has_header, index=has_index, quoting=quoting)
    elif writer == "csv":
        csv.writer(file := io.StringIO(), delimiter=delimiter, quoting=quoting).writerows(table)
        text = file.getvalue()
    else:
        text = "".join("\t".join(row) + "\n" for row in table)
    is_clear = has_header or len(columns) + has_index == 2
    options = {} if is_clear else {"column": columns.index("label") + has_index}
    return text, options, ([row["tree"] for row in rows], [row["label"] for row in rows]), has_header


@pytest.fixture(scope="module")
def sentences():
    some = [sentence for paragraph in read_conllu(PARSES)[::8] for sentence in paragraph.sentences]
    return [{"text": sentence.text, "tree": sentence_tree(sentence, words="form")} for sentence in some]


def test_written_tables_read_back_or_are_refused(save, sentences):
    rng, refused = random.Random(0), 0
    for _ in range(1500):
        text, options, expected, has_header = random_table(rng, sentences)
        try:
            assert read_labeled(save(text), **options) == expected, text
        except ValueError as error:
            assert not has_header and "line" in str(error), text
            refused += 1
    assert refused < 15
