// What a match tells its game. events.h describes each kind and member.
#pragma once

#include <cstdint>
#include <iterator>
#include <string_view>

#include "retcon/options.hpp"
#include "retcon/retcon.h"

namespace retcon {

enum class Phase : retcon_phase {
  connecting = RETCON_PHASE_CONNECTING,
  running = RETCON_PHASE_RUNNING,
  finished = RETCON_PHASE_FINISHED,
  left = RETCON_PHASE_LEFT,
  dropped = RETCON_PHASE_DROPPED,
  failed = RETCON_PHASE_FAILED
};

enum class EventKind : retcon_event_kind {
  started = RETCON_EVENT_STARTED,
  ended = RETCON_EVENT_ENDED,
  left = RETCON_EVENT_LEFT,
  waiting = RETCON_EVENT_WAITING,
  desync = RETCON_EVENT_DESYNC,
  input_delay = RETCON_EVENT_INPUT_DELAY,
  replay_spread = RETCON_EVENT_REPLAY_SPREAD,
  refused = RETCON_EVENT_REFUSED,
  transport_error = RETCON_EVENT_TRANSPORT_ERROR,
  spectator_joined = RETCON_EVENT_SPECTATOR_JOINED,
  spectator_left = RETCON_EVENT_SPECTATOR_LEFT,
  uncompared = RETCON_EVENT_UNCOMPARED,
  out_of_range = RETCON_EVENT_OUT_OF_RANGE,
  joined = RETCON_EVENT_JOINED,
  corrected = RETCON_EVENT_CORRECTED,
  snapped = RETCON_EVENT_SNAPPED,
  paused = RETCON_EVENT_PAUSED,
  resumed = RETCON_EVENT_RESUMED,
  skipped = RETCON_EVENT_SKIPPED,
  capped = RETCON_EVENT_CAPPED,
  congested = RETCON_EVENT_CONGESTED,
  relieved = RETCON_EVENT_RELIEVED,
  effects_lost = RETCON_EVENT_EFFECTS_LOST,
  history_shallow = RETCON_EVENT_HISTORY_SHALLOW,
  recording_lost = RETCON_EVENT_RECORDING_LOST,
  state_taken = RETCON_EVENT_STATE_TAKEN,
  state_not_taken = RETCON_EVENT_STATE_NOT_TAKEN,
  host_lost = RETCON_EVENT_HOST_LOST,
  host_changed = RETCON_EVENT_HOST_CHANGED
};

using Difference = retcon_difference;

struct Event {
  EventKind kind{};
  retcon_tick tick = 0;
  int player = RETCON_NO_PLAYER;
  MachineId machine = no_machine;
  std::int64_t value = 0;
  retcon_entity entity = 0;
  std::string_view entity_type;
  std::string_view field;
  double amount = 0;
  std::string_view message;  // ends in a zero, and is valid until the next event is taken
  const Difference* difference = nullptr;
};

namespace detail {

inline Event typed(const retcon_event& raw) {
  return {EventKind{raw.kind}, raw.tick,  raw.player, raw.machine, raw.value,     raw.entity,
          raw.entity_type,     raw.field, raw.amount, raw.message, raw.difference};
}

}  // namespace detail

// Takes each waiting event as a loop reaches it.
class Events {
 public:
  explicit Events(retcon_match* match) : match_(match) {}

  Events begin() { return ++*this; }
  static std::default_sentinel_t end() { return {}; }

  const Event& operator*() const { return event_; }
  bool operator==(std::default_sentinel_t /*end*/) const { return match_ == nullptr; }
  Events& operator++() {
    if (const retcon_event* raw = retcon_match_next_event(match_)) {
      event_ = detail::typed(*raw);
    } else {
      match_ = nullptr;
    }
    return *this;
  }

 private:
  retcon_match* match_;
  Event event_;
};

}  // namespace retcon
