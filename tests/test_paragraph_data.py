from collections import Counter

import pytest

from tk_course.tables.text_table import ANAPHORA, BOTH, RST, TextStudy
from tk_data.paragraphs import design_or_meta, landlord_or_tenant
from tk_data.paragraphs.written import texts
from tk_lib import PartialTreeKernel
from tk_lib.text import parse


@pytest.fixture(scope="module")
def written():
    return design_or_meta()


def test_each_topic_has_one_paragraph_of_each_class(written):
    paragraphs, labels, topics = written
    assert Counter(labels) == {"design": 130, "meta": 130}
    assert len(set(zip(topics, labels, strict=True))) == 260
    assert [paragraph.document for paragraph in paragraphs] == topics


def test_the_parses_are_of_the_texts(written):
    assert [paragraph.text for paragraph in written[0]] == [text for _, _, text in texts()]


def test_no_sentence_is_used_twice(written):
    sentences = [sentence.text for paragraph in written[0] for sentence in paragraph.sentences]
    assert len(set(sentences)) == len(sentences)


def test_the_written_paragraphs_have_both_kinds_of_arc(written):
    kinds = Counter(kind for paragraph in written[0] for kind in {arc.kind for arc in paragraph.arcs})
    assert min(kinds["coref"], kinds["rst"]) > 130


@pytest.mark.parsers
def test_spacy_still_gives_the_stored_parses(written):
    pytest.importorskip("spacy")
    again = parse([text for _, _, text in texts()[:10]], "spacy", cache=False)
    assert [p.sentences for p in again] == [p.sentences for p in written[0][:10]]


def test_a_pair_of_rentals_differs_only_in_its_arcs():
    paragraphs, labels, pairs = landlord_or_tenant(20)
    assert labels == ["landlord", "tenant"] * 20
    assert pairs[::2] == pairs[1::2] == list(range(20))
    for landlord, tenant in zip(paragraphs[::2], paragraphs[1::2], strict=True):
        assert landlord.sentences == tenant.sentences
        assert not set(landlord.arcs) & set(tenant.arcs)
        assert sorted(arc.target for arc in landlord.arcs) == sorted(arc.target for arc in tenant.arcs)


def test_the_label_is_the_role_in_the_taxed_property():
    for paragraph, label, _ in zip(*landlord_or_tenant(20), strict=True):
        (arc,) = [arc for arc in paragraph.arcs if paragraph.text_of(arc.source).lower() == "this property"]
        deal = {word.form for word in paragraph.sentences[arc.target.sentence].words}
        assert bool(deal & {"to", "charge"}) == (label == "landlord")


def test_rentals_follow_their_seed():
    assert landlord_or_tenant(5, seed=1) == landlord_or_tenant(5, seed=1) != landlord_or_tenant(5, seed=2)


@pytest.mark.parametrize("seed", [0, 3])
def test_only_the_links_solve_the_rentals(seed):
    kernels = {str(decay): PartialTreeKernel(decay=decay, gap=decay) for decay in (0.4, 1.0)}
    study = TextStudy(*landlord_or_tenant(seed=seed), positive="landlord", kernels=kernels)
    results = study.keyword_rows() | study.tree_rows() | study.control_rows()
    for row in (ANAPHORA, RST, BOTH):
        assert study.f(results.pop(row)) >= 95, row
    assert len(results) == 6
    for row, result in results.items():
        assert (result.predicted == study.y).mean() == 0.5, row
