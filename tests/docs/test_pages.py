"""The manual's links, paths and generated pages agree with the repository."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import hoopcast
from hoopcast_cli.main import COMMANDS
from scripts.write_reference import pages

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
SOURCE_ROOTS = [ROOT, ROOT / "shared/hoopcast", ROOT / "services"]

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def spans(page):
    return [span for block in blocks(page) for span in block.children or []]


def anchors(page):
    """The anchors that GitHub gives the page's headings."""
    tokens = blocks(page)
    titles = [tokens[i + 1].content for i, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def local_links(page):
    """Each link's address, with the file and the anchor that it names."""
    for span in spans(page):
        address = span.attrs.get("href") or span.attrs.get("src")
        if address and "://" not in address:
            path, _, anchor = address.partition("#")
            yield address, (page.parent / path).resolve() if path else page, anchor


def broken_links(page):
    return [
        address
        for address, file, anchor in local_links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]


@each_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# The `top`\n\n| [a](#the-top) [b](#end) |\n|---|\n| ![c](gone.png) [d](page.md) |\n")
    assert broken_links(page) == ["#end", "gone.png"]


@each_page
def test_every_source_file_that_is_named_exists(page):
    code = [span.content for span in spans(page) if span.type == "code_inline"]
    named = [text for text in code if re.fullmatch(r"[\w/]+/[\w.]+\.(py|sql|yml|js)", text)]
    assert [path for path in named if not any((root / path).exists() for root in SOURCE_ROOTS)] == []


def test_the_readme_links_to_every_page():
    linked = {file for _, file, _ in local_links(ROOT / "README.md")}
    assert [page for page in ROOT.glob("docs/**/*.md") if page not in linked] == []


def test_the_generated_pages_are_current():
    for path, text in pages().items():
        assert path.read_text() == text, "run `make docs`"


def test_the_python_guide_gives_a_public_call_for_every_command():
    table = (ROOT / "docs/guides/python.md").read_text().partition("## From a command to its call")[2]
    calls = {}
    for row in re.findall(r"^\| (`.*) \| (.*) \|$", table, re.MULTILINE):
        commands, named = (re.findall("`(.*?)`", cell) for cell in row)
        calls |= {command: named or [command] for command in commands}
    assert set(calls) == set(COMMANDS) - {"up", "serve"}
    assert all(callable(getattr(hoopcast, name)) for names in calls.values() for name in names)
