"""The planner that needs no key: a grammar of everyday commands, which refuses whatever it leaves over."""
