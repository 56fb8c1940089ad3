"""What turns words into arm motion: skills, planning, rehearsal, Claude, the offline planner and memory."""
