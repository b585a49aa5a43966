"""The mistakes that a new user makes, and what each is told."""

import shlex
import shutil

import pytest

from support import EXAMPLES, call, json_lines


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A folder with a store, and evidence of two of its hands."""
    folder = tmp_path_factory.mktemp("made")
    (folder / "proofs").mkdir()
    call("import", EXAMPLES, "--store", "hands.db", cwd=folder)
    for hand in ("1001", "1002"):
        call("evidence", hand, "--store", "hands.db", "--out", f"proofs/{hand}.json", cwd=folder)
    return folder


@pytest.fixture
def here(made, tmp_path, monkeypatch):
    shutil.copytree(made, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("job", "says"),
    [
        ("audti .", "The nearest is audit."),
        ("my.zip", "`cardspeak --help` lists them"),
        ("audit . --jsno", "The nearest is --json."),
        ("hands hands.db", "Give a store with --store"),
        ("audit hands.db", "give it with --store"),
        ("audit proofs/1002.json", "`cardspeak verify` checks it"),
        ("replay hand.txt", "no such file"),
        ("replay hand.txt --store hands.db", "no such file"),
        ("replay 7 --store hands.db", 'no hand "7"'),
        ("investigate --store hands.db --client Lyra", "go with --html"),
    ],
)
def test_a_slip_is_an_error_that_says_once_what_to_do(here, job, says):
    done = call(*job.split())
    assert done.returncode == 2 and (done.stdout + done.stderr).count(says) == 1


@pytest.mark.parametrize("store", ["cardspeak.db", "my hands.db"])
def test_the_command_that_import_suggests_works_as_printed(here, store):
    suggested = call("import", EXAMPLES, "--store", store).stdout.split("`")[1]
    listed = call(*shlex.split(suggested)[1:], "--lang", "zh-Hant").stdout
    assert "1002" in listed and "1001" not in listed and "holdem" not in listed


def test_replay_takes_the_encoding_that_its_warning_asks_for(here):
    text = (EXAMPLES / "side-pot.phh").read_text("utf-8").replace("Ben", "Вера")
    (here / "hand.phh").write_bytes(text.encode("cp1251"))
    assert "Вера wins 140" in call("replay", "hand.phh", "--encoding", "cp1251").stdout


@pytest.mark.parametrize("flag", ["--html", "--refunds", "--write-schedule"])
@pytest.mark.parametrize("out", ["no/such/folder", "proofs"])
def test_an_investigation_that_could_not_be_saved_is_not_begun(here, flag, out):
    done = call("investigate", EXAMPLES, flag, out)
    assert (done.returncode, done.stdout) == (2, "") and "cannot be written" in done.stderr


def test_a_schedule_is_not_taken_for_rules_nor_a_fraction_for_a_percent(here):
    schedule = here / "schedule.toml"
    schedule.write_text("[[rake]]\npercent = 0.05\n")
    assert "with --schedule" in call("audit", EXAMPLES, "--rules", schedule).stderr
    says = call("audit", EXAMPLES, "--schedule", schedule).stderr
    assert 'schedule.toml:2: "0.05" in percent could be 5 or "0.05%"' in says
    schedule.write_text('[[rake]]\npercent = "0.05%"\n')
    assert "Hands audited: 4" in call("audit", EXAMPLES, "--schedule", schedule).stdout


def test_the_rows_of_a_schedule_that_fit_no_hand_share_one_warning(here):
    (here / "terms.toml").write_text('[[rake]]\nsite = "wpn"\npercent = 5\n' * 3)
    (warning,) = call("audit", EXAMPLES, "--schedule", "terms.toml").stderr.splitlines()
    assert "terms.toml: The rows at lines 1, 4 and 7 apply to no hand" in warning


def test_what_is_owed_at_no_site_is_not_given_as_the_total(here):
    text = (EXAMPLES / "side-pot.phh").read_text("utf-8")
    (here / "club.phh").write_text(f'venue = "Club"\n{text}', "utf-8")
    said = call("investigate", "club.phh", EXAMPLES / "thirteen-dispute.toml").stdout
    assert "At Club, players are owed 140" in said and "name no site, players are owed 390" in said


def test_verify_checks_every_file_of_a_folder(here):
    done = call("verify", "proofs")
    assert done.returncode == 0 and done.stdout.endswith("Files: 2. Verified: 2.\n")
    assert "The ruling on hand 1002: faulty" in done.stdout
    (here / "proofs" / "1000.txt").write_text("Dear auditor,")
    done = call("verify", "proofs", "--json")
    first, *rest = json_lines(done)
    assert done.returncode == 1 and "some other file" in first["cause"]
    assert [(line["file"][-9:], line["verified"]) for line in rest] == [
        ("1001.json", True),
        ("1002.json", True),
    ]
    done = call("verify", "hands.db", "proofs/1001.json")
    assert done.returncode == 2 and done.stdout.endswith("Files: 2. Verified: 1.\n")


def test_evidence_serves_as_the_checkpoint_that_it_holds(here):
    against = ["--against", "proofs/1002.json"]
    assert call("verify", "--store", "hands.db", *against).returncode == 0
    call("import", EXAMPLES / "clean.phh", "--store", "other.db")
    assert call("verify", "--store", "other.db", *against).returncode != 0
