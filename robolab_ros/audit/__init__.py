"""An independent check of a piano performance. It shares no code with the planner or the physics."""
