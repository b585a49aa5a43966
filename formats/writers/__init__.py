"""Hands for other tools: rows of tables, PHH and Open Hand History."""
