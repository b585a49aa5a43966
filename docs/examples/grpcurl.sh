#!/bin/sh
# Plays the two hands of live_hands.py with grpcurl and jq, through a `cardspeak serve` that was
# started in this folder. The server has reflection, so no .proto files are needed. The first
# Record is refused, because the raise is too small.

call() {
  grpcurl -plaintext -H "authorization: Bearer $(cat cardspeak.db.token)" -d "$2" \
    127.0.0.1:50051 "cardspeak.v1.HandService/$1"
}

HAND=$(call StartHand '{"request_id": "1", "rules": {"preset": "online"},
  "poker": {"players": ["Ann", "Bo", "Cy"], "game": "GAME_HOLDEM", "limit": "LIMIT_NO_LIMIT",
    "stacks": [{"chips": 300}, {"chips": 1000}, {"chips": 1000}],
    "stakes": {"small_blind": 5, "big_blind": 10}},
  "facts": [{"post": {"seat": 0, "kind": "FORCED_SMALL_BLIND", "amount": 5}},
    {"post": {"seat": 1, "kind": "FORCED_BIG_BLIND", "amount": 10}},
    {"hole_cards": {"seat": 0, "cards": "AsAh"}}, {"hole_cards": {"seat": 1, "cards": "KsKh"}},
    {"hole_cards": {"seat": 2, "cards": "QsQh"}}]}' | jq -r '.handId // .hand_id')
call Record '{"request_id": "2", "hand_id": "'$HAND'", "facts": [{"bet": {"seat": 2, "to": 15}}]}'
call Record '{"request_id": "3", "hand_id": "'$HAND'", "facts": [{"bet": {"seat": 2, "to": 500}},
  {"all_in": {"seat": 0, "to": 300}}, {"call": {"seat": 1, "amount": 490}},
  {"board": {"cards": "2c7d9h"}}, {"check": {"seat": 1}}, {"check": {"seat": 2}},
  {"board": {"cards": "Jd"}}, {"check": {"seat": 1}}, {"check": {"seat": 2}},
  {"board": {"cards": "3d"}}, {"check": {"seat": 1}}, {"check": {"seat": 2}},
  {"show": {"seat": 0}}, {"show": {"seat": 1}}, {"show": {"seat": 2}},
  {"payout": {"seat": 0, "amount": 1300}}, {"hand_closed": {}}]}'
call GetReport '{"hand_id": "'$HAND'"}'

HAND=$(call StartHand '{"request_id": "4", "rules": {"preset": "taiwan"},
  "thirteen": {"players": ["Mei", "Bo"], "unit": "50"},
  "facts": [{"dealt": {"seat": 0, "cards": "5h3d2c6c6d8h9sJcAcAdAhKcKd"}},
    {"dealt": {"seat": 1, "cards": "6s3h2d7c7d8s9hJdQcQdQhTcTd"}}]}' | jq -r '.handId // .hand_id')
call Record '{"request_id": "5", "hand_id": "'$HAND'", "facts": [
  {"arranged": {"seat": 0, "rows": ["5h3d2c", "6c6d8h9sJc", "AcAdAhKcKd"]}},
  {"arranged": {"seat": 1, "rows": ["6s3h2d", "7c7d8s9hJd", "QcQdQhTcTd"]}},
  {"result_claimed": {"net": {"0": "-50", "1": "50"}}}, {"hand_closed": {}}]}'
call GetReport '{"hand_id": "'$HAND'"}'
