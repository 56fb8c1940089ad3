"""Hand landmarks: where they come from, whose they are and what they mean."""
