import gzip
import re
from dataclasses import replace
from pathlib import Path

import pytest

import tk_data
from tk_lib import Tree, extended_trees, read_conllu, read_trees
from tk_lib.readers.conll import blocks
from tk_lib.text import (
    Arc,
    Paragraph,
    Sentence,
    Span,
    Word,
    format_conllu,
    join,
    link,
    parse_conllu,
    sentence_tree,
    write_conllu,
)
from tk_lib.text.annotations import read_entities

LEASE = Path(__file__).parent / "lease.conllu"
TEXT = LEASE.read_text(encoding="utf-8")


def flat(*miscs):
    """One sentence whose words have these last columns."""
    return "".join(f"{i}\tw\tw\tX\tX\t_\t{int(i > 1)}\tdep\t_\t{misc}\n" for i, misc in enumerate(miscs, 1))


def test_paragraphs_and_their_gold_arcs():
    first, second = read_conllu(LEASE)
    assert first.text == 'Zoë rents an office. It\'s "cheap" because she waited.'
    assert [(a.relation or a.kind, first.text_of(a.source), first.text_of(a.target)) for a in first.arcs] == [
        ("coref", "It", "an office"),
        ("coref", "she", "Zoë"),
        ("elaboration-additional", 'It \'s " cheap "', "Zoë rents an office ."),
        ("causal-cause", "because she waited .", 'It \'s " cheap "'),
    ]
    assert (second.text, second.arcs, second.document) == ("She stays.", (), "lease")


def test_a_document_keeps_the_arcs_between_its_paragraphs():
    (document,) = read_conllu(LEASE, "document")
    paragraphs = read_conllu(LEASE)
    assert set(document.arcs) - set(join(paragraphs).arcs) == {
        Arc("coref", Span(2, 0, 1), Span(1, 6, 7)),
        Arc("rst", Span(2, 0, 3), Span(0, 0, 5), "causal-result"),
    }
    assert document.split([0, 2]) == paragraphs == [document.excerpt(0, 2), document.excerpt(2, 9)]
    assert join(paragraphs[::-1]).excerpt(1, 3) == paragraphs[0]
    assert [len(passage) for passage in document.passages(5)] == [1, 2]
    assert document.passages(1000) == [document]


def test_plain_files_folders_and_compression(tmp_path):
    (tmp_path / "a.conllu").write_text(flat("_", "_") + "\n" + flat("_"))
    (tmp_path / "b.conllu.gz").write_bytes(gzip.compress(flat("_").encode()))
    (tmp_path / "notes.txt").write_text("not CoNLL-U")
    (tmp_path / "a.conllu.bak").write_text(flat("_"))
    (tmp_path / "c.CONLLU").write_text(flat("_"))
    phrases = [Tree.parse(tree) for tree in ["(A (X w) (X w))", "(B w)", "(C w)", "(D w)"]]
    with pytest.warns(UserWarning, match="left out a.conllu.bak, notes.txt"):
        paragraphs = read_conllu(tmp_path, phrases=phrases)
    assert [(p.document, len(p), p.arcs) for p in paragraphs] == [("a", 2, ()), ("b", 1, ()), ("c", 1, ())]
    assert [sentence.phrases for sentence in join(paragraphs).sentences] == phrases
    for wrong, message in (phrases[:3], "no tree left"), (phrases * 2, "8 constituency trees .* 4 sentences"):
        with pytest.raises(ValueError, match=message):
            read_conllu(tmp_path, phrases=wrong, pattern="*.[cC]*")


SAVED = {
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no final newline": str.rstrip,
    "no blank lines": lambda text: text.replace("\n\n", "\n"),
    "double spaced": lambda text: text.replace("\n", "\n\n"),
    "trailing blanks": lambda text: text.replace("\n", " \t\n"),
    "spaces for tabs": lambda text: text.replace("\t", "   "),
    "indented": lambda text: text.replace("\n", "\n  "),
    "decomposed accents": lambda text: text.replace("ë", "e\u0308"),
    "empty cells": lambda text: text.replace("\t_\t", "\t\t"),
    "empty last cells": lambda text: text.replace("\t_\n", "\t\n"),
    "a spreadsheet's quotes": lambda text: re.sub(
        r"[^\t\n]*\"[^\t\n]*", lambda cell: '"' + cell[0].replace('"', '""') + '"', text
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_files_as_people_save_them(way, tmp_path):
    (tmp_path / "saved.conllu").write_bytes(SAVED[way](TEXT).encode())
    assert read_conllu(tmp_path / "saved.conllu") == read_conllu(LEASE)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_must_be_named(encoding, tmp_path):
    (tmp_path / "saved.conllu").write_text(TEXT, encoding=encoding)
    with pytest.raises(ValueError, match="saved.conllu.*encoding="):
        read_conllu(tmp_path / "saved.conllu")
    assert read_conllu(tmp_path / "saved.conllu", encoding=encoding) == read_conllu(LEASE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (TEXT, "# only a comment", "no sentence"),
        ("VBZ\t_\t0\troot\t_\t_", "VBZ", "line 7: expected 10 columns"),
        ("3\tan\t", "4\tan\t", "line 8: expected word number 3"),
        ("4\tdet", "four\tdet", "line 8: the head must be"),
        ("4\tdet", "9\tdet", "line 6: the head of 'an'"),
        ("2\tobj", "3\tobj", "line 6: .* cycle"),
        ("Entity=2)|", "", "line 8: .* never ends"),
        ("Entity=(2-place\n", "_\n", "line 9: .* never began"),
        ("ROOT:1:0", "ROOT", "line 6: cannot read Discourse"),
        ("cause:3->2", "cause:1->2", "line 20: unit 1 again"),
        ("# text = She", "# constituency = (S she)\n# text = She", "line 28: .* 1 leaves for 3 words"),
    ],
)
def test_faults_name_the_file_the_line_and_the_cause(old, new, message, tmp_path):
    (tmp_path / "bad.conllu").write_text(TEXT.replace(old, new), encoding="utf-8")
    with pytest.raises(ValueError, match=f"bad.conllu: .*{message}"):
        read_conllu(tmp_path / "bad.conllu")


def test_nested_and_discontinuous_mentions():
    text = flat("Entity=(e1-x(e1-x)", "Entity=e1)", "Entity=(e1[1/2]-x)", "_", "Entity=(e1[2/2]-x)")
    assert [arc[1:3] for arc in parse_conllu(text)[0].arcs] == [
        ((0, 0, 2), (0, 0, 1)),
        ((0, 2, 5), (0, 0, 2)),
    ]


def test_what_is_written_reads_back(tmp_path):
    paragraphs = read_conllu(LEASE)
    odd = Sentence.from_brackets(Tree("S", [Tree("X", ["New York"]), Tree("-LRB-", ["("]), Tree("#", ["#"])]))
    paragraphs.append(replace(paragraphs[1], sentences=[odd], document="other"))
    write_conllu(paragraphs, tmp_path / "copy.conllu")
    assert read_conllu(tmp_path / "copy.conllu") == paragraphs


@pytest.mark.parametrize("kind", ["bridge", "coref", "rst"])
def test_arcs_that_the_notation_cannot_hold_are_refused(kind, tmp_path):
    paragraph = read_conllu(LEASE)[0].with_arcs([Arc(kind, Span(0, 0, 2), Span(0, 1, 3))])
    with pytest.raises(ValueError, match="paragraph 0: CoNLL-U cannot hold"):
        write_conllu([paragraph], tmp_path / "copy.conllu")
    assert not list(tmp_path.iterdir())


@pytest.mark.downloads
def test_mention_spans_agree_with_udapi_on_every_gum_file(monkeypatch):
    monkeypatch.setattr(
        "gc.collect", lambda: 0
    )  # udapi collects after each file, which takes most of the time
    udapi = pytest.importorskip("udapi")
    assert len(tk_data.gum()) == 114
    for path, _, _ in tk_data.gum():
        text = path.read_text(encoding="utf-8")
        theirs = udapi.Document()
        theirs.from_conllu_string(text)
        index = {tree: number for number, tree in enumerate(theirs.trees)}
        expected = [
            sorted((index[m.words[0].root], m.words[0].ord - 1, m.words[-1].ord) for m in entity.mentions)
            for entity in theirs.coref_entities
        ]
        assert sorted(map(sorted, read_entities(list(blocks(text)), "GRP").values())) == sorted(expected), (
            path
        )


@pytest.mark.downloads
def test_gum_documents_are_whole_rst_trees_and_survive_writing():
    for words, brackets in list(zip(tk_data.gum(), tk_data.gum(".ptb"), strict=True))[::6]:
        (document,) = read_conllu(words.path, "document", phrases=read_trees(brackets.path))
        units = words.path.read_text(encoding="utf-8").count("Discourse=")
        assert len({arc.source for arc in document.arcs if arc.kind == "rst"}) == units - 1
        assert parse_conllu(format_conllu([document])) == [document]
        tree = sentence_tree(document.sentences[0], "phrase", "form")
        assert tree.labels[-1] == document.sentences[0].words[-1].form.lower()


@pytest.mark.parametrize(
    "name, source, target",
    [
        ("entity_type_first", "cooks", "Cooks"),
        ("entity_type_first_long", "They", "Old sailors"),
        ("discontinuous", "themselves", "They wash themselves all"),
        ("stanza_coref_chains", "It", "A kettle"),
    ],
)
def test_coreference_in_other_notations(name, source, target):
    (p,) = read_conllu(LEASE.parent / "reported" / f"{name}.conllu")
    assert [(p.text_of(arc.source), p.text_of(arc.target)) for arc in p.arcs] == [(source, target)]


def test_phrases_have_one_leaf_a_word():
    folder = LEASE.parent / "reported"
    (traced,) = read_conllu(folder / "traces.conllu", phrases=read_trees(folder / "traces.mrg"))
    assert str(traced.sentences[0].phrases) == "(S (NP-SBJ-1 (NNS Doors)) (VP (VBD were) (VP (VBN shut))))"
    (spaced,) = read_conllu(folder / "stanza_space_in_token.conllu")
    assert spaced.sentences[0].phrases.labels == ("ROOT", "S", "NOUN", "ice cream", "VERB", "melts")


def test_a_sentence_with_several_roots_can_be_linked_and_extended():
    paragraph = link(*read_conllu(LEASE.parent / "reported" / "two_roots.conll"))
    assert [len(tree) for tree in extended_trees(paragraph)[:2]] == [6, 10]
    assert parse_conllu(format_conllu([paragraph])) == [paragraph]


@pytest.mark.parametrize("form", ["\xa0", '"a""b"', "\r", "a\tb", "a\nb", " a", "", "e\u0301", r"\u{41}"])
def test_any_word_reads_back(form, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    sentence = Sentence([Word(form, form, "X", -1, "root")])
    write_conllu([Paragraph([sentence])], "~/a.conllu")
    assert read_conllu("~/a.conllu")[0].sentences == (sentence,)


def test_what_is_written_keeps_the_rules_of_ud():
    words = [Word(form, form, "X", 0 if at else -1, space_after=False) for at, form in enumerate("abc")]
    arcs = [Arc("coref", Span(0, 1, 2), Span(0, 0, 2)), Arc("coref", Span(0, 2, 3), Span(0, 1, 2))]
    text = format_conllu(paragraphs := [Paragraph([Sentence(words)], arcs)])
    assert "# global.Entity = eid-etype-head-other\n" in text and parse_conllu(text) == paragraphs
    assert [row.split("\t")[-1] for row in text.splitlines()[-4:-1]] == [
        "Entity=(e1--1|SpaceAfter=No",
        "Entity=(e1--1)e1)|SpaceAfter=No",
        "Entity=(e1--1)|LastSpaceAfter=No",
    ]
