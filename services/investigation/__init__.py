"""Checks across hands: breaches that the records prove, and leads that statistics suggest."""
