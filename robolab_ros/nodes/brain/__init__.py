"""The brain on the graph, for the crate arm and the table."""
