"""The manual stays true."""

import re
import shutil

import pytest

from support import EXAMPLES, ROOT, run

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"))


@pytest.mark.parametrize(
    "code", blocks("docs/python.md", "python"), ids=lambda code: code.split()[1]
)
def test_the_python_examples_run(code, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    exec(code, {})


def test_the_readme_shows_what_its_first_command_prints():
    done = run("audit", "examples", cwd=ROOT)
    assert done.returncode == 1
    assert blocks("README.md", "text")[0] in done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_between_pages_leads_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
