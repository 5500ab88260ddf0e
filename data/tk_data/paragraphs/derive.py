"""Parse texts.toml into parses.conllu: `python -m tk_data.paragraphs.derive`.

The stored parses are by spaCy 3.8 with en_core_web_sm 3.8 (MIT licence), and are not corrected.
"""

from dataclasses import replace

from tk_lib.text import parse, write_conllu

from .written import PARSES, texts


def main() -> None:
    topics, _, raw = zip(*texts(), strict=True)
    parsed = parse(raw, "spacy", cache=False, rules=False)
    write_conllu([replace(p, document=topic) for p, topic in zip(parsed, topics, strict=True)], PARSES)


if __name__ == "__main__":
    main()
