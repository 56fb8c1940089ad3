"""The music to be played: reading it, changing it and writing it."""
