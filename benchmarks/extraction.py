"""Extraction by example on twelve real sites, beside autoscraper and a baseline that has no kernel.

autoscraper gets a row if it is installed: pip install autoscraper==1.1.14 beautifulsoup4==4.12.3
"""

import gc
import time
import tracemalloc
from collections import Counter, defaultdict
from importlib.util import find_spec
from math import log

import numpy as np
from workloads import Rows, Setup, duration

import tk_data
from tk_lib import Extractor
from tk_lib.marking import Outline
from tk_lib.marking.outline import ancestry, names
from tk_lib.marking.sketches import shape
from tk_lib.readers import parse_html

PAGES = 10  # of each site, so that the bookshop counts no more than the others


class WeightedClues:
    """The baseline. A run of text scores for each clue that it shares with the taught values.

    A clue weighs more if it is rare on its page. Text that all taught pages have is never a value, and a
    page that has little of that text belongs to another site.
    """

    def clues(self, page):
        texts = ["", "", *(page.texts[run] for run in page.runs), ""]
        for k, run in enumerate(page.runs):
            line = list(ancestry(page, run))[1:]
            tags, ranks = [page.tags[n] for n in line], [page.ranks[n] for n in [run, *line]]
            clues = [(*tags[:n],) for n in (1, 2, 4, 99)] + [(*tags[:n], *ranks[: n + 1]) for n in (1, 3, 99)]
            clues += [(*names(page, node), page.tags[node]) for node in line[:3]]
            clues += [texts[k], texts[k + 1], texts[k + 1], texts[k + 3], shape(texts[k + 2][:60])]
            yield texts[k + 2], list(enumerate(clues))

    def fit(self, pages, examples):
        pages = [list(self.clues(Outline(page))) for page in pages]
        counts = [Counter(clue for _, clues in page for clue in clues) for page in pages]
        self.template = set.intersection(*({text for text, _ in page} for page in pages))
        self.template -= {value for example in examples for value in example.values()}
        self.weights = defaultdict(Counter)
        for field in {field for example in examples for field in example}:
            found = [
                [
                    {c: 1 / (1 + log(count[c])) for c in clues}
                    for text, clues in page
                    if text == example[field]
                ]
                for page, count, example in zip(pages, counts, examples, strict=True)
                if field in example
            ]
            votes = Counter(clue for places in found for clue in set().union(*places))
            for places in filter(None, found):  # of several occurrences, the one that other pages agree with
                self.weights[field].update(max(places, key=lambda p: sum(votes[c] ** 2 * p[c] for c in p)))
        return self

    def predict(self, pages):
        return [self.read(list(self.clues(Outline(page)))) for page in pages]

    def read(self, runs):
        is_ours = len(self.template & {text for text, _ in runs}) > 0.1 * len(self.template)
        runs = [(text, clues) for text, clues in runs if is_ours and text not in self.template]
        values = {}
        for field, weights in self.weights.items():
            scores = ((sum(weights.get(clue, 0) for clue in clues), text) for text, clues in runs)
            score, text = max(scores, key=lambda pair: pair[0], default=(0, None))
            values[field] = text if score > 0.3 * weights.total() else None
        return values


class Autoscraper:
    """Its exact rules, which do better here than its similar ones. Where they disagree, most votes win."""

    def fit(self, pages, examples):
        from autoscraper import AutoScraper

        self.scraper = AutoScraper()
        for page, example in zip(pages, examples, strict=True):
            self.scraper.build(html=page, wanted_dict={f: [v] for f, v in example.items()}, update=True)
        return self

    def predict(self, pages):
        results = [
            self.scraper.get_result_exact(html=page, group_by_alias=True, unique=False) for page in pages
        ]
        return [
            {
                field: " ".join(Counter(found).most_common(1)[0][0].split())
                for field, found in result.items()
                if found
            }
            for result in results
        ]


def without(page: str, values: list[str]) -> str:
    """The page without any run of text that is one of the values."""
    document = parse_html(page)
    for node in list(document.root.traverse(include_text=True)):
        if node.is_text_node and " ".join(node.text_content.split()) in values:
            node.decompose()
    return document.html


def processor_time(call, *arguments):
    gc.collect()
    began = time.process_time()
    return call(*arguments), time.process_time() - began


def measure(method, pages, truths, strangers, scores) -> None:
    """Add one site's scores, one for each field, and its times."""
    examples = [{field: values[0] for field, values in truth.items() if values} for truth in truths]

    def add(name, found, truths):
        for field in examples[0]:
            pairs = [(one.get(field), truth[field]) for one, truth in zip(found, truths, strict=True)]
            scores[name].append(np.mean([value in right for value, right in pairs if right]))

    add("Taught on 1 page", method().fit(pages[:1], examples[:1]).predict(pages[1:]), truths[1:])
    model, seconds = processor_time(method().fit, pages[:3], examples[:3])
    scores["Teaching 3 pages"].append(seconds)
    new, truths = pages[3:], truths[3:]
    found, seconds = processor_time(lambda: [model.predict([page])[0] for page in new])
    scores["A page"].append(seconds / len(new))
    add("On 3 pages", found, truths)
    add("After a redesign", model.predict([tk_data.redesign(page, len(pages[0])) for page in new]), truths)
    elsewhere = model.predict(strangers)
    for field in examples[0]:
        lacking = [
            without(page, truth[field]) for page, truth in zip(new, truths, strict=True) if truth[field]
        ]
        scores["None if deleted"].append(np.mean([one.get(field) is None for one in model.predict(lacking)]))
        scores["None on other sites"].append(np.mean([one.get(field) is None for one in elsewhere]))


def extraction(setup: Setup) -> Rows:
    catalogues = tk_data.catalogues()
    sites = {
        name: [parse_html(p.read_bytes()).html for p in site.pages[:PAGES]]
        for name, site in catalogues.items()
    }
    methods = {"`Extractor`": Extractor, "Weighted clues, no kernel": WeightedClues}
    if find_spec("autoscraper"):
        methods["autoscraper"] = Autoscraper
    for title, method in methods.items():
        method().fit(["<p>a<p>b"], [{"x": "a"}]).predict(["<p>c"])  # loads its code
        scores = defaultdict(list)
        for name, pages in sites.items():
            strangers = [other[0] for key, other in sites.items() if key != name]
            measure(method, pages, catalogues[name].values[:PAGES], strangers, scores)
        times = {name: duration(np.mean(scores.pop(name))) for name in ("A page", "Teaching 3 pages")}
        yield {"": title} | {name: f"{np.mean(values):.3f}" for name, values in scores.items()} | times


def lists(setup: Setup) -> Rows:
    def books(count):
        return [{"title": f"Book {k}", "link": f"/b{k}", "price": f"{k}.50"} for k in range(count)]

    def page(count):
        item = "<li><a href={link}>{title}</a> <span class=price>{price}</span></li>"
        return "<h1>Books</h1><ul>" + "".join(item.format(**book) for book in books(count))

    extractor = Extractor().fit([page(5)], [{"books": books(2)}])
    for count in (2_000, 20_000):
        [found], seconds = processor_time(extractor.predict, [page(count)])
        assert found["books"] == books(count)
        tracemalloc.start()
        extractor.predict([page(count)])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield {"Records of three fields": count, "Time": duration(seconds), "Memory": f"{peak / 1e6:.0f} MB"}
