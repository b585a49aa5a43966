"""How much input is too much. Each is far above real use, and the manual states them all."""

MIB = 1 << 20

FILE_BYTES = 2048 * MIB
ARCHIVE_BYTES = 32_768 * MIB  # Everything in one archive, expanded.
ARCHIVE_RATIO = 200  # Expanded size over packed size, once past the allowance.
ARCHIVE_ALLOWANCE = 64 * MIB
ARCHIVE_DEPTH = 3
HAND_CHARS = 256 * 1024
# toml-rs overflows the stack on deep nesting, which takes brackets or dotted keys.
HAND_BRACKETS = 500
HAND_DOTS = 3_000
CARDS_AT_ONCE = 52
NAME_CHARS = 200
LINE_CHARS = 1_000  # In a site's text. A longer line is not understood.
