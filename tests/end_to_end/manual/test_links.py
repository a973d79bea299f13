"""The manual's links lead somewhere, and its two indexes leave nothing out."""
import re

from harness import HERE, SHIPPED

ROOT = HERE.parent.parent
PAGES = [ROOT / "README.md", SHIPPED / "README.md", *(ROOT / "docs").rglob("*.md")]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / target).resolve() if target else page, anchor


def anchors(page):
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)}


def test_every_link_has_its_file_and_its_heading():
    assert not [(str(page), str(target), anchor) for page in PAGES for target, anchor in links(page)
                if not target.exists() or (anchor and anchor not in anchors(target))]


def test_the_index_has_every_page():
    index = ROOT / "docs/index.md"
    assert set((ROOT / "docs").glob("*/*.md")) <= {target for target, _ in links(index)}


def test_the_index_of_cases_has_every_case():
    cases = {path for path in SHIPPED.rglob("*.par") if ".out" not in str(path.relative_to(ROOT))}
    assert cases <= {target for target, _ in links(SHIPPED / "README.md")}
