"""A search by verdict or rule, for a reader who may not see every card."""

import pytest

from cardspeak.v1 import service_pb2 as pb
from serving import Server
from support import phh

HANDS, FAULTY, HIDDEN_FAULT = 1_200, (3, 610, 1_150), 20


def hand(number):
    actions = ["p3 cbr 15", "p1 f", "p2 f"] if number in FAULTY else ["p3 f", "p1 f"]
    holes = ["AsAh", "KsKh", "AsQh" if number == HIDDEN_FAULT else "QsQh"]
    text = phh(*actions, holes=holes, hand=number, players=["Ann", "Bo", "Cy"])
    return f"[{number}]\n{text}\n"


@pytest.fixture(scope="module")
def busy(tmp_path_factory, new_store):
    folder = tmp_path_factory.mktemp("searched")
    with Server(folder, store=new_store(folder)) as server:
        list(server.client().import_hands(["".join(map(hand, range(1, HANDS + 1)))]))
        yield server


def pages(client, **wanted):
    request, found = pb.ListHandsRequest(**wanted), []
    while not found or request.page_token:
        page = client.stub.ListHands(request, metadata=client.metadata, timeout=120)
        found.append([int(each.hand) for each in page.hands])
        request.page_token = page.next_page_token
    return found


def test_pages_are_full_and_leave_out_what_only_hidden_cards_show(busy):
    auditor, bo = busy.client("auditor"), busy.client("player", player="Bo")
    assert pages(auditor, verdict="faulty") == [[3, HIDDEN_FAULT, 610, 1_150]]
    assert pages(bo, verdict="faulty", page_size=1) == [[3], [610], [1_150]]
    assert pages(bo, rule="min-raise", player="Cy", page_size=2) == [[3, 610], [1_150]]
    assert pages(bo, rule="fouled-deck") == [[]]
    assert pages(busy.client("analyst"), verdict="faulty") == [list(FAULTY)]


def test_a_searcher_who_gives_up_leaves_no_answer_for_the_next(busy):
    analyst, ann = busy.client("analyst"), busy.client("player", player="Nobody")
    pages(ann)
    request = pb.ListHandsRequest(rule="fouled-deck")
    for _ in range(5):
        analyst.stub.ListHands.future(request, metadata=analyst.metadata, timeout=0.05).exception()
        assert pages(ann) == [[]]
