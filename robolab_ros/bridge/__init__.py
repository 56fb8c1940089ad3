"""The Foxglove WebSocket server, which also serves the page."""
