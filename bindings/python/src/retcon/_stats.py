"""A match's figures."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Stats:
    tick: int
    confirmed_tick: int
    confirmed_hash: int
    view_held: bool
    rollbacks: int
    replayed_ticks: int
    deepest_rollback_ticks: int
    last_rollback_ticks: int
    stalled_ticks: int
    sent_bytes: int
    sent_packets: int
    largest_packet_bytes: int
    received_bytes: int
    received_packets: int
    invalid_packets: int
    repeated_packets: int
    ignored_inputs: int
    lost_events: int
    memory_bytes: int

    corrections: int
    input_margin_ticks: float
    paused: bool
    predicted_entities: int
    capped_entities: int

    late_inputs: int
    rejected_inputs: int
    limited_packets: int
    sent_blocks: int
    encoded_blocks: int
    refused_shots: int

    lost_receipts: int
    adaptive_delay_ms: float
    lost_effects: int
    withheld_effects: int
    limited_requests: int
    consensus_tick: int
    history_bytes: int
    seeking: bool
    host: int


@dataclass(frozen=True, kw_only=True)
class LinkStats:
    connected: bool
    rtt_us: int
    jitter_us: int
    loss: float
    congested: bool
    allowed_bytes_per_second: int
    queue_delay_us: int
    silence_ms: int
    unacknowledged_ticks: int


@dataclass(frozen=True, kw_only=True)
class PlayerStats:
    machine: int
    present: bool
    awaited: bool
    input_tick: int
    input_delay_ticks: int
    lead_ticks: float
    late_inputs: int


@dataclass(frozen=True, kw_only=True)
class FieldStats:
    entity_type: str
    field: str
    corrections: int
    snaps: int
    total_error: float
    largest_error: float
    out_of_range: int
    sent_bytes: int
