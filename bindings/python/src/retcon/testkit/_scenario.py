"""What happens to a simulated match."""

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


@dataclass(frozen=True, kw_only=True)
class Incident:
    """Make one with a class method. `at_ms` is since the run began, and one that is past is now."""

    kind: IncidentKind
    at_ms: float = 0
    machine: int = 0
    to: int = 0
    for_ms: float = 0
    ticks: int = 0
    link: Impairment = PERFECT

    @classmethod
    def cut(cls, machine: int, to: int, *, at_ms: float = 0) -> Self:
        """Drops everything that `machine` sends to `to`."""
        return cls(kind=IncidentKind.CUT, at_ms=at_ms, machine=machine, to=to)

    @classmethod
    def heal(cls, machine: int, to: int, *, at_ms: float = 0) -> Self:
        """Undoes a cut."""
        return cls(kind=IncidentKind.HEAL, at_ms=at_ms, machine=machine, to=to)

    @classmethod
    def kill(cls, machine: int, *, at_ms: float = 0) -> Self:
        """It vanishes without a word."""
        return cls(kind=IncidentKind.KILL, at_ms=at_ms, machine=machine)

    @classmethod
    def leave(cls, machine: int, *, at_ms: float = 0) -> Self:
        """It leaves in good order."""
        return cls(kind=IncidentKind.LEAVE, at_ms=at_ms, machine=machine)

    @classmethod
    def freeze(cls, machine: int, for_ms: float, *, at_ms: float = 0) -> Self:
        """It is not updated, while its packets queue."""
        return cls(kind=IncidentKind.FREEZE, at_ms=at_ms, machine=machine, for_ms=for_ms)

    @classmethod
    def set_input_delay(cls, machine: int, ticks: int, *, at_ms: float = 0) -> Self:
        """Changes the delay of its players."""
        return cls(kind=IncidentKind.SET_INPUT_DELAY, at_ms=at_ms, machine=machine, ticks=ticks)

    @classmethod
    def set_link(cls, machine: int, to: int, link: Impairment, *, at_ms: float = 0) -> Self:
        """What `machine` sends to `to` goes by `link` from then on."""
        return cls(kind=IncidentKind.SET_LINK, at_ms=at_ms, machine=machine, to=to, link=link)

    @classmethod
    def set_all_links(cls, link: Impairment, *, at_ms: float = 0) -> Self:
        """Changes every direction of every link."""
        return cls(kind=IncidentKind.SET_ALL_LINKS, at_ms=at_ms, link=link)

    @classmethod
    def join(cls, machine: int, *, at_ms: float) -> Self:
        """It is absent until then. This one cannot be scheduled later."""
        return cls(kind=IncidentKind.JOIN, at_ms=at_ms, machine=machine)

    @classmethod
    def rejoin(cls, machine: int, *, at_ms: float = 0) -> Self:
        """It starts afresh with a new match."""
        return cls(kind=IncidentKind.REJOIN, at_ms=at_ms, machine=machine)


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
