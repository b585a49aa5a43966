"""What follows from the facts: pots, awards, scores and reports."""
