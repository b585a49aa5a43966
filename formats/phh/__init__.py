"""The Poker Hand History format (PHH)."""
