"""The score of a 十三支 hand."""
