import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def links(text):
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", text))
    return [target for target in targets if "://" not in target]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_link_resolves():
    found = [(page, link) for page in [README, *PAGES] for link in links(prose(page))]
    assert len(found) > len(PAGES)
    assert [f"{page.name}: {link}" for page, link in found if not resolves(page, link)] == []


def test_the_readmes_table_lists_every_page():
    table = re.findall(r"^\|.*", prose(README).split("## Manual")[1], re.M)
    assert {ROOT / link for link in links("\n".join(table))} == set(PAGES)


def test_pages_that_the_source_names_exist():
    folders = ["src", "ui", "extensions", "skills", "examples", "scripts"]
    files = [file for name in folders for file in (ROOT / name).rglob("*") if file.is_file()]
    named = {
        name for file in files for name in re.findall(rb"docs/([\w-]+\.md)", file.read_bytes())
    }
    assert named and {name.decode() for name in named} <= {page.name for page in PAGES}
