"""Word vectors, chunk trees and the tags of shared words."""

import pickle

import numpy as np
import pytest

from tk_lib import PartialTreeKernel, SimilarityTable, Tree, text, word_similarity
from tk_lib.text import Sentence, Word, sentence_tree, tag_shared, vectors

ROWS = """The the DET 2 det DT
old old ADJ 2 amod JJ
owl owl NOUN 5 nsubj NN
has have AUX 5 aux VBZ
not not PART 5 advmod RB
slept sleep VERB -1 root VBN
in in ADP 9 case IN
very very ADV 8 advmod RB
cold cold ADJ 9 amod JJ
barns barn NOUN 5 obl NNS
. . PUNCT 5 punct ."""
OWL = Sentence([Word(*row[:3], int(row[3]), *row[4:]) for row in map(str.split, ROWS.splitlines())])
BARN = Tree.parse("(S (NP (DT The) (NN Barn)) (VP (VBZ has) (NP (NNS mice))) (. .))")


def test_chunks():
    assert sentence_tree(OWL, "chunk") == Tree.parse(
        "(S (NP (DT the) (JJ old) (NN owl)) (VP (VBZ have) (RB not) (VBN sleep)) (PP (IN in))"
        " (NP (RB very) (JJ cold) (NNS barn)) (O (. .)))"
    )
    assert (
        str(sentence_tree(OWL, "chunk", None))
        == "(S (NP DT JJ NN) (VP VBZ RB VBN) (PP IN) (NP RB JJ NNS) (O .))"
    )
    with pytest.raises(ValueError, match="needs a dependency tree"):
        sentence_tree(Sentence.from_brackets(BARN), "chunk")


@pytest.mark.parametrize("form", ["relation", "word", "chunk"])
def test_tagged_words_change_only_the_words(form):
    plain, tagged = sentence_tree(OWL, form), sentence_tree(OWL, form, "tagged")
    changed = {new for old, new in zip(plain.labels, tagged.labels, strict=True) if old != new}
    assert changed == {f"{word.lemma}::{word.upos.lower()}" for word in OWL.words}


def test_tagged_words_from_brackets():
    assert "mice::n" in sentence_tree(Sentence.from_brackets(BARN), words="tagged").labels


def related(tree):
    return [label[4:] for label in tree.labels if label.startswith("REL-")]


@pytest.mark.parametrize("words", ["lemma", "tagged"])
def test_shared_words_are_tagged_but_not_stop_words_or_punctuation(words):
    owl = sentence_tree(OWL, "chunk", words)
    assert list(map(related, tag_shared(owl, BARN))) == [["NP", "NNS"], ["NP", "NN"]]
    assert related(tag_shared(owl, BARN, levels=1)[1]) == ["NN"]
    assert related(tag_shared(owl, BARN, levels=9)[1]) == ["S", "NP", "NN"]
    assert related(tag_shared(owl, BARN, ignore=["BARN"])[1]) == ["NP", "DT"]


def test_shared_words_of_forests():
    mice = Tree.parse("(NP (NNS mice))")
    (owl, more), barn = tag_shared([sentence_tree(OWL), mice], BARN)
    assert (related(owl), related(more)) == (["obl", "NOUN"], ["NP", "NNS"])
    assert related(barn) == ["NP", "NN", "NP", "NNS"]


@pytest.mark.parametrize("wrong", [sentence_tree(OWL, "word"), "The barn", OWL, []])
def test_what_has_no_words_under_tags_is_refused(wrong):
    with pytest.raises(ValueError, match="no word under a tag|expected a Tree"):
        tag_shared(wrong, BARN)


@pytest.mark.vectors
def test_a_vector_depends_on_its_text_alone():
    texts = ["owl", "Where do owls sleep?", "", "hawk", "owl", "Olá, 世界 🦉"]
    together = text.embed(texts)
    assert np.allclose(together, [text.embed([one])[0] for one in texts], atol=1e-6)
    assert np.allclose(np.linalg.norm(together, axis=1), 1)
    assert together[0] @ together[3] == pytest.approx(0.4575, abs=1e-3)
    assert text.embed([]).shape == (0, 384)


@pytest.mark.vectors
def test_the_end_of_a_long_text_counts():
    start = "The owl sleeps in the barn. " * 80
    money, rain, invoice = text.embed(
        [start + "Pay the invoice. " * 60, start + "It rains. " * 80, "invoice"]
    )
    assert money @ invoice > rain @ invoice + 0.1


@pytest.mark.vectors
def test_a_model_in_a_folder(tmp_path):
    with pytest.raises(FileNotFoundError, match="has no onnx/model.onnx"):
        text.embed(["owl"], tmp_path)
    (tmp_path / "onnx").mkdir()
    for name, path in zip(vectors.FILES, vectors.model_files(), strict=True):
        (tmp_path / name).symlink_to(path)
    assert np.array_equal(text.embed(["owl"], tmp_path), text.embed(["owl"]))


@pytest.mark.vectors
def test_word_similarity_is_the_table_of_its_cosines_also_for_new_words():
    trees = [sentence_tree(OWL, "word", "tagged"), Tree.parse("(LEX##rest::verb (hawk::noun nsubj) root)")]
    words = [f"{word.lemma}::{word.upos.lower()}" for word in OWL.words] + ["rest::verb", "hawk::noun"]
    spellings, tags = np.array([word.split("::") for word in words]).T
    units = text.embed(spellings, centred=True).astype(float)
    words[-2] = "LEX##rest::verb"
    table = SimilarityTable(words, units @ units.T * (tags[:, None] == tags))
    similarity = pickle.loads(pickle.dumps(word_similarity(trees[:1])))
    ours, right = (PartialTreeKernel(0.7, similarity=s).gram(trees) for s in (similarity, table))
    assert np.allclose(ours, right, atol=1e-5) and ours[0, 1] > PartialTreeKernel(0.7)(*trees) + 0.01
    assert abs(similarity("owl::noun", "invoice::noun")) < 0.1


def test_word_similarity_refuses_trees_in_which_it_would_do_nothing():
    with pytest.raises(ValueError, match='words="tagged"'):
        word_similarity([BARN])


@pytest.mark.parametrize("wrong", ["owl", ["owl", float("nan")], [b"owl"]])
def test_embed_refuses_what_is_not_a_list_of_texts(wrong):
    with pytest.raises(ValueError, match="list of texts|must be a string"):
        text.embed(wrong)


def test_without_the_extra_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setattr(vectors, "find_spec", lambda name: None)
    with pytest.raises(ImportError, match="pip install onnxruntime"):
        vectors.model_files()
