"""How much is too much for the service. The manual states them all."""

MESSAGE_BYTES = 4 << 20
LIST_ITEMS = 64  # In any one list inside a fact.
DISPUTE_CHARS = 4_000
DISPUTES = 100  # On one hand.
IMPORT_HANDS = 5_000  # In one message.
PAGE_HANDS, USUAL_PAGE_HANDS = 500, 50
WAITING_CALLS = 1_024
STREAMS = 256
STREAMS_A_TOKEN = 32
