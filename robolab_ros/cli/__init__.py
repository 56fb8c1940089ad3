"""The `robolab` command. Each public module but `main` is one subcommand."""
