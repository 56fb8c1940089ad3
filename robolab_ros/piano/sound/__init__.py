"""Key and pedal events as sound."""
