"""The rclpy nodes, one a file, and each demo's plug-ins for the shared ones."""
