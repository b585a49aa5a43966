"""What every command and query is given."""

from dataclasses import dataclass
from typing import Any

from cardspeak.services.access.identity import Reader


@dataclass(frozen=True, slots=True)
class ServiceCall:
    """A request message, who sent it, and the language to answer in."""

    request: Any
    reader: Reader
    language: str
    delivery: str = ""  # Identifies the request's Kafka record, which may be delivered twice.
