"""What happens to a simulated match. testkit.h describes each member."""

import ctypes
import enum
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from retcon._abi import c
from retcon._driver import Impairment, describe_impairment
from retcon._errors import InvalidArgumentError
from retcon._marshal import array, to_c
from retcon._options import Options, describe_options

PERFECT = Impairment()


@dataclass(frozen=True, kw_only=True)
class MachineModel:
    clock_rate: float = 1
    start_ms: float = 0
    frame_rate: float = 0  # 0: the tick rate


class IncidentKind(enum.IntEnum):
    CUT = c.RETCON_INCIDENT_CUT
    HEAL = c.RETCON_INCIDENT_HEAL
    KILL = c.RETCON_INCIDENT_KILL
    LEAVE = c.RETCON_INCIDENT_LEAVE
    FREEZE = c.RETCON_INCIDENT_FREEZE
    SET_INPUT_DELAY = c.RETCON_INCIDENT_SET_INPUT_DELAY
    SET_LINK = c.RETCON_INCIDENT_SET_LINK
    SET_ALL_LINKS = c.RETCON_INCIDENT_SET_ALL_LINKS
    JOIN = c.RETCON_INCIDENT_JOIN
    REJOIN = c.RETCON_INCIDENT_REJOIN


@dataclass(frozen=True)
class Incident:
    """Make one with a class method. `at_ms` is since the run began, and one that is past is now."""

    kind: IncidentKind
    at_ms: float
    machine: int = 0
    to: int = 0
    for_ms: float = 0
    ticks: int = 0
    link: Impairment = PERFECT

    @classmethod
    def cut(cls, machine: int, to: int, *, at_ms: float = 0) -> Self:
        """Drops everything that `machine` sends to `to`."""
        return cls(IncidentKind.CUT, at_ms, machine, to)

    @classmethod
    def heal(cls, machine: int, to: int, *, at_ms: float = 0) -> Self:
        return cls(IncidentKind.HEAL, at_ms, machine, to)

    @classmethod
    def kill(cls, machine: int, *, at_ms: float = 0) -> Self:
        """It vanishes without a word."""
        return cls(IncidentKind.KILL, at_ms, machine)

    @classmethod
    def leave(cls, machine: int, *, at_ms: float = 0) -> Self:
        return cls(IncidentKind.LEAVE, at_ms, machine)

    @classmethod
    def freeze(cls, machine: int, for_ms: float, *, at_ms: float = 0) -> Self:
        """It is not updated, while its packets queue."""
        return cls(IncidentKind.FREEZE, at_ms, machine, for_ms=for_ms)

    @classmethod
    def set_input_delay(cls, machine: int, ticks: int, *, at_ms: float = 0) -> Self:
        return cls(IncidentKind.SET_INPUT_DELAY, at_ms, machine, ticks=ticks)

    @classmethod
    def set_link(cls, machine: int, to: int, link: Impairment, *, at_ms: float = 0) -> Self:
        return cls(IncidentKind.SET_LINK, at_ms, machine, to, link=link)

    @classmethod
    def set_all_links(cls, link: Impairment, *, at_ms: float = 0) -> Self:
        return cls(IncidentKind.SET_ALL_LINKS, at_ms, link=link)

    @classmethod
    def join(cls, machine: int, *, at_ms: float) -> Self:
        """It is absent until then. This one cannot be scheduled later."""
        return cls(IncidentKind.JOIN, at_ms, machine)

    @classmethod
    def rejoin(cls, machine: int, *, at_ms: float = 0) -> Self:
        """It starts afresh with a new match."""
        return cls(IncidentKind.REJOIN, at_ms, machine)


def describe_incident(incident: Incident) -> Any:
    if not isinstance(incident, Incident):
        raise InvalidArgumentError(f"{incident!r} is not an Incident")
    return to_c(c.retcon_incident, incident)


def describe_scenario(
    options: Options,
    link: Impairment,
    overrides: Mapping[tuple[int, int], Impairment],
    machines: Mapping[int, MachineModel],
    incidents: Iterable[Incident],
    **members: object,
) -> Any:
    links = [
        to_c(c.retcon_link_override, **{"from": sender}, to=to, link=describe_impairment(model))
        for (sender, to), model in overrides.items()
    ]
    models = [to_c(c.retcon_machine_model, model, id=id) for id, model in machines.items()]
    happenings = array(c.retcon_incident, map(describe_incident, incidents))
    return to_c(
        c.retcon_scenario,
        options=ctypes.pointer(describe_options(options)),
        link=describe_impairment(link),
        overrides=array(c.retcon_link_override, links),
        override_count=len(links),
        machines=array(c.retcon_machine_model, models),
        machine_count=len(models),
        incidents=happenings,
        incident_count=len(happenings),
        **members,
    )
