"""`robolab mcp`: the brain's skills as tools for anyone's agent."""
