"""The `cardspeak` command, a file per subcommand."""
