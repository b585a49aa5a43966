"""`export`: a folder that keeps up with a store."""

FORMATS = ("parquet", "phh", "ohh")
