"""The event log and its catalogue."""
