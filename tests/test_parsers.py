import doctest
import re
import subprocess
import sys
from functools import partial

import pytest
from tqdm import tqdm

from tk_lib import extended_trees
from tk_lib.text import (
    MissingParserError,
    from_spacy,
    from_stanza,
    parse,
    parsers,
    spacy_pipeline,
    stanza_pipeline,
)

TEXTS = ["I rent an office. It is cheap, because it isn't new.", "Owls (and bats) hunt at night."]
MODELS = {"tokenize": "tok", "mwt": "mwt", "pos": "pos", "lemma": "lemma", "depparse": "dep"}
MODELS["constituency"] = "con"


@pytest.fixture(scope="module")
def stanza_tiny(shared):
    pytest.importorskip("stanza", "1.15")  # no older one can read the tiny models
    folder = shared / "stanza_tiny"
    paths = {f"{name}_model_path": str(folder / f"{file}.pt") for name, file in MODELS.items()}
    paths["constituency_pretrain_path"] = str(folder / "pretrain.pt")
    return stanza_pipeline(dir=str(folder), processors=",".join(MODELS), allow_unknown_language=True, **paths)


@pytest.fixture(scope="module")
def spacy_small():
    pytest.importorskip("en_core_web_sm")
    return spacy_pipeline()


def test_no_parser_is_imported_until_asked_for():
    code = "import sys; from tk_lib.text import *; assert not {'spacy', 'stanza', 'torch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("load", "commands"),
    [
        (stanza_pipeline, r"pip install stanza transformers peft\n.*stanza.Pipeline\('en', .*,coref'\)"),
        (lambda: stanza_pipeline("de", coref=False), r"pip install stanza\n.*Pipeline\('de'"),
        (spacy_pipeline, r"pip install spacy click\n.*spacy download en_core_web_sm"),
    ],
)
def test_a_missing_parser_gives_the_commands(load, commands, monkeypatch):
    monkeypatch.setattr(parsers, "find_spec", lambda name: None)
    with pytest.raises(MissingParserError, match=f"{re.escape(sys.executable)}.*{commands}"):
        load()


@pytest.mark.parametrize(
    ("texts", "parser", "message"),
    [
        ("One.", "spacy", "list of texts"),
        (["One.", " "], "spacy", "text 1"),
        (["One."], "nltk", "parser must"),
    ],
)
def test_bad_input(texts, parser, message):
    with pytest.raises(ValueError, match=message):
        parse(texts, parser, cache=False)


@pytest.mark.parsers
def test_a_missing_model_gives_the_command(stanza_tiny, spacy_small, tmp_path):
    with pytest.raises(MissingParserError, match="spacy download xx_no_such_model"):
        spacy_pipeline("xx_no_such_model")
    with pytest.raises(MissingParserError, match=r"stanza.Pipeline\('en', processors='tokenize.*dir="):
        stanza_pipeline(coref=False, dir=str(tmp_path))


@pytest.mark.parsers
def test_stanza_gives_its_own_heads_and_phrases(stanza_tiny):
    for text, paragraph in zip(TEXTS, parse(TEXTS, stanza_tiny, cache=False), strict=True):
        assert paragraph.text == text
        for ours, theirs in zip(paragraph.sentences, stanza_tiny(text).sentences, strict=True):
            assert [(w.form, w.head + 1) for w in ours.words] == [(w.text, w.head) for w in theirs.words]
            assert ours.phrases.label == "ROOT"
        assert len(extended_trees(paragraph, form="phrase")) >= len(paragraph)


def chains(*entities):
    from stanza.models.coref.coref_chain import CorefChain, CorefMention

    return [CorefChain(i, [CorefMention(*m) for m in entity], "", 0) for i, entity in enumerate(entities)]


@pytest.mark.parsers
def test_stanza_coreference_chains(stanza_tiny):
    document = stanza_tiny(TEXTS[0])
    document.sentences[1].empty_words.append(document.sentences[1].words[0])
    zero, crossing, repeated = (1, (0, 1), (0, 1)), (0, 3, 5), (1, 0, 1)
    document.coref = chains([(0, 2, 4), crossing, (1, 0, 1), zero], [(0, 0, 1), repeated])
    paragraph = from_stanza(document)
    assert [(paragraph.text_of(a.source), paragraph.text_of(a.target)) for a in paragraph.arcs] == [
        ("It", "an office")
    ]


@pytest.mark.parsers
def test_stanza_coreference_stays_in_its_text_and_survives_the_cache(stanza_tiny, monkeypatch, tmp_path):
    class FirstAndLastWord:
        def process(self, document):
            last = len(document.sentences) - 1, len(document.sentences[-1].words) - 1
            document.coref = chains([(0, 0, 1), (*last, last[1] + 1)])
            return document

    monkeypatch.setitem(stanza_tiny.processors, "coref", FirstAndLastWord())
    paragraphs = parse(TEXTS, stanza_tiny, cache=tmp_path)
    assert [[p.text_of(a.target) for a in p.arcs if a.kind == "coref"] for p in paragraphs] == [
        ["I"],
        ["Owls"],
    ]
    monkeypatch.setattr(FirstAndLastWord, "process", None)
    assert parse(TEXTS, stanza_tiny, cache=tmp_path) == paragraphs


@pytest.mark.parsers
def test_spacy_with_rule_based_arcs(spacy_small):
    (paragraph,) = parse(
        ["\ufeffI rent an\r\n  office.  It is cheap, because it isn't new.\n"], "spacy", cache=False
    )
    assert paragraph.text == TEXTS[0]
    arcs = [(a.relation, paragraph.text_of(a.source), paragraph.text_of(a.target)) for a in paragraph.arcs]
    assert ("", "It", "an office") in arcs
    assert ("causal-cause", "because it is n't new .", "It is cheap ,") in arcs
    assert not parse(TEXTS, spacy_small, cache=False, rules=False)[0].arcs
    assert from_spacy(spacy_small("Owls  hunt.\n\nBats do too. ")).text == "Owls hunt. Bats do too."


@pytest.mark.parsers
def test_the_cache_spares_the_parser_and_heals(spacy_small, monkeypatch, tmp_path):
    seen = []
    monkeypatch.setattr(parsers, "from_spacy", lambda doc: seen.append(doc.text) or from_spacy(doc))
    first = parse(TEXTS * 2, spacy_small, cache=tmp_path)
    assert parse(TEXTS * 2, spacy_small, cache=tmp_path) == first
    assert seen == TEXTS
    for path in tmp_path.iterdir():
        path.write_text("damaged")
    assert parse(TEXTS * 2, spacy_small, cache=tmp_path) == first
    with spacy_small.select_pipes(disable=["lemmatizer"]):
        assert parse(TEXTS * 2, spacy_small, cache=tmp_path) != first
    assert seen == TEXTS * 3


@pytest.mark.parsers
def test_a_long_parse_shows_progress(spacy_small, monkeypatch, capsys):
    monkeypatch.setattr("tk_lib.common.progress.QUIET_SECONDS", 0)
    monkeypatch.setattr("tqdm.tqdm", partial(tqdm, disable=False))
    monkeypatch.setattr("tqdm.tqdm.format_interval", tqdm.format_interval, raising=False)
    parse(TEXTS, spacy_small, cache=False)
    assert "Parsing" in "".join(capsys.readouterr())


@pytest.mark.parsers
@pytest.mark.parametrize("name", ["stanza_tiny", "spacy_small"])
def test_a_blank_line_ends_a_sentence_unless_the_text_is_one(name, request, tmp_path):
    pipeline, text = request.getfixturevalue(name), "The plan\r\n \r\nowls hunt\nat night. Bats do too."
    (whole,) = parse([text], pipeline, cache=tmp_path, one_sentence=True)
    assert [s.text for s in whole.sentences] == ["The plan owls hunt at night. Bats do too."]
    (parted,) = parse([text], pipeline, cache=tmp_path)
    assert [s.text for s in parted.sentences] == ["The plan", "owls hunt at night.", "Bats do too."]


@pytest.mark.parsers
def test_spacy_with_a_tokenizer_of_ones_own_and_spans(spacy_small, monkeypatch, tmp_path):
    from spacy.tokens import Doc

    document = spacy_small("Owls hunt at night. Bats do too.")
    assert from_spacy(list(document.sents)[1]).sentences == from_spacy(document).sentences[1:]
    assert from_spacy(document[2:4]).text == "at night"
    for split, count in [(str.split, 3), (str.splitlines, 1)]:
        own = lambda line, split=split: Doc(spacy_small.vocab, words=split(line))  # noqa: E731
        monkeypatch.setattr(spacy_small, "tokenizer", own)
        assert len(parse(["Goats don't climb."], spacy_small, cache=tmp_path)[0].sentences[0]) == count


@pytest.mark.parsers
@pytest.mark.parametrize("function", [parse, spacy_pipeline, from_spacy])
def test_the_examples_that_need_spacy(spacy_small, function):
    source = function.__doc__.replace("# doctest: +SKIP", "")
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(source, {}, "example", None, 0))
    assert (result.failed, result.attempted) == (0, 2)
