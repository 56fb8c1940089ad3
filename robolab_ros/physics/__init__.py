"""The simulated worlds. Nothing outside this package imports PyBullet."""
