"""The rules of play. No I/O, clock, randomness or floats."""
