#pragma once

#include <span>

#include "base/event_queue.hpp"
#include "schema/schema.hpp"
#include "timeline/world.hpp"

namespace retcon::core {

// Keeps values in their declared ranges, and reports what goes wrong with each field: as events,
// and summed.
class FieldLog {
 public:
  FieldLog(const Schema& schema, int tick_rate, EventQueue& events, Memory& memory);

  // Clamps and rounds each field of state `tick`.
  [[gnu::noinline]] void settle(const World& world, Tick tick);
  [[gnu::noinline]] void settle(const Schema::Type& type, retcon_entity entity, std::byte* data,
                                Tick tick);
  void settle(const Schema::Type& type, const Schema::Field& field, retcon_entity entity,
              std::byte* data, Tick tick);

  // `field` is null for a spawn or despawn.
  void note_correction(const Schema::Type& type, const Schema::Field* field, retcon_entity entity,
                       double size, Tick tick);
  void begin_corrections() { events_left_ = max_correction_events; }

  // Null past the last.
  [[nodiscard]] const retcon_field_stats* stats(std::uint32_t number) const {
    return number < entries_.size() ? &entries_[number].stats : nullptr;
  }

 private:
  // For one state, so that a crowd's corrections do not push the other events out of the queue.
  static constexpr int max_correction_events = 32;

  struct Entry {
    retcon_field_stats stats{};
    Tick reported = -never;
  };

  void name_entries(const Schema::Type& type);

  const Schema& schema_;
  int tick_rate_;
  EventQueue& events_;
  std::span<Entry> entries_;
  int events_left_ = 0;
};

}  // namespace retcon::core
