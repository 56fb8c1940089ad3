"""The table as an embodiment: any robot, one arm or two, and any world file.

    skills ─► goals ─► segments ─► joint trajectory

A skill becomes goals, such as "red_block is in the tray". A segment, such as a pick, is a motion to a goal,
planned from the world as it is then. The same loop picks the segments in rehearsal and in the real run.
"""
