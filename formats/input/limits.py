"""The limits on input. Each is far above real use, and docs/reference.md is written from them."""

from typing import Final

MIB: Final = 1 << 20

FILE_BYTES: Final = 2048 * MIB  #: The size of a file, also inside an archive.
ARCHIVE_BYTES: Final = 32_768 * MIB  #: The size of an archive's contents, expanded.
ARCHIVE_RATIO: Final = 200  #: How many times its own size an archive may expand to.
ARCHIVE_ALLOWANCE: Final = 64 * MIB  #: The size that any archive may expand to, whatever its ratio.
ARCHIVE_DEPTH: Final = 3  #: How deep archives may lie inside each other.
#: Characters in a tournament's summary that does not follow a hand.
SUMMARY_CHARS: Final = 16 * MIB
#: Characters in a PokerNow file, which is held whole. A row of its log counts as at least 64.
WHOLE_FILE_CHARS: Final = 64 * MIB
HAND_CHARS: Final = 256 * 1024  #: Characters in a hand's text, a rules file or a schedule.
# toml-rs overflows the stack on deep nesting, which takes brackets or dotted keys.
HAND_BRACKETS: Final = 500  #: Opening brackets in a hand or a rules file that is written in TOML.
HAND_DOTS: Final = 3_000  #: Dots in a hand or a rules file that is written in TOML.
CARDS_AT_ONCE: Final = 52  #: Cards in one deal, row or player's hand.
BOARD_CARDS: Final = 12  #: Cards on one board, even a misdealt one.
NAME_CHARS: Final = 200  #: Characters in a name, a request id or another text field.
LINE_CHARS: Final = 1_000  #: Characters in a line of a site's text. A longer one is not understood.
