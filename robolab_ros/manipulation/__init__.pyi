from .relations import RestWatch
from .snapshot import Snapshot

__all__ = ["RestWatch", "Snapshot"]
