#include "rewind/volley.hpp"

#include <utility>

namespace retcon::core {
namespace {

constexpr int track_bits = 4;
static_assert(RETCON_MAX_PLAYERS <= 1 << track_bits);
constexpr int shot_number_bits = 12;
constexpr int entry_header_bits = 2 + track_bits + shot_number_bits + 64;
// So that a shot is held up only if this many packets in a row are lost.
constexpr int eager_sends = 3;

// A list is a one and a flag for its kind before each entry, and then a zero.
void write_entry_header(BitWriter& writer, bool is_shot, int track, Tick tick) {
  writer.flag(true);
  writer.flag(is_shot);
  writer.field(track, track_bits);
  writer.number(tick);
}

}  // namespace

void ShotIntake::clear() {
  for (NumberedShot& shot : shots_) shot.number = -1;
  next_ = added_ = 0;
}

void ShotIntake::read(BitReader& reader, std::span<const SightLog> logs, Tick tick,
                      Tick grace_ticks) {
  SightSlip slip{};
  while (reader.ok() && reader.read(1) != 0) {
    const bool is_shot = reader.read(1) != 0;
    NumberedShot shot;
    reader.field(shot.track, track_bits);
    reader.number(shot.tick);
    reader.require(shot.track < std::ssize(logs));
    if (is_shot) {
      reader.require(!shots_.empty());
      shot.number = widen_around(reader.read(shot_number_bits), shot_number_bits, next_);
      describe_slip(reader, shot.slip);
      const bool is_wanted = reader.ok() && shot.number >= next_ && shot.number < next_ + window;
      if (is_wanted && shots_[shot.number % window].number != shot.number)
        shots_[shot.number % window] = shot;
    } else {
      if (reader.read(1) == 0) describe_slip(reader, slip);
      const Tick place = shot.tick - (tick - grace_ticks);
      if (reader.ok() && place >= 0 && place < logs[shot.track].size())
        logs[shot.track].put(shot.tick, slip);
    }
  }
}

bool ShotIntake::add(int track, Tick tick, const ShotSlip& slip) {
  if (added_ - next_ == window) return false;
  shots_[added_ % window] = {added_, track, tick, slip};
  ++added_;
  return true;
}

const NumberedShot* ShotIntake::due(Tick tick) const {
  if (shots_.empty()) return nullptr;
  const NumberedShot& shot = shots_[next_ % window];
  return shot.number == next_ && shot.tick <= tick ? &shot : nullptr;
}

bool ShotSender::add(int track, Tick tick, const ShotSlip& slip) {
  if (added_ - answered_ == capacity) return false;
  shots_[added_ % capacity] = {{added_, track, tick, slip}};
  ++added_;
  return true;
}

void ShotSender::write(BitWriter& writer, int room_bits, std::span<const SightLog> logs,
                       std::span<const Unacked> unacked, Micros now_us, Micros patience_us) {
  const int reserve_bits = writer.room() - room_bits + entry_header_bits;
  // The newest sights matter most, as the server has most likely had the rest. They leave room for
  // a shot.
  const int shot_bits = all_answered() ? 0 : room_bits / 2;
  const SightSlip* last = nullptr;
  Tick longest = 0;
  for (const Unacked& ticks : unacked) longest = std::max(longest, ticks.end - ticks.first);
  for (Tick age = 1; age <= longest; ++age) {
    for (int track = 0; track < std::ssize(logs); ++track) {
      const Tick tick = unacked[track].end - age;
      const SightLog::Entry* entry = tick >= unacked[track].first ? logs[track].at(tick) : nullptr;
      if (entry == nullptr || (!entry->is_tap && tick < unacked[track].first_timely)) continue;
      // Players on one machine share their frames, as do the ticks of a slow one.
      const bool repeats = last != nullptr && std::ranges::equal(last->data(), entry->slip.data());
      if (writer.room() - (repeats ? 0 : entry->slip.bits()) < reserve_bits + shot_bits) continue;
      write_entry_header(writer, false, track, tick);
      writer.flag(repeats);
      if (!repeats) describe_slip(writer, entry->slip);
      last = &entry->slip;
    }
  }

  for (std::int64_t number = answered_; number < added_; ++number) {
    Shot& shot = shots_[number % capacity];
    if (now_us >= shot.overdue_us) shot.sends = std::min(shot.sends, eager_sends - 2);
    if (shot.sends >= eager_sends) continue;
    if (writer.room() - shot.numbered.slip.bits() < reserve_bits) break;
    write_entry_header(writer, true, shot.numbered.track, shot.numbered.tick);
    writer.field(number, shot_number_bits);
    describe_slip(writer, std::as_const(shot.numbered.slip));
    ++shot.sends;
    shot.overdue_us = now_us + patience_us;
    first_unsent_ = std::max(first_unsent_, number + 1);
  }
  writer.flag(false);
}

}  // namespace retcon::core
