from .midi_file import read_score, write_score
from .offline import perform
from .planner import plan_performance
from .score.notes import Note, Score
from .shadow.pianist import ShadowPianist

__all__ = ["Note", "Score", "ShadowPianist", "perform", "plan_performance", "read_score", "write_score"]
