#pragma once

#include <algorithm>
#include <cinttypes>
#include <span>

#include "base/memory.hpp"
#include "base/message.hpp"
#include "base/types.hpp"

namespace retcon::core {

struct Event {
  retcon_event_kind kind = 0;
  Tick tick = 0;
  int player = RETCON_NO_PLAYER;
  Machine machine = RETCON_NO_MACHINE;
  std::int64_t value = 0;
  retcon_entity entity = 0;
  const char* entity_type = "";
  const char* field = "";
  double amount = 0;
};

// When it is full, the oldest event gives way and is counted.
class EventQueue {
 public:
  // All the players may join in one update.
  EventQueue(retcon_tick start_tick, int players, Memory& memory)
      : start_tick_(start_tick), events_(memory.take<retcon_event>(128 + players)) {}

  void raise(const Event& event, const Message& message) {
    retcon_event& slot = add();
    slot = {event.kind,   start_tick_ + event.tick, event.player, event.machine, event.value,
            event.entity, event.entity_type,        event.field,  event.amount,  {}};
    message.copy_to(slot.message);
  }

  // From another queue.
  void pass_on(const retcon_event& event) { add() = event; }

  void raise_joined(int player, Tick tick) {
    raise({.kind = RETCON_EVENT_JOINED, .tick = tick, .player = player},
          Message("player %d is there from tick %" PRId64, player, start_tick_ + tick));
  }

  void raise_left(int player, Tick tick) {
    raise({.kind = RETCON_EVENT_LEFT, .tick = tick, .player = player},
          Message("player %d is gone from tick %" PRId64, player, start_tick_ + tick));
  }

  // `difference` stays where it is.
  void raise_desync(const retcon_difference& difference, Machine with) {
    raise({RETCON_EVENT_DESYNC, difference.tick - start_tick_, RETCON_NO_PLAYER, with, 0,
           difference.entity, difference.entity_type, difference.field},
          Message("%s", difference.message));
    events_[(raised_ - 1) % events_.size()].difference = &difference;
  }

  // Shows those that were raised after the first `seen`, taken or not, and counts them as seen.
  template <class Call>
  void for_each_since(std::uint64_t& seen, Call call) const {
    seen = std::max(seen, raised_ - std::min<std::uint64_t>(raised_, events_.size()));
    for (; seen < raised_; ++seen) call(events_[seen % events_.size()]);
  }

  const retcon_event* take() {
    if (taken_ == raised_) return nullptr;
    current_ = events_[taken_++ % events_.size()];
    return &current_;
  }

  [[nodiscard]] std::int64_t lost() const { return lost_; }

 private:
  retcon_event& add() {
    if (raised_ - taken_ == events_.size()) {
      ++taken_;
      ++lost_;
    }
    return events_[raised_++ % events_.size()];
  }

  retcon_tick start_tick_;
  std::uint64_t raised_ = 0;
  std::uint64_t taken_ = 0;
  std::int64_t lost_ = 0;
  retcon_event current_{};
  std::span<retcon_event> events_;
};

}  // namespace retcon::core
