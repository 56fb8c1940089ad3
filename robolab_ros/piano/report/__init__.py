"""What the keys did, compared with what the score asked for."""
