#include "timeline/input_table.hpp"

#include <bit>

namespace retcon::core {

InputTable::InputTable(const InputLayout& layout, int players, Tick backlog_ticks, Memory& memory)
    : layout_(layout),
      players_(players),
      capacity_ticks_(
          static_cast<Tick>(std::bit_ceil<std::uint64_t>(max_ahead_ticks + backlog_ticks + 2))),
      playing_(IdSet::below(players)) {
  const Tick row_words = players * layout.words();
  const std::span rows = memory.take<InputWord>(capacity_ticks_ * row_words);
  const std::span quiet = memory.take<std::uint8_t>(capacity_ticks_ * players);
  if (memory.failed()) return;
  for (const int player : playing_) {
    InputTrack& track = tracks_[player];
    track.rows_ = &rows[player * layout.words()];
    track.quiet_ = &quiet[player * capacity_ticks_];
    track.row_words_ = row_words;
    track.tick_mask_ = capacity_ticks_ - 1;
  }
}

void InputTable::append(int player, const InputWord* input) {
  InputTrack& track = tracks_[player];
  const Tick tick = track.frontier_++;
  InputWord* row = track.at(tick);
  const InputWord* before = track.at(tick - 1);
  InputWord from_guess = 0;
  InputWord from_before = 0;
  layout_.for_each_word([&](int i) {
    from_guess |= row[i] ^ input[i];
    from_before |= before[i] ^ input[i];
    row[i] = input[i];
  });
  if (from_guess != 0 && tick < stepped_) first_wrong_ = std::min(first_wrong_, tick);
  const Tick quiet_ticks = from_before != 0 ? 0 : tick - track.last_change(tick - 1);
  track.quiet_[tick & track.tick_mask_] =
      static_cast<std::uint8_t>(std::min<Tick>(quiet_ticks, InputTrack::max_quiet_ticks));
  if (tick == complete_) find_complete();
}

void InputTable::skip_to(int player, Tick tick, const InputWord* filler) {
  InputValue kept{};
  layout_.copy_held(filler, kept.data());
  Tick& frontier = tracks_[player].frontier_;
  frontier = std::max(frontier, tick - max_ahead_ticks);
  while (frontier < tick) append(player, kept.data());
  find_complete();
}

void InputTable::clear() {
  for (InputTrack& track : std::span(tracks_.data(), players_)) {
    track.frontier_ = 0;
    for (const Tick before : {-2, -1}) std::fill_n(track.at(before), layout_.words(), 0);
  }
  complete_ = final_ = 0;
}

void InputTable::end(int player, Tick tick) {
  tracks_[player].frontier_ = tick;
  tracks_[player].ended_ = true;
  ended_.add(player);
  playing_.remove(player);
  // Those ticks were stepped with the player present, whatever its input was guessed to be.
  if (tick < stepped_) first_wrong_ = std::min(first_wrong_, tick);
  if (!playing_.empty()) return find_complete();
  for (const int ended : ended_) complete_ = std::max(complete_, frontier(ended));
}

void InputTable::find_complete() {
  Tick lowest = never;
  for (const int player : playing_) lowest = std::min(lowest, frontier(player));
  complete_ = lowest;
}

}  // namespace retcon::core
