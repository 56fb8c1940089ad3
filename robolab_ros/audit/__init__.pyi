from .audit import Audit, describe

__all__ = ["Audit", "describe"]
