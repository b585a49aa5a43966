"""The Open Hand History format (OHH)."""
