"""The files that poker sites write."""
