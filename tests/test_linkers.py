import random
from pathlib import Path

import pytest

import tk_data
from tk_lib import read_conllu
from tk_lib.text import Arc, Paragraph, Sentence, Word, agreement, format_conllu, link, parse_conllu

LEASE = read_conllu(Path(__file__).parent / "lease.conllu")[0]


def paragraph(*sentences):
    """From words written form/tag/head/relation, with heads from 1."""
    rows = [[word.split("/") for word in sentence.split()] for sentence in sentences]
    return Paragraph([Sentence([Word(f, f, t, int(h) - 1, r) for f, t, h, r in row]) for row in rows])


def arcs(paragraph, kind):
    linked = link(paragraph, kind)
    return [(linked.text_of(a.source), a.relation or "=", linked.text_of(a.target)) for a in linked.arcs]


def test_the_rules_find_the_arcs_of_a_simple_paragraph():
    assert link(LEASE.with_arcs([])) == LEASE
    assert link(LEASE, "rst") == LEASE  # arcs of other kinds stay


def test_nouns_corefer_unless_the_later_one_is_new():
    text = paragraph(
        "a/DET/3/det big/ADJ/3/amod office/NOUN/0/root",
        "the/DET/2/det office/NOUN/0/root",
        "the/DET/3/det small/ADJ/3/amod office/NOUN/0/root",
        "another/DET/2/det office/NOUN/0/root",
    )
    assert arcs(text, "coref") == [("the office", "=", "a big office")]


@pytest.mark.parametrize(
    "sentence",
    [
        "Ann/PROPN/3/nsubj is/AUX/3/cop landlord/NOUN/0/root",
        "Ann/PROPN/2/nsubj is/AUX/0/root landlord/NOUN/2/attr",
        "Ann/PROPN/0/root ,/PUNCT/3/punct landlord/NOUN/1/appos",
    ],
)
def test_copulas_and_appositions_in_both_schemes(sentence):
    assert arcs(paragraph(sentence), "coref") == [("landlord", "=", "Ann")]


def test_units_within_a_sentence():
    text = paragraph(
        "owls/NOUN/4/nsubj that/PRON/3/nsubj hunt/VERB/1/acl:relcl sleep/VERB/0/root",
        "However/ADV/3/advmod we/PRON/3/nsubj think/VERB/0/root they/PRON/5/nsubj dream/VERB/3/ccomp",
    )
    assert arcs(text, "rst") == [
        ("that hunt", "elaboration-attribute", "owls"),
        ("sleep", "same-unit_m", "owls"),
        ("However we think", "attribution-positive", "they dream"),
        ("they dream", "adversative-concession", "owls"),
    ]


def test_shared_entities_reach_past_the_sentence_before():
    things = "rent/NOUN/0/root tax/NOUN/1/nmod"
    assert link(paragraph(things, "owls/NOUN/0/root", things), "rst").arcs[-1].target.sentence == 0


def test_any_parse_gives_arcs_that_can_be_saved():
    draw = random.Random(0)
    roles = ["advcl", "ccomp", "conj", "acl", "nsubj", "appos", "compound", "det", "mark", "cop", "punct"]
    vocabulary = ["say/VERB", "it/PRON", "I/PRON", "owl/NOUN", "Ann/PROPN", "(/PUNCT", ")/PUNCT", "if/SCONJ"]
    for _ in range(300):
        sentences = []
        for size in draw.choices(range(1, 9), k=3):
            order = draw.sample(range(1, size + 1), size)
            heads = {word: draw.choice(order[:at] or [0]) for at, word in enumerate(order)}
            words = [f"{draw.choice(vocabulary)}/{heads[i]}/{draw.choice(roles)}" for i in sorted(heads)]
            sentences.append(" ".join(words))
        linked = link(paragraph(*sentences))
        assert parse_conllu(format_conllu([linked])) == [linked]


def test_agreement_worked_by_hand():
    found = LEASE.with_arcs(
        [
            Arc("coref", (1, 0, 1), (0, 3, 4)),  # "office" has the head of "an office"
            Arc("rst", (1, 5, 9), (1, 0, 5), "purpose-goal"),
            Arc("rst", (1, 0, 5), (0, 0, 1), "elaboration-additional"),
        ]
    )
    coref = agreement([found], [LEASE], "coref")
    assert (coref.precision, coref.recall) == (1, 0.5)
    assert agreement([found], [LEASE], "rst") == (1, 2, 2)
    assert agreement([found], [LEASE], "rst", labelled=True) == (0, 2, 2)
    assert agreement([found], [LEASE], "rst", within=False) == (0, 1, 1)


@pytest.mark.downloads
@pytest.mark.parametrize(("kind", "floor"), [("coref", 0.55), ("rst", 0.58)])
def test_agreement_on_the_development_documents(kind, floor):
    gold = [paragraph for document in sorted(tk_data.gum())[::3] for paragraph in read_conllu(document.path)]
    score = agreement([link(paragraph.with_arcs([])) for paragraph in gold], gold, kind)
    assert min(score.precision, score.recall) > floor
