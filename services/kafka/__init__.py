"""The log out to Kafka, and commands in from it."""
