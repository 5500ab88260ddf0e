import hashlib
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

import tk_data
from tk_data import derive, downloads
from tk_lib import Tree


def hosts(pattern, tree, node, part=0):
    """Every way to lay the pattern at a node, as the tree's nodes in the pattern's order."""
    if pattern.labels[part] != tree.labels[node]:
        return []
    ways = [((node,), -1)]
    for wanted in pattern.child_nodes[part]:
        ways = [
            (way + more, child)
            for way, last in ways
            for child in tree.child_nodes[node]
            if child > last
            for more in hosts(pattern, tree, child, wanted)
        ]
    return [way for way, _ in ways]


def embeddings(pattern, tree):
    return [way for node in range(len(tree)) for way in hosts(pattern, tree, node)]


@pytest.mark.parametrize("patterns", [tk_data.CLASS_PATTERNS, [Tree.parse("(A B)"), Tree.parse("(C D)")]])
def test_only_positives_hold_both_patterns(patterns):
    trees, labels = tk_data.planted_trees(1, per_class=200, patterns=patterns)
    assert [all(embeddings(pattern, tree) for pattern in patterns) for tree in trees] == labels
    assert {len(tree) for tree in trees} == set(range(30, 51))


def test_size_shape_and_label_counts_say_nothing_of_the_class():
    trees, _ = tk_data.planted_trees(2, per_class=500)
    counts = [
        [len(t), max(t.depths), t.arities.count(0), *map(t.labels.count, tk_data.LABELS)] for t in trees
    ]
    positives, negatives = np.split(np.array(counts), 2)
    error = np.sqrt((positives.var(axis=0) + negatives.var(axis=0)) / 500)
    assert np.all(abs(positives.mean(axis=0) - negatives.mean(axis=0)) < 4 * error)


@pytest.mark.parametrize("patterns", [tk_data.MARK_PATTERNS, [Tree.parse("(A C)"), Tree.parse("(C B B)")]])
def test_marks_are_exactly_the_nodes_in_a_pattern(patterns):
    for tree, marks in zip(*tk_data.planted_marks(3, n_trees=200, patterns=patterns), strict=True):
        found = {way[p.labels.index("C")] for p in patterns for way in embeddings(p, tree)}
        assert marks and marks == sorted(found)


def test_the_seed_alone_decides():
    assert tk_data.planted_trees(4) == tk_data.planted_trees(4) != tk_data.planted_trees(5)
    assert tk_data.planted_marks(4) == tk_data.planted_marks(4) != tk_data.planted_marks(5)


def test_label_noise():
    trees, _ = tk_data.planted_trees(0)

    def changes(noisy):
        assert [tree.arities for tree in noisy] == [tree.arities for tree in trees]
        pairs = [zip(a.labels, b.labels, strict=True) for a, b in zip(trees, noisy, strict=True)]
        return [(old, new) for pair in pairs for old, new in pair if old != new]

    rate = len(changes(tk_data.noisy_labels(trees, 0.3))) / sum(map(len, trees))
    assert rate == pytest.approx(0.3, abs=0.03)
    assert set(changes(tk_data.noisy_labels(trees, 0.5, into={"A": ["x", "y"]}))) == {("A", "x"), ("A", "y")}


def test_shipped_manuals():
    assert Counter(tk_data.libreoffice()[1]) == {"swriter": 134, "scalc": 97}
    trees, marks = tk_data.gimp()
    assert [tree.labels[node] for tree, (node,) in zip(trees, marks, strict=True)] == ["img"] * 69
    assert sum(tree.labels.count("img") for tree in trees) == 1115
    assert len(set(tk_data.page_names("gimp"))) == 69


def test_a_draw_never_has_both_translations_of_a_page():
    _, labels, pages = tk_data.apache()
    for seed in range(20):
        drawn = tk_data.balanced_draw(labels, 30, seed, groups=pages)
        assert Counter(labels[i] for i in drawn) == {"en": 30, "ja": 30}
        assert len({pages[i] for i in drawn}) == 60
    with pytest.raises(ValueError, match="'ja' has 60"):
        tk_data.balanced_draw(labels, 61)


def test_deriving_keeps_pages_with_one_dialog_among_many_images(tmp_path):
    folder = tmp_path / "gimp/2.0/help/en"
    folder.mkdir(parents=True)
    dialog, icon = "<img src=x/a-dialog.png alt=secret>", "<img src=dialogs/icon.png>"
    for name, page in {
        "one": icon * 11 + dialog,
        "few": icon + dialog,
        "two": icon * 11 + dialog * 2,
    }.items():
        (folder / f"{name}.html").write_text(page)
    assert list(derive.gimp(tmp_path)) == [("one.html", "14", Tree.from_html("<img>" * 12))]


@pytest.fixture
def downloaded():
    if absent := tk_data.missing():
        pytest.skip(f"needs the data sets {absent}: run tk_data.fetch_all(), or set TK_DATA")


@pytest.mark.parametrize(
    "name, split, digest",
    [
        ("questions", "train", "b9d88c1bcf870570"),
        ("questions", "test", "af9cf38af2e99e44"),
        ("inex2005", "train", "bc59c8ecc0ef44c2"),
        ("inex2005", "test", "56d0e14a17fc0126"),
    ],
)
def test_real_trees_equal_the_reference(downloaded, name, split, digest):
    """The digests are of the same files as another converter wrote them."""
    lines = (f"{label}\t{tree}\n" for tree, label in zip(*getattr(tk_data, name)(split), strict=True))
    assert hashlib.sha256("".join(lines).encode()).hexdigest()[:16] == digest


def test_real_documents(downloaded):
    pages, marks = tk_data.bookshop()
    assert [page.element(node).tag for page, (node,) in zip(pages, marks, strict=True)] == ["img"] * 54
    assert [d.group for d in tk_data.gum()] == [d.group for d in tk_data.gum(".ptb")]
    assert (len(tk_data.gum()), len({d.label for d in tk_data.gum()})) == (114, 6)
    assert Counter(d.label for d in tk_data.design_meta()) == {"design": 82, "meta": 82}


def test_real_pairs_and_records(downloaded):
    records, labels = tk_data.questions_kelp("test")
    assert labels == tk_data.questions("test")[1] and set(records[0]) == {"quest", "lct", "grct"}
    assert [len(tk_data.sick(split)[0]) for split in ("train", "dev", "test")] == [4500, 500, 4927]
    pairs, right = tk_data.answers("test")
    kinds = Counter(question for question, _ in {(q, y) for (q, _), y in zip(pairs, right, strict=True)})
    assert (len(pairs), list(kinds.values()).count(2)) == (1517, 68)
    with pytest.raises(ValueError, match="split is one of"):
        tk_data.questions_kelp("dev")


CONTENT = b"7:1(2($) 3(4($)))\n"


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback host of one small data set. `faults` says how its next answers go wrong."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            host.requests.append(self.path)
            fault = host.faults.pop(0) if host.faults else None
            self.send_response(200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write({"cut": CONTENT[:5], "wrong": CONTENT[::-1], None: CONTENT}[fault])

        def log_message(self, *args):
            pass

    host = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    host.requests, host.faults = [], []
    header = downloads.LISTING.read_text(encoding="utf-8").splitlines()[0]
    row = [
        "inex2005",
        "owner/repo",
        "abc123",
        "a b.tree",
        hashlib.sha256(CONTENT).hexdigest(),
        "",
        "",
        "train",
    ]
    (tmp_path / "listing.tsv").write_text(header + "\n" + "\t".join(row) + "\n")
    monkeypatch.setattr(downloads, "LISTING", tmp_path / "listing.tsv")
    monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{host.server_port}")
    monkeypatch.setattr(downloads, "RETRIES", 0)
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
    monkeypatch.delenv("TK_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=host.serve_forever, args=[0.01], daemon=True).start()
    yield host
    host.shutdown()
    host.server_close()


LOADED = ([Tree.parse("(1 2 (3 4))")], ["7"])


def test_a_file_is_downloaded_once_and_again_if_damaged(server):
    assert (tk_data.missing(), server.requests) == (["inex2005"], [])
    assert tk_data.inex2005() == tk_data.inex2005() == LOADED
    assert (tk_data.missing(), server.requests) == ([], ["/owner/repo/abc123/a%20b.tree"])
    (tk_data.data_folder() / "owner/repo/a b.tree").write_text("damaged")
    assert tk_data.missing() == ["inex2005"] and tk_data.inex2005() == LOADED


@pytest.mark.parametrize("fault", ["cut", "wrong"])
def test_a_bad_download_leaves_nothing_behind(server, fault):
    server.faults = [fault]
    with pytest.raises(tk_data.DataError, match="(?s)could not download.*inex2005.*TK_DATA"):
        tk_data.inex2005()
    assert not [path for path in tk_data.data_folder().rglob("*") if path.is_file()]
    assert tk_data.inex2005() == LOADED


def test_a_download_is_as_readable_as_its_folder(server):
    (path,) = downloads.fetch(downloads.listed())
    assert path.stat().st_mode & 0o777 == path.parent.stat().st_mode & 0o666


def test_a_cut_connection_is_tried_again(server, monkeypatch):
    monkeypatch.setattr(downloads, "RETRIES", 1)
    server.faults = ["cut"]
    assert tk_data.inex2005() == LOADED and len(server.requests) == 2


def test_tk_data_serves_in_place_of_the_network(server, monkeypatch, tmp_path):
    monkeypatch.setenv("TK_DATA", str(tmp_path / "lab"))
    with pytest.raises(tk_data.DataError, match="TK_DATA.*is not there"):
        tk_data.inex2005()
    assert server.requests == []
    assert tk_data.fetch_all() == tmp_path / "lab" and tk_data.inex2005() == LOADED
    (tmp_path / "lab/owner/repo/a b.tree").write_text("damaged")
    with pytest.raises(tk_data.DataError, match="wrong SHA-256"):
        tk_data.inex2005()
    assert len(server.requests) == 1
