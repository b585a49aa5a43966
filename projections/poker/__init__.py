"""The money of a poker hand."""
