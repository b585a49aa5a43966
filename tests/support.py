"""What the tests share: short ways to write a hand, and to run the command."""

import asyncio
import io
import json
import os
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import pytest

import cardspeak
from cardspeak.formats.input.detect import read_text
from cardspeak.services.cli.main import main

ROOT = Path(__file__).resolve().parent.parent
CASES = ROOT / "tests" / "cases"
EXAMPLES = ROOT / "examples"
CORPUS = Path(os.environ.get("CARDSPEAK_CORPUS") or ROOT.parent / "shared" / "corpus")

needs_corpus = pytest.mark.skipif(
    not CORPUS.is_dir(), reason="no corpus of real hands: set CARDSPEAK_CORPUS"
)

# On this board each seat's pair beats the next seat's.
HOLES = ["AsAh", "KsKh", "QsQh", "TsTh", "8s8h", "6s6h", "5s5h", "4s4h", "Kc4c", "Qc5c"]
FLOP, TURN, RIVER = "d db 2c7d9h", "d db Jd", "d db 3d"


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{toml(key)} = {toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str | bool) else str(value)


def phh(*actions, stacks=(1000, 1000, 1000), blinds=(5, 10), holes=None, variant="NT", **fields):
    """A hand's text. Hole cards are dealt first, unless `holes` is empty."""
    count = len(stacks)
    holes = HOLES[:count] if holes is None else holes
    big = max(blinds[:2]) or 10
    sizes = {"small_bet": big, "big_bet": 2 * big} if variant[0] == "F" else {"min_bet": big}
    fields = {
        "variant": variant,
        "antes": [0] * count,
        "blinds_or_straddles": [*blinds, *[0] * (count - len(blinds))],
        **sizes,
        "starting_stacks": stacks,
        "actions": [*(f"d dh p{n} {cards}" for n, cards in enumerate(holes, 1)), *actions],
        **fields,
    }
    return "".join(f"{key} = {toml(value)}\n" for key, value in fields.items())


def many(texts):
    """One file of these hands, in sections numbered from 1."""
    return "\n".join(f"[{number}]\n{text}" for number, text in enumerate(texts, 1))


def walks(numbers, **fields):
    """One file with a hand of each number, in which everyone folds to the big blind."""
    return many(phh("p3 f", "p1 f", hand=number, **fields) for number in numbers)


def write_walks(path, numbers):
    path.write_text(walks(numbers))
    return path


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def run_async(coroutine):
    """Runs it in another thread, since the browser's driver leaves a loop running in this one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


def facts_of(text):
    (record,) = read_text(text, "hand")
    return record.facts


def facts_before_closing(*actions, **table):
    return facts_of(phh(*actions, **table))[:-1]


def audit_one(text, **options):
    (report,) = cardspeak.audit_text(text, **options)
    return report


def play(*actions, **table):
    return audit_one(phh(*actions, **table))


def checked_down(*players, streets=(FLOP, TURN, RIVER)):
    return [line for street in streets for line in (street, *(f"{p} cc" for p in players))]


def found(report, severity):
    return [(f.rule, f.player) for f in report.findings if f.severity == severity]


def violations_in(report):
    return found(report, "violation")


def violations_of(text):
    return violations_in(audit_one(text))


def clean_net(text):
    """Who won or lost what, in a hand that must be clean."""
    report = audit_one(text)
    assert report.verdict == "clean", report.findings
    return {name: chips for name, chips in report.net.items() if chips}


def rulings_in(report):
    return found(report, "ruling")


def notes_in(report):
    return [rule for rule, _ in found(report, "note")]


def command(*arguments):
    return [sys.executable, "-m", "cardspeak", *map(str, arguments)]


def after(setup, words):
    """A command that a shell prepares for. `preexec_fn` may crash once gRPC has its threads."""
    return ["sh", "-c", f'{setup}; exec "$@"', "sh", *words]


def environment(**settings):
    """This process's, less whatever would change the command's language or store."""
    dropped = ("LANG", "LC_", "CARDSPEAK_STORE")
    return {k: v for k, v in os.environ.items() if not k.startswith(dropped)} | settings


def run(*arguments, stdin=b"", cwd=None, **settings):
    """The real command, in a process of its own. It must never end in a traceback."""
    done = subprocess.run(
        command(*arguments), input=stdin, capture_output=True, cwd=cwd, env=environment(**settings)
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr, done.stderr
    return done


def call(*arguments, cwd=".", **settings):
    """The same in this process, for a test that is not about the process. It is far quicker."""
    out, err = io.StringIO(), io.StringIO()
    with (
        patch.dict(os.environ, environment(**settings), clear=True),
        patch("cardspeak.services.cli.main.gc"),
        chdir(cwd),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            status = main([*map(str, arguments)])
        except SystemExit as usage:
            status = usage.code
    assert "Traceback" not in err.getvalue(), err.getvalue()
    return subprocess.CompletedProcess(arguments, status, out.getvalue(), err.getvalue())


def json_lines(done):
    return [json.loads(line) for line in done.stdout.split("\n") if line]


def need(missing):
    """Skip for what the machine lacks. CI sets CARDSPEAK_SKIP_NOTHING, so that it fails there."""
    if missing:
        (pytest.fail if "CARDSPEAK_SKIP_NOTHING" in os.environ else pytest.skip)(missing)


def eventually(happened, seconds=120):
    """Asks until the answer is true, and returns that answer."""
    began = time.monotonic()
    while not (found := happened()):
        waited = time.monotonic() - began
        assert waited < seconds, "waited in vain"
        time.sleep(min(1, 0.02 + waited / 20))
    return found
