from .controller import ArmController
from .picking import pick_and_place
from .station import Station

__all__ = ["ArmController", "Station", "pick_and_place"]
