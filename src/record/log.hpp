// The figures and events that go beside a recording's ticks.
#pragma once

#include "record/format.hpp"

namespace retcon::core {

struct LogEntry {
  enum Kind : std::uint8_t { sample = 1, figure, event };
  static constexpr std::size_t max_bytes = 6 * max_number_bytes + RETCON_MAX_TEXT_BYTES;

  std::uint32_t kind = 0;
  std::int32_t subject = 0;  // a retcon_figure_kind or retcon_event_kind
  Tick tick = 0;
  Machine machine = RETCON_NO_MACHINE;
  std::int64_t value = 0;  // of a sample: the ticks that it covers. Its figures follow it.
  std::uint32_t type = 0;  // these two count from 1, and 0 is none
  std::uint32_t field = 0;
  int player = RETCON_NO_PLAYER;
  const char* message = "";
};

template <class Stream, class Entry>
void describe_log_entry(Stream& stream, Entry& entry) {
  stream.number(entry.kind, entry.value);
  stream.require(entry.kind >= LogEntry::sample && entry.kind <= LogEntry::event);
  if (entry.kind != LogEntry::figure) stream.number(entry.tick);
  stream.require(entry.tick >= -RETCON_MAX_TICK && entry.tick <= 2 * RETCON_MAX_TICK);
  if (entry.kind != LogEntry::sample) stream.number(entry.subject, entry.machine);
  if (entry.kind == LogEntry::figure) stream.number(entry.type, entry.field);
  if (entry.kind != LogEntry::event) return;
  stream.number(entry.player);
  stream.text(entry.message, RETCON_MAX_TEXT_BYTES - 1);
}

}  // namespace retcon::core
