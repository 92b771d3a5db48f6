"""Holds the package's classes against the recorded C API, so that neither can grow alone."""

import ctypes
import dataclasses
import enum
import json
import re
import unittest
from pathlib import Path
from typing import Any

import retcon
from retcon import testkit
from retcon._abi import c
from retcon._marshal import from_c
from retcon._options import read_options

PACKAGE = Path(retcon.__file__).parent
RECORD = json.loads((PACKAGE / "abi.json").read_text())
SOURCE = "".join(path.read_text() for path in PACKAGE.rglob("*.py"))

# With the members that a class leaves out, or has by another name.
STRUCTS: dict[str, tuple[Any, str]] = {
    "answer": (retcon.Answer, "type data"),
    "appearance": (retcon.Appearance, ""),
    "claims": (retcon.Claims, ""),
    "difference": (retcon.Difference, ""),
    "effect": (retcon.Effect, "type data"),
    "event": (retcon.Event, ""),
    "field_stats": (retcon.FieldStats, ""),
    "figure": (retcon.Figure, ""),
    "impairment": (retcon.Impairment, "reserved"),
    "incident": (testkit.Incident, ""),
    "link_stats": (retcon.LinkStats, ""),
    "machine_model": (testkit.MachineModel, "id"),
    "options": (retcon.Options, "allocator awaited_machine_count"),
    "playback_options": (retcon.PlaybackOptions, "allocator context"),
    "player_stats": (retcon.PlayerStats, ""),
    "projectile": (retcon.Projectile, ""),
    "receipt": (retcon.Receipt, "notes"),
    "recording_info": (retcon.RecordingInfo, ""),
    "rules": (retcon.Rules, "filtered constrained shaped"),
    "shape": (retcon.Shape, ""),
    "stats": (retcon.Stats, ""),
    "traffic": (retcon.Traffic, ""),
}
ENUMS: dict[str, type[enum.IntEnum]] = {
    "DIFFERS": retcon.DifferenceKind,
    "ENDING": testkit.Ending,
    "EVENT": retcon.EventKind,
    "FIGURE": retcon.FigureKind,
    "INCIDENT": testkit.IncidentKind,
    "MODE": retcon.Mode,
    "PHASE": retcon.Phase,
    "REASON": retcon.Reason,
    "SOURCE": retcon.Source,
}
# The native driver makes these calls.
FOR_DRIVERS = ("address", "set_address", "report_transport_error")


class Drift(unittest.TestCase):
    def test_every_name_that_the_package_uses_exists(self) -> None:
        used = set(re.findall(r"\bc\.((?:retcon|RETCON)_\w+)", SOURCE))
        self.assertGreater(len(used), 300)
        self.assertEqual([name for name in used if not hasattr(c, name)], [])

    def test_every_call_on_a_match_world_recording_or_simulator_is_offered(self) -> None:
        wanted = re.compile(r"retcon_(match|world|recording|simulator)_")
        functions = filter(wanted.match, RECORD["functions"])
        unused = {name for name in functions if not re.search(rf"c\.{name}\b", SOURCE)}
        self.assertEqual(unused, {f"retcon_match_{name}" for name in FOR_DRIVERS})

    def test_every_member_and_enumerator_is_offered(self) -> None:
        for name, (kind, left_out) in STRUCTS.items():
            members = {member for member, _ in RECORD["structs"][f"retcon_{name}"]}
            offered = {field.name for field in dataclasses.fields(kind)}
            self.assertEqual(members - offered - {"struct_size"}, set(left_out.split()), name)
        for name, choices in ENUMS.items():
            prefix = f"RETCON_{name}_"
            constants = {k: v for k, v in RECORD["constants"].items() if k.startswith(prefix)}
            self.assertEqual({prefix + each.name: each.value for each in choices}, constants)

    def test_the_defaults_are_the_librarys(self) -> None:
        options, rules = c.retcon_options(), c.retcon_rules()
        c.retcon_options_init(options, ctypes.sizeof(options))
        c.retcon_rules_init(rules, ctypes.sizeof(rules))
        self.assertEqual(read_options(options), retcon.Options())
        self.assertEqual(from_c(retcon.Rules, rules), retcon.Rules())
