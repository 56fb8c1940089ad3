"""Sound to text, offline."""
