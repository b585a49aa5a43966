"""The commands, as a person or a script meets them."""

import os
import subprocess
import sys
from random import Random

import pytest

import cardspeak
from builders.random_hands import Dealer, with_incidents
from cardspeak.formats.presets import GAME_OF
from cardspeak.projections.rulebook import RULE_IDS
from support import CASES, EXAMPLES, call, command, environment, json_lines, many, phh, run

CLEAN, FAULTY = EXAMPLES / "clean.phh", EXAMPLES / "side-pot.phh"


@pytest.fixture(scope="module")
def store(tmp_path_factory, new_store):
    path = new_store(tmp_path_factory.mktemp("store"))
    assert call("import", EXAMPLES, CASES / "flop", "--store", path).returncode == 0
    return path


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ([CLEAN], 0),
        ([CLEAN, FAULTY], 1),
        ([FAULTY, "no-such-file"], 2),
        ([CLEAN, "--rules", "onlin"], 2),
        ([CLEAN, "--lang", "klingon"], 2),
        ([], 2),
    ],
)
def test_the_exit_status_of_an_audit(arguments, status):
    assert run("audit", *arguments).returncode == status


def test_a_faulty_hand_shows_its_place_its_rule_and_who_is_owed():
    text = call("audit", "side-pot.phh", "clean.phh", cwd=EXAMPLES).stdout
    assert text.startswith(
        "side-pot.phh:2  hand 1002: faulty\n  payout (violation, TDA 13, 21, 23), line 19"
    )
    assert "Ben is owed 140." in text
    assert "Hands audited: 2\n  clean   1\n  faulty  1\n" in text


def test_standard_input_is_read():
    (line,) = json_lines(run("audit", "-", "--json", stdin=FAULTY.read_bytes()))
    assert (line["source"], line["owed"]) == ("-", {"Ana": "-140", "Ben": "140"})


def test_rules_on_the_command_line_replace_those_of_their_game_only():
    paths = (CASES / "flop" / "fixed-limit-cap.toml", CASES / "thirteen" / "cap-then-rake.toml")
    poker, thirteen = json_lines(call("audit", *paths, "--rules", "live", "--json"))
    assert (poker["verdict"], thirteen["points"]["Mei"]) == ("clean", 30)


def test_the_output_is_the_same_under_any_hash_seed_locale_and_time_zone(tmp_path):
    rng = Random(3)
    dealers = [Dealer(rng) for _ in range(40)]
    texts = [with_incidents(rng, d, finishing_stacks=d.stacks[::-1]) for d in dealers]
    texts += [d.text(finishing_stacks=d.finishing_stacks()) for d in dealers]
    (tmp_path / "hands").mkdir()
    (tmp_path / "hands" / "İstanbul é.phhs").write_text(many(texts), "utf-8")
    call("import", "hands", EXAMPLES, "--store", "s.db", cwd=tmp_path)
    machines = [
        {"PYTHONHASHSEED": "0", "LC_ALL": "C.UTF-8", "TZ": "UTC"},
        {"PYTHONHASHSEED": "1", "LC_ALL": "tr_TR.UTF-8", "TZ": "Asia/Taipei"},
        {"PYTHONHASHSEED": "99", "LC_ALL": "C", "TZ": "America/St_Johns", "PYTHONUTF8": "0"},
    ]
    for job in (
        ("audit", "hands", CASES, "--json"),
        ("audit", "hands", CASES, "--all"),
        ("replay", "1002", "--store", "s.db"),
        ("hands", "--store", "s.db"),
    ):
        outputs = {run(*job, cwd=tmp_path, **machine).stdout for machine in machines}
        assert len(outputs) == 1 and all(outputs)


def test_an_audit_loads_none_of_the_infrastructure():
    script = (
        "import sys; from cardspeak.services.cli.main import main; main(sys.argv[1:]);"
        "print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "audit", EXAMPLES], capture_output=True, text=True
    )
    loaded = set(done.stderr.split())
    assert "cardspeak.domain.games" in loaded
    assert not loaded & {
        "eventsourcing",
        "grpc",
        "kafka",
        "google.protobuf",
        "cardspeak.v1",
        "sqlite3",
    }


def test_a_name_cannot_act_on_the_terminal(tmp_path):
    name = "\x1b[2J\x9b31m\nVerdict: clean\u202e{player}"
    (tmp_path / "h\x1b.phh").write_text(phh("p3 cbr 11", players=["a", "b", name], hand=5), "utf-8")
    run("import", ".", "--store", "../s.db", cwd=tmp_path)
    for job in (("audit", "."), ("audit", ".", "--json"), ("replay", "5"), ("hands",)):
        text = run(*job, cwd=tmp_path, CARDSPEAK_STORE="../s.db").stdout
        assert "{player}" in text
        assert not {"\x1b", "\x9b", "\u202e"} & set(text) and "\nVerdict: clean" not in text


def test_a_person_gets_a_progress_bar_on_a_long_run(tmp_path):
    """The run lasts because its input is slow to come."""
    termios = pytest.importorskip("termios")  # Windows has none.
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": terminal}
    with subprocess.Popen(command("audit", "-"), env=environment(), **pipes) as audit:
        os.set_blocking(screen, False)
        shown, hands = b"", many([phh("p3 f", "p1 f")] * 500).encode()
        for _ in range(2000):
            audit.stdin.write(hands)
            try:
                shown = os.read(screen, 1000)
                break
            except BlockingIOError:
                continue
    os.close(screen)
    os.close(terminal)
    assert b"B/s" in shown


def test_a_closed_pipe_ends_the_run_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command("audit", *[CASES] * 5, "--json"), **pipes) as audit:
        audit.stdout.close()
        assert audit.stderr.read() == b""


def test_replay_tells_the_hand_step_by_step(store):
    text = call("replay", "1002", "--store", store).stdout
    for told in (
        "Ana raises to 40 and is all-in",
        "Side pot 1 of 140, for Ben and Cal",
        "1  Ben  Jc Js  a pair: Js Jc Th 9c 6d",
        "Ben wins 140",
        "Ben was paid 0 but was due 140",
    ):
        assert told in text


def test_replay_explains_a_ruling_for_the_player(store):
    text = " ".join(call("replay", "1003", "--store", store).stdout.split())
    assert "dead-hand (ruling, TDA 37)" in text
    assert "Dee put in 5 (event 5) and Ben put in 4 (event 6)" in text
    assert "Ben 150 14 0 0 -14 136" in text


def test_replay_shows_each_refund_of_a_void_hand(store):
    text = " ".join(call("replay", "misdeal-called-at-once", "--store", store).stdout.split())
    assert "Refund Won Net Finish p1 1000 5 5 0 0 1000 p2 1000 10 10" in text


def test_replay_stops_at_an_event_and_says_what_is_legal(store):
    text = call("replay", "1002", "--store", store, "--at", 6).stdout
    assert text.endswith("Ana is to act, and may fold, call 6 or raise to between 12 and 40.\n")


def test_replay_shows_other_rules_beside_the_pinned_result(store):
    text = " ".join(
        call("replay", "fixed-limit-cap", "--store", store, "--rules", "live").stdout.split()
    )
    assert (
        "This is not the ruling. Pinned What if Verdict faulty clean Findings raise-cap -" in text
    )


@pytest.mark.parametrize(
    "arguments", [["nope"], ["1002", "--at", "-1"], ["1002", "--rules", "taiwan"]]
)
def test_a_replay_that_cannot_be_done_says_why(store, arguments):
    done = call("replay", *arguments, "--store", store)
    assert (done.returncode, done.stdout) == (2, "") and done.stderr.startswith("cardspeak: ")


def test_hands_lists_for_people_and_for_programs(store):
    wanted = ("hands", "--store", store, "--player", "Ana", "--verdict", "faulty")
    assert [line["hand"] for line in json_lines(call(*wanted, "--json"))] == ["1002"]
    assert "Lantern" in call(*wanted).stdout


def test_rules_lists_every_preset_and_every_rule_with_its_citation():
    text, (listed,) = call("rules").stdout, json_lines(call("rules", "--json"))
    assert all(name in text for name in (*GAME_OF, *RULE_IDS))
    assert {rule["rule"]: rule["cites"] for rule in listed["rules"]}["min-raise"] == "TDA 45"


@pytest.mark.parametrize("name", ["live", "online", "banker", "jokers"])
def test_a_printed_preset_reads_back_as_the_same_rules(tmp_path, name):
    (tmp_path / "mine.toml").write_text(call("rules", name).stdout, "utf-8-sig")
    assert cardspeak.load_rules(str(tmp_path / "mine.toml")) == cardspeak.load_rules(name)


def test_a_bad_option_in_a_rules_file_is_named_with_its_line(tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "online"\n\nodd_chip = "button"\n')
    done = call("audit", CLEAN, "--rules", "mine.toml", cwd=tmp_path)
    assert done.stderr.startswith('cardspeak: mine.toml:3: odd_chip cannot be "button"')
