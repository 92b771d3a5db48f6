"""What the C API's types are called in C#, and which of them are public."""

from typing import NamedTuple


class Enum(NamedTuple):
    name: str
    # The prefix of its constants; or where they share none, the first and the last.
    constants: str | tuple[str, str]
    extra: str = ""
    public: bool = True
    flags: bool = False


ENUMS = {
    "status": Enum("Status", ("OK", "CHECK_FAILED")),
    "shape_kind": Enum("ShapeKind", ("SPHERE", "CUSTOM")),
    "break": Enum("Break", "BREAK_"),
    "scalar": Enum("Scalar", ("BOOL", "F64"), public=False),
    "field_kind": Enum("FieldKind", "KIND_"),
    "preset": Enum("Preset", "PRESET_"),
    "prediction": Enum("Predict", "PREDICT_", "AsPreset = Native.RETCON_AUTO"),
    "display": Enum("DisplayMode", "DISPLAY_", "AsPreset = Native.RETCON_AUTO"),
    "mode": Enum("Mode", "MODE_"),
    "source": Enum("Source", "SOURCE_"),
    "delivery": Enum("Delivery", ("RELIABLE", "UNRELIABLE")),
    "phase": Enum("Phase", "PHASE_"),
    "difference_kind": Enum("DifferenceKind", "DIFFERS_"),
    "event_kind": Enum("EventKind", "EVENT_"),
    "policy": Enum("Policy", ("CANCELLABLE", "CONFIRMED")),
    "action": Enum("EffectAction", ("START", "CONFIRM")),
    "incoming_kind": Enum("IncomingKind", "INCOMING_", public=False),
    "moment_kind": Enum("MomentKind", ("NOW", "PAST"), public=False),
    "verdict": Enum("Verdict", ("MISS", "REFUSED")),
    "refusal": Enum("Refusal", ("TOO_OLD", "DECLINED"), "None = Native.RETCON_NOT_REFUSED"),
    "figure_kind": Enum("FigureKind", "FIGURE_"),
    "activity": Enum("Activity", "ACTIVITY_"),
    "outcome": Enum("Outcome", ("PENDING", "TIMED_OUT")),
    "incident_kind": Enum("IncidentKind", "INCIDENT_"),
    "ending": Enum("Ending", "ENDING_"),
    "query.skips": Enum("Skip", "SKIP_", "None = 0", flags=True),
    "receipt.notes": Enum("Notes", "NOTE_", "None = 0", flags=True),
}

# Numbers that are not to be mixed up with others.
IDS = {"entity": "EntityId", "request_id": "RequestId"}

RENAMED_MEMBERS = {"query.skips": "Skip"}

# Public, and laid out as in C.
STRUCTS = {
    *("vec3", "quat", "pose", "shape", "contact", "projectile", "motion", "appearance"),
    *("view_time", "rules", "arrival", "stats", "link_stats", "player_stats", "readiness"),
    *("query", "receipt", "shot", "address", "key", "token", "claims", "impairment", "traffic"),
    *("link_override", "machine_model", "incident", "machine_report"),
}
# Those of them that are compared byte by byte.
BYTES = {"address", "key", "token"}
# Public classes that copy a struct, with its text as strings.
COPIES = {"difference", "field_stats", "recording_info", "figure"}
# Public classes with a property for each plain member of a struct.
SETTINGS = {"options", "playback_options"}

IN_TESTKIT = {"incident_kind", "ending", "link_override", "machine_model", "incident"}
IN_TESTKIT |= {"machine_report"}

PRIMITIVES = {
    "void": "void",
    "bool": "byte",
    "char": "byte",
    "float": "float",
    "double": "double",
    "size_t": "nuint",
    "int8_t": "sbyte",
    "uint8_t": "byte",
    "int16_t": "short",
    "uint16_t": "ushort",
    "int32_t": "int",
    "uint32_t": "uint",
    "int64_t": "long",
    "uint64_t": "ulong",
}
