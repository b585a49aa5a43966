"""Ctrl-C at the moments where a real one lands only now and then."""

import subprocess
import sys

import pytest

from support import EXAMPLES, after, call, environment, json_lines

# Signals are delivered as a function begins and as a C function returns, which a profiler sees.
PRESSING = """
import runpy, signal, sys, time

def within(frame, name):
    return frame and (frame.f_code.co_qualname == name or within(frame.f_back, name))

def watch(frame, event, function):
    here, caller = frame.f_code.co_qualname, frame.f_back and frame.f_back.f_code.co_qualname
    if event in ("call", "c_return") and ({moment}):
        sys.setprofile(None)
        print("pressed", flush=True)
        signal.raise_signal(signal.SIGINT)

{setup}
sys.setprofile(watch)
runpy.run_module("cardspeak", run_name="__main__")
"""
LENT = (
    "here == '_GeneratorContextManager.__{}__' and event == {} and within(frame, 'Importer.run')"
    " and frame.f_locals['self'].gen.__qualname__ == 'Pool.connection'"
)
MOMENTS = {
    "a connection is lent but not yet taken": LENT.format("enter", "'c_return'"),
    "a connection is about to go back": LENT.format("exit", "'call'"),
    "the store is half opened": "here == 'Pool.__init__'",
    "the store is closing": "caller == 'Store.close'",
    "the output is being set up": "getattr(function, '__name__', '') == 'reconfigure'",
    "the last output is being written": "function == sys.stderr.flush and within(frame, 'main')",
}
INSTEAD_OF_AN_AUDIT = """
from cardspeak.services.cli import audit

class Leftover:
    def __del__(self):
        {finalizer}

def run(options):
    {job}

audit.run_audit = run
"""


def pressed(moment, *arguments, setup="", shell="true"):
    script = PRESSING.format(moment=moment, setup=setup)
    words = after(shell, [sys.executable, "-c", script, *map(str, arguments)])
    return subprocess.run(words, capture_output=True, text=True, env=environment(), timeout=60)


@pytest.mark.parametrize("moment", MOMENTS)
def test_an_import_stops_quietly_and_can_be_run_again(moment, tmp_path, new_store):
    job = ("import", EXAMPLES, "--store", new_store(tmp_path), "--json")
    done = pressed(MOMENTS[moment], *job)
    others = [line for line in done.stderr.splitlines() if "interrupted. What was" not in line]
    assert (done.returncode, others) == (130, [])
    (counts,) = json_lines(call(*job))
    hands = json_lines(call("audit", "--json", EXAMPLES))
    assert counts["imported"] + counts["duplicates"] == len(hands)
    assert call("verify", "--store", job[3]).returncode == 0


def test_a_store_that_it_leaves_half_closed_does_not_hang(tmp_path, new_store):
    moment = "caller == 'Pool.drain' and within(frame, 'Store.close')"
    done = pressed(moment, "import", EXAMPLES, "--store", new_store(tmp_path))
    assert done.returncode == 130 and "Traceback" not in done.stderr


def test_it_is_not_lost_in_a_finalizer():
    job = "Leftover(); [time.sleep(0.01) for _ in range(2000)]; return 0"
    setup = INSTEAD_OF_AN_AUDIT.format(finalizer="pass", job=job)
    done = pressed("here == 'Leftover.__del__'", "audit", EXAMPLES, setup=setup)
    assert (done.returncode, done.stderr) == (130, "")


def test_an_error_that_it_causes_is_not_taken_for_a_fault():
    job = "try: len('')\n    finally: raise ImportError"
    setup = INSTEAD_OF_AN_AUDIT.format(finalizer="pass", job=job)
    done = pressed("(here, event) == ('run', 'c_return')", "audit", EXAMPLES, setup=setup)
    assert (done.returncode, done.stdout, done.stderr) == (130, "pressed\n", "")


def test_without_it_a_failing_finalizer_is_still_reported():
    setup = INSTEAD_OF_AN_AUDIT.format(finalizer="1 / 0", job="Leftover(); return 0")
    assert "ZeroDivisionError" in pressed("False", "audit", EXAMPLES, setup=setup).stderr


def test_a_job_in_the_background_goes_on(tmp_path):
    job = ("import", EXAMPLES, "--store", tmp_path / "hands.db")
    done = pressed("here == 'Importer.run'", *job, shell="trap '' INT")
    assert done.returncode == 0 and done.stdout.startswith("pressed\n")
