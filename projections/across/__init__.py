"""Checks that need more than one hand."""
