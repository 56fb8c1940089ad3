"""What is particular to the crate arm."""
