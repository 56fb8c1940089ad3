from .checker import CollisionChecker
from .relations import RestWatch
from .snapshot import Snapshot

__all__ = ["CollisionChecker", "RestWatch", "Snapshot"]
