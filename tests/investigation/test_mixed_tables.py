"""The checks across hands, in stud and from one game of a mix to the next."""

from builders.mixed_site_hands import bring_in_stolen, single_draw, stud_showdown
from support import call, json_lines


def investigated(folder, *hands, options=("--json",)):
    (folder / "hands.txt").write_text("\n\n".join(hands))
    return call("investigate", "hands.txt", *options, cwd=folder)


def breaches(done):
    return [(each["rule"], each["player"]) for each in json_lines(done)]


def test_stacks_are_followed_from_stud_into_draw(tmp_path):
    draw = single_draw().replace("Ann ($200", "Ann ($208").replace("Cy ($200", "Cy ($198")
    stud = [bring_in_stolen(6001, (200,) * 3, 13), bring_in_stolen(6501, (204, 197, 199), 14)]
    honest = investigated(tmp_path, *stud, draw.replace("Bo ($200", "Bo ($194"), options=())
    assert honest.returncode == 0 and "which has no button or blinds: 2" in honest.stdout
    short = investigated(tmp_path, *stud, draw.replace("Bo ($200", "Bo ($190"))
    assert breaches(short) == [("stack-continuity", "Bo")]


def test_a_missing_hand_of_stud_is_a_gap(tmp_path):
    hands = [bring_in_stolen(6001, (200,) * 3, 13), bring_in_stolen(6901, (208, 194, 198), 15)]
    done = investigated(tmp_path, *hands)
    assert breaches(done) == [] and "Gaps in the record: 1" in done.stderr


def test_a_repeated_third_street_is_found_whatever_the_play(tmp_path):
    hand = stud_showdown().replace("Dealt to Cy [9h]", "Dealt to Cy [Js 5s 9h]")
    again = bring_in_stolen(9001, (50, 60, 70), 50).replace("[9h]", "[Js 5s 9h]")
    done = investigated(tmp_path, hand, again.replace("[2c]", "[Qc Td 2c]"))
    assert breaches(done) == [("card-reuse", None)]
