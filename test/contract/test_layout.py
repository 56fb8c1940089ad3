"""A newcomer can search for a name, and follow a link in the manual."""

import re
from collections import Counter


def test_no_file_is_named_with_an_underscore(repository):
    assert list((repository / "robolab_ros").rglob("_[!_]*.py")) == []


def test_no_two_classes_share_a_name(repository):
    sources = [path.read_text("utf-8") for path in (repository / "robolab_ros").rglob("*.py")]
    names = Counter(name for source in sources for name in re.findall(r"^class ([A-Z]\w*)", source, re.M))
    assert [name for name, count in names.items() if count > 1] == []


def pages(repository):
    return {
        path: path.read_text("utf-8") for path in [*repository.glob("*.md"), *repository.glob("docs/*.md")]
    }


def test_each_link_in_the_manual_leads_somewhere(repository):
    texts, broken = pages(repository), []
    for page, text in texts.items():
        for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text):
            target = (page.parent / name).resolve() if name else page
            headings = re.findall(r"^#+ (.*)", texts.get(target, ""), re.M)
            anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def test_the_api_page_lists_each_name_that_the_manual_and_the_examples_import(repository):
    texts = pages(repository)
    sections = dict(
        re.findall(r"^## `(\S+)`(.*?)(?=^## |\Z)", texts[repository / "docs/api.md"], re.M | re.S)
    )
    shown = "\n".join(
        [*texts.values(), *(path.read_text("utf-8") for path in repository.glob("examples/*.py"))]
    )
    imports = re.findall(r"^from (robolab_ros\S*) import ([\w, ]+)", shown, re.M)
    unlisted = [
        f"{module}.{name}"
        for module, names in imports
        for name in re.findall(r"\w+", names)
        if not re.search(rf"\[`{name}\b", sections.get(module, ""))
    ]
    assert imports and unlisted == []
