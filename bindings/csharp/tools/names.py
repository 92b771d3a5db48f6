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
    "shape_kind": Enum("ShapeKind", "SHAPE_"),
    "break": Enum("Break", "BREAK_"),
    "scalar": Enum("Scalar", ("BOOL", "F64"), public=False),
    "field_kind": Enum("FieldKind", "KIND_"),
    "preset": Enum("Preset", "PRESET_"),
    "prediction": Enum("Predict", "PREDICT_", "AsPreset = Native.RETCON_AUTO"),
    "display": Enum("DisplayMode", "DISPLAY_", "AsPreset = Native.RETCON_AUTO"),
    "mode": Enum("Mode", "MODE_"),
    "source": Enum("Source", "SOURCE_"),
    "delivery": Enum("Delivery", "DELIVERY_"),
    "phase": Enum("Phase", "PHASE_"),
    "difference_kind": Enum("DifferenceKind", "DIFFERS_"),
    "event_kind": Enum("EventKind", "EVENT_"),
    "policy": Enum("Policy", "POLICY_"),
    "action": Enum("EffectAction", "ACTION_"),
    "incoming_kind": Enum("IncomingKind", "INCOMING_", public=False),
    "moment_kind": Enum("MomentKind", "MOMENT_", public=False),
    "verdict": Enum("Verdict", "VERDICT_"),
    "refusal": Enum("Refusal", "REFUSAL_"),
    "figure_kind": Enum("FigureKind", "FIGURE_"),
    "activity": Enum("Activity", "ACTIVITY_"),
    "outcome": Enum("Outcome", "OUTCOME_"),
    "incident_kind": Enum("IncidentKind", "INCIDENT_"),
    "ending": Enum("Ending", "ENDING_"),
    "query.skip": Enum("Skip", "SKIP_", "None = 0", flags=True),
    "receipt.notes": Enum("Notes", "NOTE_", public=False, flags=True),
}

# Numbers that are not to be mixed up with others.
IDS = {"entity": "EntityId", "request_id": "RequestId"}

# Public, and laid out as in C. The library fills these in, so a game can only read them.
RESULTS = {
    *("motion", "appearance", "rules", "arrival", "stats", "link_stats", "player_stats"),
    *("readiness", "receipt", "traffic", "cause"),
}
# Those, and the ones that a game fills in.
STRUCTS = RESULTS | {
    *("vec3", "quat", "pose", "shape", "contact", "projectile", "view_time", "query", "address"),
    *("key", "token", "claims", "impairment", "link_override", "machine_model", "incident"),
}
# Members of those that are the binding's business.
HIDDEN = {"struct_size", "filtered", "constrained", "shaped", "notes"}
# The structs that are compared byte by byte.
BYTES = {"address", "key", "token"}
# Public classes that copy a struct, with its text as strings.
COPIES = {"difference", "field_stats", "recording_info", "figure"}
# Public classes with a property for each plain member of a struct.
SETTINGS = {"options", "playback_options"}

IN_TESTKIT = {"incident_kind", "ending", "link_override", "machine_model", "incident"}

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
