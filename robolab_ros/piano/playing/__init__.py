"""From a plan to moving hands: the transport, the controller and live playing."""
