import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support

from tk_course.tables.study import Result, Study
from tk_course.tables.text_table import BOTH, PLAIN, RANDOM, TextStudy
from tk_data.design import design_paragraphs
from tk_data.paragraphs import landlord_or_tenant
from tk_lib.common import progress

GROUPS = [item // 4 for item in range(120)]
LABELS = ["abc"[group % 3] for group in GROUPS]


def test_folds_keep_groups_whole_and_classes_even():
    study = Study(LABELS, GROUPS)
    assert len(set(zip(GROUPS, study.folds, strict=True))) == 30
    assert all(list(np.bincount(study.y[study.folds == fold])) == [8, 8, 8] for fold in range(5))


def test_scores_agree_with_scikit_learn():
    guesses = np.random.default_rng(0).integers(3, size=120)
    study = Study(LABELS, GROUPS)
    expected = 100 * np.array(precision_recall_fscore_support(study.y, guesses, average=None)[:3])
    assert study.scores(guesses) == pytest.approx(expected.mean(axis=1))
    assert Study(LABELS, GROUPS, "b").scores(guesses) == pytest.approx(expected[:, 1])


def test_a_fold_has_no_say_in_its_own_setting():
    study = Study(LABELS, GROUPS)

    def right_only_on(fold):
        def classify(train, test):
            assert not set(study.groups[train]) & set(study.groups[test])
            return (study.y[test] + (study.folds[test] != fold)) % 3

        return classify

    result = study.tune({str(fold): right_only_on(fold) for fold in range(5)})
    assert all(name != str(fold) for fold, name in enumerate(result.chosen))
    assert study.f(result) == 0


def test_intervals_resample_groups_not_items():
    whole, apart = Study(LABELS, GROUPS), Study(LABELS, range(120))
    result = Result(np.where(np.array(GROUPS) % 4, whole.y, (whole.y + 1) % 3), [])
    low, high = whole.interval(result)
    assert low < whole.f(result) < high
    assert high - low > 1.7 * np.ptp(apart.interval(result))
    assert whole.interval(result, minus=result) == (0, 0)


def test_tfidf_learns_nothing_from_test_items():
    paragraphs, labels, groups = landlord_or_tenant(pairs=10)
    train = np.arange(10)
    grams = [TextStudy(paragraphs[:n], labels[:n], groups[:n]).tfidf_grams() for n in (12, 20)]
    for terms, gram in grams[0].items():
        assert gram(train) == pytest.approx(grams[1][terms](train)[:12, :12])


def test_each_row_gets_its_own_arcs():
    paragraphs, labels, groups = landlord_or_tenant(pairs=10)
    study = TextStudy(paragraphs, labels, groups)
    plain, both, shuffled = (study.tree_grams(row)["partial"] for row in (PLAIN, BOTH, RANDOM))
    assert plain[0, 1] == pytest.approx(1) and both[0, 1] < 1 - 1e-6
    assert not np.allclose(both, shuffled)
    rows = study.table(study.keyword_rows() | study.tree_rows() | study.control_rows()).rows
    assert len(rows) == 9 and rows[BOTH]["paper", "F"] == "83.62 ± 2.7"


@pytest.mark.downloads
def test_the_design_documents_get_their_words_back():
    paragraphs, labels, projects = design_paragraphs()
    assert (len(paragraphs), labels.count("design"), len(set(projects))) == (2237, 1352, 40)
    assert len({paragraph.text for paragraph in paragraphs}) == len(paragraphs)
    words = [word for paragraph in paragraphs for sentence in paragraph.sentences for word in sentence.words]
    assert {word.form for word in words if word.xpos == "PRP$"} >= {"its", "their", "your"}
    assert {word.lemma for word in words if word.form == "were"} == {"be"}


def test_a_long_table_shows_one_progress_bar_that_keeps_moving(monkeypatch):
    drawn = []
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress.Progress, "_draw", lambda bar, _: drawn.append((bar.name, bar._share())))
    assert len(TextStudy(*landlord_or_tenant(pairs=10)).all_rows()) == 9
    names, shares = zip(*drawn, strict=True)
    assert set(names) == {"Table 1"}
    assert max(np.diff([0, *shares])) < 0.1 and shares[-1] == 1


def test_dealing_again_changes_only_the_folds():
    study = Study(LABELS, GROUPS)
    before, other = study.folds.copy(), study.dealt_again(1)
    assert list(study.folds) == list(before) != list(other.folds)
    assert len(set(zip(GROUPS, other.folds, strict=True))) == 30
