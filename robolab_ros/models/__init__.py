"""Dimensions with their sources, and the URDF generated from them."""
