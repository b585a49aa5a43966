"""Text to facts, and reports to text."""
