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
  // One field of each entity of that type, which is also encoded if there are `rows`.
  void settle(const World& world, std::uint32_t type, const Schema::Field& field, Tick tick,
              FieldCodec::Rows rows);
  [[gnu::noinline]] void settle(const Schema::Type& type, retcon_entity entity, std::byte* data,
                                Tick tick);
  void settle(const Schema::Type& type, const Schema::Field& field, retcon_entity entity,
              std::byte* data, Tick tick);

  // `field` is null for a spawn or despawn.
  void note_correction(const Schema::Type& type, const Schema::Field* field, retcon_entity entity,
                       double size, Tick tick);
  void begin_corrections() { events_left_ = max_correction_events; }
  // On a server: what a client says that it has had.
  void add_corrections(std::int64_t number, std::int64_t count) {
    if (number < std::ssize(entries_)) entries_[number].stats.corrections += count;
  }
  // On a client: those that its server has not been told of, up to `limit`.
  std::int64_t take_corrections(std::uint32_t number, std::int64_t limit) {
    Entry& entry = entries_[number];
    const std::int64_t count = std::min(entry.stats.corrections - entry.told_corrections, limit);
    entry.told_corrections += count;
    return count;
  }

  [[nodiscard]] std::uint32_t number_of(std::uint32_t type) const {
    return schema_.types()[type].number;
  }
  void note_sent(std::uint32_t number, std::int64_t bits) {
    Entry& entry = entries_[number];
    entry.sent_bits += bits;
    entry.stats.sent_bytes = entry.sent_bits / 8;
  }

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
    std::int64_t told_corrections = 0;
    std::int64_t sent_bits = 0;
  };

  void name_entries(const Schema::Type& type);
  [[gnu::noinline]] void note_fault(const Schema::Type& type, const Schema::Field& field,
                                    retcon_entity entity, double value, Tick tick);

  const Schema& schema_;
  int tick_rate_;
  EventQueue& events_;
  std::span<Entry> entries_;
  int events_left_ = 0;
};

}  // namespace retcon::core
