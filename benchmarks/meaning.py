"""What word vectors, records and pairs give on real tasks. It prints the tables of docs/meaning.md.

    python benchmarks/meaning.py [questions] [answers] [sick] [paragraphs] [speed] [--cache FOLDER]

It needs the downloads and the extra `vectors`; answers and sick also need spaCy. Each row's weights and C
are chosen on training or development data, and only that choice meets the test set.
"""

import argparse
import re
from collections import Counter, defaultdict
from functools import cache
from itertools import product
from time import process_time
from timeit import Timer

import numpy as np
from joblib import Memory
from sklearn import config_context
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.metrics import average_precision_score
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

import tk_data
from tk_course.tables import real_corpora
from tk_course.tables.text_table import BOTH, PLAIN, TFIDF, TextStudy
from tk_data.design import design_paragraphs
from tk_data.paragraphs import design_or_meta
from tk_lib import (
    BagOfLabelsKernel,
    FieldKernel,
    PairKernel,
    PartialTreeKernel,
    VectorKernel,
    VectorSimilarity,
    extended_trees,
    text,
    word_similarity,
)
from tk_lib.learners import svm

embed = text.embed  # main() may put a cache around it
# TrecQA's stand-ins, which a parser would take for words.
ESCAPES = {"<num>": "10", "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]"}


def sums(**weights):
    """Every weighted sum of these parts. A part's weights are a number or a list of numbers."""
    grid = product(*(np.atleast_1d(choices).tolist() for choices in weights.values()))
    return [{part: w for part, w in zip(weights, row, strict=True) if w} for row in grid]


def compare(records, y, train, folds, test, kernels, rows, learn, costs, score, *rivals):
    """Print each row's test score, and its lead over each of the rows `rivals`, with a 95% interval.

    A row is a list of sums of `kernels`. `folds` are pairs of training and held-out positions, all before
    the positions `test`. `score(predictions, positions)` gives a measure, and the independent units
    (questions or pairs) that it is taken over, from which the bootstrap draws.
    """
    known, new = records[: test[0]], records[test[0] :]
    inner = cache(lambda part: kernels[part].gram(known).astype(np.float32))
    outer = cache(lambda part: kernels[part].gram(new, known[: len(train)]))
    results = {}
    for name, candidates in rows.items():
        trials = []
        for weights in candidates:
            gram = sum(weight * inner(part) for part, weight in weights.items())
            cuts = [(gram[np.ix_(a, a)], y[a], gram[np.ix_(b, a)]) for a, b in folds]
            for cost in costs:
                guesses = np.concatenate([learn(*cut, cost) for cut in cuts])
                measure, units = score(guesses, np.concatenate([held for _, held in folds]))
                trials.append((measure(units), units, weights, cost))
        _, held_out, weights, cost = max(trials, key=lambda trial: trial[0])
        gram = sum(weight * inner(part) for part, weight in weights.items())[np.ix_(train, train)]
        guesses = learn(gram, y[train], sum(weight * outer(part) for part, weight in weights.items()), cost)
        results[name] = held_out, *score(guesses, test), f"{weights}, C = {cost}"
    titles = ["Method", "Held out", f"Its lead over {rivals[-1]}", "Test"]
    titles += [*(f"Its lead over {rival}" for rival in rivals), "Chosen"]
    print("| " + " | ".join(titles) + " |\n" + "|---" * len(titles) + "|")
    for name, (held_out, measure, units, chosen) in results.items():
        cells = [name, f"{measure(held_out):.3f}", lead(measure, held_out, results[rivals[-1]][0])]
        cells += [f"{measure(units):.3f}", *(lead(measure, units, results[rival][2]) for rival in rivals)]
        print("| " + " | ".join([*cells, chosen]) + " |", flush=True)


def lead(measure, ours, theirs):
    draws = np.random.RandomState(0).randint(len(ours), size=(2000, len(ours)))
    low, high = np.percentile([measure(ours[draw]) - measure(theirs[draw]) for draw in draws], [2.5, 97.5])
    return f"{measure(ours) - measure(theirs):+.3f} ({low:+.3f} to {high:+.3f})"


def questions():
    (known, classes), (new, truth) = tk_data.questions_kelp("train"), tk_data.questions_kelp("test")
    records, y, train = known + new, np.array(classes + truth), np.arange(len(known))
    texts = [record["quest"] for record in records]
    tfidf = TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\S+").fit(texts[: len(known)])
    openings = embed([" ".join(question.split()[:4]) for question in texts])
    for record, *vectors in zip(records, embed(texts), openings, tfidf.transform(texts), strict=True):
        record.update(zip(("sentence", "opening", "tfidf"), vectors, strict=True))
    words = word_similarity([record["lct"] for record in known])
    kernels = {name: FieldKernel(name, VectorKernel("rbf")) for name in ("sentence", "opening")}
    kernels["tfidf"] = FieldKernel("tfidf", VectorKernel())
    for form, decay in product(("lct", "grct"), (0.4, 0.7)):
        kernels[f"plain {form} {decay}"] = FieldKernel(form, PartialTreeKernel(decay))
        kernels[f"{form} {decay}"] = FieldKernel(form, PartialTreeKernel(decay, similarity=words))
    both = [{f"lct {decay}": 1, f"grct {decay}": [0, 0.3]} for decay in (0.4, 0.7)]
    rows = {
        "tf-idf": sums(tfidf=1),
        "sentence vectors": sums(sentence=1),
        "all but trees": sums(sentence=1, opening=[0, 0.5, 1], tfidf=[0, 0.5, 1]),
        "trees": [{name: 1} for name in kernels if name.startswith("plain")],
        "trees with word vectors": [row for trees in both for row in sums(**trees)],
        "and sentence vectors": [row for trees in both for row in sums(**trees, sentence=[0.25, 0.5, 1])],
        "and the opening's vector": [
            row for trees in both for row in sums(**trees, sentence=[0.25, 0.5], opening=[0.15, 0.3])
        ],
    }

    def learn(gram, labels, new, cost):
        names, numbers = np.unique(labels, return_inverse=True)
        machines = svm.train(gram, numbers, cost, tolerance=1e-5)  # TreeClassifier's solver
        return names[svm.decide(new, machines.coef, machines.bias).argmax(axis=1)]

    def score(guesses, positions):
        return np.mean, guesses == y[positions]

    folds = list(StratifiedKFold(3, shuffle=True, random_state=0).split(train, classes))
    test = np.arange(len(known), len(y))
    compare(
        records, y, train, folds, test, kernels, rows, learn, [10], score, "sentence vectors", "all but trees"
    )


def pair_records(load):
    """The pairs of all three splits as records, their targets, and each split's positions."""
    splits = [load(split) for split in ("train", "dev", "test")]
    pairs, y = [pair for part, _ in splits for pair in part], np.concatenate([y for _, y in splits])
    positions = np.split(np.arange(len(y)), np.cumsum([len(part) for part, _ in splits[:2]]))
    texts = sorted({half for pair in pairs for half in pair})
    tidy = [re.sub("|".join(ESCAPES), lambda match: ESCAPES[match[0]], half) for half in texts]
    parses = text.parse(tidy, "spacy", rules=False, one_sentence=True)
    sentence = {half: parse.sentences[0] for half, parse in zip(texts, parses, strict=True)}
    vector = dict(zip(texts, embed(tidy), strict=True))
    lemmas = {half: {word.spelling("lemma") for word in sentence[half].words} for half in texts}
    seen = {half for index in positions[0] for half in pairs[index]}
    counts = Counter(lemma for half in seen for lemma in lemmas[half])
    tree = cache(lambda half, form: text.sentence_tree(sentence[half], form, "tagged"))

    def overlap(a, b):
        """For all words, and without stop words: how many are shared, and their share of each side."""
        for left, right in (a, b), (a - ENGLISH_STOP_WORDS, b - ENGLISH_STOP_WORDS):
            for weight in (lambda word: 1), (lambda word: np.log(len(seen) / (1 + counts[word]))):
                both, *sides = (sum(map(weight, sorted(words))) for words in (left & right, left, right))
                yield from (both, *(both / max(side, 1) for side in sides))

    features = np.array([[*overlap(lemmas[a], lemmas[b]), vector[a] @ vector[b]] for a, b in pairs])
    features = StandardScaler().fit(features[positions[0]]).transform(features)
    records = []
    for (a, b), numbers in zip(pairs, features, strict=True):
        u, v = vector[a], vector[b]
        record = {form: text.tag_shared(tree(a, form), tree(b, form)) for form in ("chunk", "relation")}
        record |= {"overlap": numbers[:-1] / np.sqrt(12), "cosine": numbers[-1]}
        record |= {"difference": abs(u - v), "agreement": u * v}
        record |= {"shared": dict.fromkeys(sorted(lemmas[a] & lemmas[b]), 1)}
        records.append(record | {"unshared": dict.fromkeys(sorted(lemmas[a] ^ lemmas[b]), 1)})
    return pairs, records, y, positions


def pair_kernels(symmetric):
    kernels = {
        name: FieldKernel(name, VectorKernel("rbf", 0.5)) for name in ("overlap", "cosine", "difference")
    }
    kernels |= {name: FieldKernel(name, VectorKernel()) for name in ("agreement", "shared", "unshared")}
    kernels["overlap, linear"] = FieldKernel("overlap", VectorKernel(normalize=False))
    kernels["cosine, linear"] = FieldKernel("cosine", VectorKernel(normalize=False))
    # The trees' tags and words, without their structure.
    kernels["labels"] = FieldKernel("chunk", PairKernel(BagOfLabelsKernel(), "product", symmetric))
    for form, combine in product(("chunk", "relation"), ("sum", "product")):
        kernels[f"{form} {combine}"] = FieldKernel(form, PairKernel(PartialTreeKernel(), combine, symmetric))
    return kernels, [name for name in kernels if name.endswith(("sum", "product"))]


def answers():
    pairs, records, y, (train, dev, test) = pair_records(tk_data.answers)
    kernels, trees = pair_kernels(symmetric=False)
    features = [{f"overlap{kind}": [0.1, 1], f"cosine{kind}": [0.1, 1]} for kind in ("", ", linear")]
    rows = {
        "overlap": [{"overlap": 1}, {"overlap, linear": 1}],
        "overlap and vectors": [row for both in features for row in sums(**both, difference=[0, 1])],
        "all but trees": [row for both in features for row in sums(**both, difference=[0, 1], labels=[0, 1])],
        "chunk trees": [{name: 1} for name in trees if name.startswith("chunk")],
        "dependency trees": [{name: 1} for name in trees if name.startswith("relation")],
        "trees, overlap and vectors": [
            row for name, both in product(trees, features) for row in sums(**{name: 1}, **both)
        ],
    }

    def learn(gram, labels, new, cost):
        machine = SVC(kernel="precomputed", C=cost, class_weight="balanced")
        return machine.fit(gram, labels).decision_function(new)

    def score(guesses, positions):
        """The average precision of each question that has right and wrong answers."""
        by_question = defaultdict(list)
        for guess, position in zip(guesses, positions, strict=True):
            by_question[pairs[position][0]].append((y[position], guess))
        columns = [np.transpose(answers) for answers in by_question.values()]
        return np.mean, np.array([average_precision_score(*c) for c in columns if 0 < c[0].mean() < 1])

    compare(records, y, train, [(train, dev)], test, kernels, rows, learn, [0.1, 1], score, "all but trees")


def sick():
    _, records, y, (train, dev, test) = pair_records(tk_data.sick)
    kernels, trees = pair_kernels(symmetric=True)
    bags = {"shared": 0.3, "unshared": [0.3, 1], "overlap": [0.3, 1]}
    features = {"cosine": 1, "difference": [1, 3], "agreement": 0.3}
    rows = {
        "overlap and bags of words": sums(**bags),
        "vectors": sums(**features),
        "all but trees": sums(**bags, **features, labels=[0, 1]),
        "trees": [{name: 1} for name in trees],
        "trees and all else": [row for name in trees[1::2] for row in sums(**{name: 1}, **bags, **features)],
    }

    def learn(gram, scores, new, cost):
        return SVR(kernel="precomputed", C=cost, epsilon=0.2).fit(gram, scores).predict(new)

    def score(guesses, positions):
        return lambda units: np.corrcoef(units.T)[0, 1], np.column_stack([guesses, y[positions]])

    compare(
        records, y, train, [(train, dev)], test, kernels, rows, learn, [0.3, 1, 3], score, "all but trees"
    )


def paragraphs():
    """Galitsky and Lebedeva's Table 1, with and without word vectors."""
    tasks = {
        "model-written design paragraphs": (*design_or_meta(), "design"),
        "real design paragraphs": (*real_corpora.per_document(design_paragraphs(), 5), "design"),
        "GUM's genres, gold arcs": (*real_corpora.held_out_gum(), None),
    }
    options = {"form": "word", "words": "tagged", "within": False}
    for name, task in tasks.items():
        words = word_similarity([extended_trees(paragraph, (), **options) for paragraph in task[0]])
        exact = TextStudy(*task, **options)
        soft = TextStudy(*task, kernels={"soft": PartialTreeKernel(similarity=words)}, **options)
        before, after = exact.tree_rows([PLAIN]), soft.tree_rows([PLAIN, BOTH])
        leads = {
            "word vectors, over exact words": (after[PLAIN], before[PLAIN]),
            "extended, over plain; both with vectors": (after[BOTH], after[PLAIN]),
            f"word vectors, over {TFIDF}": (after[PLAIN], exact.svm(exact.tfidf_grams())),
        }
        print(exact.leads(leads, f"F on {name}."), end="\n\n", flush=True)


def speed():
    """The Gram matrix of the training questions' `lct` trees, on one thread. Embedding is not counted."""
    trees = [record["lct"] for record in tk_data.questions_kelp("train")[0]]
    words = sorted({label for tree in trees for label in tree.labels if label.startswith("LEX##")})
    spellings, tags = zip(*(word.removeprefix("LEX##").rsplit("::", 1) for word in words), strict=True)
    vectors = embed(spellings, centred=True)
    ways = {"exact words": lambda: None, "word vectors": lambda: VectorSimilarity(words, vectors, tags)}
    for name, similarity in ways.items():
        timer = Timer(
            lambda s=similarity: PartialTreeKernel(similarity=s(), n_jobs=1).gram(trees), timer=process_time
        )
        print(f"{name}: {min(timer.repeat(4, 1)):.2f} s")


def main():
    global embed
    sections = {section.__name__: section for section in (questions, answers, sick, paragraphs, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(sections))
    parser.add_argument("--cache", help="a folder in which to keep the sentence vectors")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(sections):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    embed = Memory(arguments.cache, verbose=0).cache(text.embed)
    for name in arguments.sections or sections:
        print(f"\n## {name}\n")
        with config_context(assume_finite=True):
            sections[name]()


if __name__ == "__main__":
    main()
