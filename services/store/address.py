"""Where a store is, and where the files that belong to it are."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True, repr=False)
class Address:
    given: str

    @property
    def shown(self) -> str:
        """For a message or a log."""
        return self.given

    @property
    def key_path(self) -> Path:
        return Path(os.environ.get("CARDSPEAK_KEY") or f"{Path(self.given).resolve()}.key")

    @property
    def token_path(self) -> Path:
        return Path(f"{self.given}.token").absolute()
