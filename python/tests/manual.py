"""Reads the README and the pages under docs/: their fenced blocks, links and anchors."""

import re
from dataclasses import dataclass

from support import ROOT

_FENCE = re.compile(r"^[ >]*(```+|~~~+)(.*)\n((?:.*\n)*?)[ >]*\1 *$", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"


def pages():
    """Paths from the repository's root."""
    return [
        "README.md",
        "CHANGELOG.md",
        *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md")),
    ]


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page):
    text = read(page)
    return [
        Block(page, text.count("\n", 0, fence.start()) + 1, fence[2].strip(), fence[3])
        for fence in _FENCE.finditer(text)
    ]


def prose(page):
    return _FENCE.sub("", read(page))


def links(page):
    """The targets of relative links and of pictures."""
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [target for target in targets if not re.match(r"[a-z]+:", target)]


def anchors(page):
    """As GitHub makes them from headings."""
    found = []
    for heading in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE):
        stem = anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{stem}-{repeats}"
        found.append(anchor)
    return found
