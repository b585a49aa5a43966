"""Generated from protos/cardspeak/v1 by protos/generate."""
