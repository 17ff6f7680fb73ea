"""The manual's links lead somewhere, and the code that docs/papers.md cites is where it says.

In docs/papers.md, anything in backticks with a slash is a path from the repository's root. In a table's Code
column, anything else in backticks is a name that the path before it defines.
"""

import ast
import re
from collections import Counter
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
CODE_COLUMN = 3  # Counted from 1.


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from headings: no punctuation, hyphens for spaces, and a number on repeats."""
    seen = Counter()
    for opening, heading in pairwise(tokens(page)):
        if opening.type == "heading_open":
            text = "".join(each.content for each in heading.children if each.type in ("text", "code_inline"))
            slug = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            yield f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1


def broken_links(page):
    for span in (span for token in tokens(page) for span in token.children or ()):
        link = span.attrGet("href") or span.attrGet("src")
        if not link or (url := urlsplit(link)).scheme or url.netloc:
            continue
        target = page.parent / unquote(url.path) if url.path else page
        into_page = url.fragment and target.suffix == ".md"
        if not target.exists() or (into_page and unquote(url.fragment) not in anchors(target)):
            yield unquote(link)


def definitions(body):
    """The functions, classes and constants of a module, and as `Class.member` those of its classes."""
    for node in body:
        match node:
            case ast.ClassDef(name=name):
                yield name
                yield from (f"{name}.{member}" for member in definitions(node.body))
            case ast.FunctionDef(name=name) | ast.AnnAssign(target=ast.Name(id=name)):
                yield name
            case ast.Assign(targets=[ast.Name(id=name)]):
                yield name


@cache
def names_in(path):
    """What a Python file defines, or any other file's words."""
    if not path.is_file():
        return set()
    text = path.read_text("utf-8")
    return set(definitions(ast.parse(text).body) if path.suffix == ".py" else re.findall(r"\w+", text))


def missing_code(page, root):
    column = 0
    for token in tokens(page):
        column = 0 if token.type == "tr_close" else column + (token.type == "td_open")
        path = ""
        for code in (span.content for span in token.children or () if span.type == "code_inline"):
            if "/" in code:
                path = code
                if not (root / path).exists():
                    yield path
            elif column == CODE_COLUMN and code not in names_in(root / path):
                yield f"{path}: {code}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_relative_link_and_anchor_resolves(page):
    assert list(broken_links(page)) == []


def test_the_code_that_the_papers_page_cites_exists():
    assert list(missing_code(ROOT / "docs/papers.md", ROOT)) == []


def test_only_the_broken_links_are_found(tmp_path):
    (tmp_path / "a b.md").write_text("# The thesis's `obey`\n# Čii\n# Čii\n```sh\n# Comment\n```\n", "utf-8")
    page = tmp_path / "page.md"
    page.write_text(
        "# Here\n[a](#here) [b](a%20b.md#the-thesiss-obey) [c](a%20b.md#čii-1) [d](https://example.org/x)\n"
        "`[e](code.md)` [f](#there) [g](a%20b.md#comment) [two\nlines](gone.md) ![h](gone.png)\n",
        "utf-8",
    )
    assert list(broken_links(page)) == ["#there", "a b.md#comment", "gone.md", "gone.png"]


def test_only_the_missing_code_is_found(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/b.py").write_text("from c import moved\nSIZE = 1\nclass Net:\n    def fire(self): ...\n")
    (tmp_path / "a/c.xs").write_text("*S:push(x;)")
    page = tmp_path / "page.md"
    page.write_text(
        "| § | Idea | Code | Departure |\n|---|---|---|---|\n"
        "| 1 | | `a/`; `a/b.py`: `SIZE`, `Net.fire`, `fire`, `moved` | `prose`, `a/gone.py` |\n"
        "| 2 | | `pathless`; `a/c.xs`: `push`, `pus` | |\n",
        "utf-8",
    )
    missing = ["a/b.py: fire", "a/b.py: moved", "a/gone.py", ": pathless", "a/c.xs: pus"]
    assert list(missing_code(page, tmp_path)) == missing
