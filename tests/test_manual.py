"""The manual stays true."""

import pkgutil
import re
import runpy
import shlex
import shutil
from functools import cache

import pytest

from cardspeak.services.cli.main import COMMANDS
from support import EXAMPLES, ROOT, call, run

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
NEED_A_SERVER = re.compile(r"--cluster|cardspeak (serve|view|relay|consume)\b|postgresql://")


each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"))


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    shutil.copytree(ROOT / "docs" / "examples", tmp_path / "docs" / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "code", blocks("docs/python.md", "python"), ids=lambda code: code.split()[1]
)
def test_the_python_examples_run(code, clone):
    exec(code, {})


def test_each_module_and_class_that_the_python_page_names_exists():
    names = re.findall(r"`(cardspeak\.[\w.]+)`", (ROOT / "docs/python.md").read_text("utf-8"))
    assert "cardspeak.services.evidence.merkle" in names
    assert all(map(pkgutil.resolve_name, names))


def test_the_readme_shows_what_its_first_command_prints():
    done = run("audit", "examples", cwd=ROOT)
    assert done.returncode == 1
    assert blocks("README.md", "text")[0] in done.stdout


def commands_in(page):
    """Each `cardspeak` line in a page's examples, with any output that it is said to print."""
    for block in blocks(page, "(?:sh|console)"):
        prompted = re.split(r"(?m)^\$ ", block)[1:]
        for line, _, said in (each.partition("\n") for each in prompted or block.splitlines()):
            if found := re.search(r"(?:^|&& |-- )(?:\S+/bin/)?(cardspeak [^|;&]*)", line):
                yield shlex.split(found[1], comments=True)[1:], said, line


@each_page
def test_the_commands_that_need_no_server_run_and_print_what_is_shown(page, clone):
    for hand in blocks(page, "toml"):
        if "variant" in hand:
            (clone / "hand.toml").write_text(hand, "utf-8")
            assert call("audit", "hand.toml").returncode < 2
    for arguments, said, line in commands_in(page):
        if NEED_A_SERVER.search(line):
            continue
        if arguments[:3] == ["token", "revoke", "ID"]:
            arguments[2] = call("token", "list").stdout.splitlines()[-1].split()[0]
        *kept, out = arguments[:-2] + arguments[-1:] if ">" in arguments else [*arguments, None]
        done = call(*kept)
        finds_faults = arguments[0] in ("audit", "investigate")
        assert done.returncode in (0, finds_faults), (line, done.stderr)
        if out is not None:
            (clone / out).write_text(done.stdout, "utf-8")
        for part in said.split("...\n"):
            assert part in done.stdout, line


@cache
def flags_of(command):
    verbs = [[], ["issue"], ["list"], ["revoke"]] if command == "token" else [[]]
    helps = [call(command, *verb, "--help") for verb in verbs]
    assert [each.returncode for each in helps] == [0] * len(verbs), f"no command {command}"
    return {flag for each in helps for flag in re.findall(r"(?<=[ \[])--[a-z-]+", each.stdout)}


@each_page
def test_each_command_and_flag_that_is_named_exists(page):
    every_flag = {"--version"}.union(*map(flags_of, COMMANDS))
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))
    lines = [" ".join(["cardspeak", *arguments]) for arguments, _, _ in commands_in(page)]
    for code in [*re.findall(r"`([^`]+)`", prose), *lines]:
        first, *_ = code.removeprefix("cardspeak ").split() or [""]
        named = set(re.findall(r"(?<![\w-])--[a-z][a-z-]*[a-z]", code))
        if first in COMMANDS or (code.startswith("cardspeak ") and first.islower()):
            assert named <= (flags_of(first) if first[0] != "-" else every_flag), code
        elif first.startswith("--"):
            assert named <= every_flag, code


def test_the_reference_is_current_and_has_every_command_and_flag(monkeypatch):
    monkeypatch.setenv("CARDSPEAK_STORE", "elsewhere.db")  # It would make --store optional.
    page = runpy.run_path(str(ROOT / "docs" / "generate.py"))["reference"]()
    assert page == (ROOT / "docs" / "reference.md").read_text("utf-8"), "run docs/generate.py"
    assert [name for name in COMMANDS if f"### {name}" not in page] == []
    assert {flag for name in COMMANDS for flag in flags_of(name) if flag not in page} == set()
    assert "|  |" not in page, "something has no description"


@each_page
def test_every_link_between_pages_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], path
