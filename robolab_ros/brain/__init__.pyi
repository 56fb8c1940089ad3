from .brain import choose_planner
from .embodiment import Embodiment
from .memory import Memory
from .planner import Planner
from .session import Session
from .table.embodiment import Table

__all__ = ["Embodiment", "Memory", "Planner", "Session", "Table", "choose_planner"]
