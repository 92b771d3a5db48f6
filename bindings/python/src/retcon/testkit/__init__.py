"""Tests a game with no network: whole matches in simulated time, and a check that steps repeat."""

from retcon.testkit._bot import Bot
from retcon.testkit._check import NotRepeatableError, check
from retcon.testkit._report import Ending, LoggedEvent, MachineReport, Report
from retcon.testkit._scenario import Incident, IncidentKind, MachineModel
from retcon.testkit._simulator import Simulator

__all__ = [
    "Bot",
    "Ending",
    "Incident",
    "IncidentKind",
    "LoggedEvent",
    "MachineModel",
    "MachineReport",
    "NotRepeatableError",
    "Report",
    "Simulator",
    "check",
]
