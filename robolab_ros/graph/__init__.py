"""Every topic, service, parameter and demo, and the conversion of messages."""
