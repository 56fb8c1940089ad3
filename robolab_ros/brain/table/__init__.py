"""What is particular to the table: any robot, one arm or two, and any world file."""
