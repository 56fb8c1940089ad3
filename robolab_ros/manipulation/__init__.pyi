from .obstacles import is_clear
from .relations import RestWatch
from .snapshot import Snapshot

__all__ = ["RestWatch", "Snapshot", "is_clear"]
