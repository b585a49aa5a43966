"""A package, so that `benchmarks/leads.py` finds it before itself."""
