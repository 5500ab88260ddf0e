"""Rebuild the shipped skeletons from Debian 12's packages.

    apt-get download libreoffice-help-en-us apache2-doc gimp-help-en
    for deb in *.deb; do dpkg-deb -x "$deb" unpacked; done
    python -m tk_data.derive unpacked

Each row of a skeleton file is a page's name, its label or marked node, and its tree.
"""

import argparse
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from tk_lib import Tree
from tk_lib.readers import Page

from .manuals import SHIPPED

Rows = Iterator[tuple[str, str, Tree]]
DIALOG = re.compile(r"(dialog|options)[^/]*$")


def libreoffice(share: Path) -> Rows:
    for program in ("swriter", "scalc"):
        for name, page in _pages(share / "libreoffice/help/en-US/text" / program / "guide"):
            yield f"{program}/{name}", program, page.tree


def apache(share: Path) -> Rows:
    for language in ("en", "ja"):
        for name, page in _pages(share / "doc/apache2-doc/manual" / language):
            if 200 <= len(page.tree) <= 1000:
                yield name, language, page.tree


def gimp(share: Path) -> Rows:
    for name, page in _pages(share / "gimp/2.0/help/en"):
        images = page.select("img")
        dialogs = [node for node in images if DIALOG.search(page.element(node).attributes.get("src", ""))]
        if len(images) >= 12 and len(dialogs) == 1:
            yield name, str(dialogs[0]), page.tree


def copy_apache_modules(share: Path, output: Path) -> None:
    """The first thirty short pages about modules are shipped whole."""
    output.mkdir(exist_ok=True)
    pages = sorted((share / "doc/apache2-doc/manual/en/mod").glob("mod_*.html"))
    for path in [path for path in pages if path.stat().st_size < 14_000][:30]:
        shutil.copyfile(path, output / path.name)


def _pages(folder: Path) -> Iterator[tuple[str, Page]]:
    if not folder.is_dir():
        raise SystemExit(f"{folder} is missing: unpack all three packages into one folder")
    for name in sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.html")):
        if not (folder / name).is_symlink():  # an untranslated page is a link to the English one
            yield name, Page.from_html((folder / name).read_bytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("unpacked", type=Path, help="the folder that the packages were unpacked into")
    parser.add_argument("--output", type=Path, default=SHIPPED)
    arguments = parser.parse_args()
    copy_apache_modules(arguments.unpacked / "usr/share", arguments.output / "apache_modules")
    for manual in (libreoffice, apache, gimp):
        rows = [
            f"{name}\t{label}\t{tree}\n" for name, label, tree in manual(arguments.unpacked / "usr/share")
        ]
        (arguments.output / f"{manual.__name__}.tsv").write_text(
            "".join(rows), encoding="utf-8", newline="\n"
        )
        print(f"{manual.__name__}: {len(rows)} pages")


if __name__ == "__main__":
    main()
