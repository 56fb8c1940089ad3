"""What is true of objects, and how to grasp, carry and place them."""

__all__: list[str] = []
