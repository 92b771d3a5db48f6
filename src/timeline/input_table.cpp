#include "timeline/input_table.hpp"

namespace retcon::core {

InputTrack::Gap InputTrack::next_gap(Tick tick) const {
  Gap next{never, never};
  for (const Gap& gap : gaps_) next = gap.first > tick ? gap : next;
  return next;
}

InputTrack InputTrack::blank(InputValue& zeros, Tick frontier) {
  InputTrack track;
  track.rows_ = reinterpret_cast<std::byte*>(zeros.data());
  track.frontier_ = frontier;
  return track;
}

InputTable::InputTable(const InputLayout& layout, int players, Tick backlog_ticks, Memory& memory)
    : layout_(layout),
      players_(players),
      capacity_ticks_(capacity_for(backlog_ticks)),
      playing_(IdSet::below(players)) {
  const Tick row_words = players * layout.words();
  const std::span rows = memory.take<InputWord>(capacity_ticks_ * row_words);
  const std::span quiet = memory.take<std::uint8_t>(capacity_ticks_ * players);
  if (memory.failed()) return;
  for (const int player : playing_) {
    InputTrack& track = tracks_[player];
    track.rows_ = reinterpret_cast<std::byte*>(&rows[player * layout.words()]);
    track.quiet_ = &quiet[player * capacity_ticks_];
    track.row_bytes_ = row_words * Tick{sizeof(InputWord)};
    track.tick_mask_ = capacity_ticks_ - 1;
  }
}

InputTable::InputTable(const InputLayout& layout, int players, Shared shared)
    : layout_(layout),
      players_(players),
      capacity_ticks_(capacity_for(0)),
      playing_(IdSet::below(players)) {
  for (const int player : playing_) {
    InputTrack& track = tracks_[player];
    track.rows_ = reinterpret_cast<std::byte*>(shared.rows + Tick{player} * layout.words());
    track.quiet_ = shared.quiet;
    track.row_bytes_ = shared.row_words * Tick{sizeof(InputWord)};
    track.tick_mask_ = capacity_ticks_ - 1;
  }
}

bool InputTable::admits(const InputWord* input) const {
  InputValue copy{};
  std::copy_n(input, layout_.words(), copy.begin());
  auto* const bytes = reinterpret_cast<std::byte*>(copy.data());
  return std::ranges::none_of(ranged_, [&](const Schema::Field& field) {
    // Zeros stand for no input, though they are no rotation.
    const std::span value(bytes + field.codec.offset(), field.codec.size_bytes());
    return field.codec.settles() && std::ranges::count(value, std::byte{0}) < std::ssize(value) &&
           field.codec.settle(bytes);
  });
}

void InputTable::append(int player, const InputWord* input) {
  InputTrack& track = tracks_[player];
  // All is looked up first, as each store of a word could change the members.
  const Tick tick = track.frontier_;
  InputWord* row = track.at(tick);
  const InputWord* before = track.at(tick - 1);
  std::uint8_t& quiet_ticks = track.quiet_[tick & track.tick_mask_];
  const int quiet_before = track.quiet_[(tick - 1) & track.tick_mask_];
  track.frontier_ = tick + 1;
  InputWord from_guess = 0;
  InputWord from_before = 0;
  layout_.for_each_word([&](int i) {
    const InputWord word = input[i];
    from_before |= before[i] ^ word;
    from_guess |= std::exchange(row[i], word) ^ word;
  });
  if (from_guess != 0) doubt(tick);
  quiet_ticks = static_cast<std::uint8_t>(
      from_before != 0 ? 0 : quiet_before + (quiet_before < InputTrack::max_quiet_ticks ? 1 : 0));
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

bool InputTable::can_excuse(int player, Tick end) const {
  const InputTrack& track = tracks_[player];
  if (end <= track.frontier() || (track.ended() && end < std::max(complete_, final_))) return false;
  return track.is_in_gap() || (end - track.frontier() >= 2 && track.gaps_.back().end < final_);
}

void InputTable::excuse(int player, Tick end) {
  if (!can_excuse(player, end)) return;
  InputTrack& track = tracks_[player];
  if (track.is_present(track.frontier())) doubt(track.frontier());
  if (track.ended() || !track.is_in_gap()) returned_.add(player);
  if (!track.is_in_gap()) {
    track.forgotten_ = std::max(track.forgotten_, track.gaps_.back().end);
    std::shift_right(track.gaps_.begin(), track.gaps_.end(), 1);
    track.gaps_[0].first = track.frontier();
  }
  for (Tick tick = std::max(track.frontier(), std::min(final_, end) - 2); tick < end; ++tick) {
    std::fill_n(track.at(tick), layout_.words(), 0);
    track.quiet_[tick & track.tick_mask_] = 0;
  }
  track.frontier_ = track.gaps_[0].end = end;
  track.ended_ = false;
  has_absences_ = true;
  ended_.remove(player);
  playing_.add(player);
  find_complete();
}

void InputTable::restart(Tick tick) {
  for (InputTrack& track : std::span(tracks_.data(), players_)) {
    track.frontier_ = tick;
    track.ended_ = false;
    track.gaps_ = {};
  }
  playing_ = IdSet::below(players_);
  ended_ = {};
  complete_ = final_ = stepped_ = floor_ = tick;
  first_wrong_ = ceiling_ = never;
}

void InputTable::begin_after(int player, const std::array<InputValue, 2>& last_inputs) {
  InputTrack& track = tracks_[player];
  for (Tick tick = track.frontier() - 2; const InputValue& input : last_inputs) {
    std::copy_n(input.begin(), layout_.words(), track.at(tick));
    track.quiet_[tick++ & track.tick_mask_] = 0;
  }
}

void InputTable::begin_ended(int player, Tick present_end, Tick frontier) {
  if (present_end < frontier) tracks_[player].gaps_[0] = {present_end, frontier};
  tracks_[player].frontier_ = frontier;
  end(player, frontier);
  first_wrong_ = never;
}

void InputTable::end(int player, Tick tick) {
  InputTrack& track = tracks_[player];
  // Those ticks were stepped with the player present, whatever its input was guessed to be.
  if (!track.is_in_gap() || tick < track.present_end()) doubt(tick);
  while (track.gaps_[0].first >= tick) {
    std::shift_left(track.gaps_.begin(), track.gaps_.end(), 1);
    track.gaps_.back() = {};
  }
  track.gaps_[0].end = std::min(track.gaps_[0].end, tick);
  track.frontier_ = tick;
  track.ended_ = has_absences_ = true;
  ended_.add(player);
  playing_.remove(player);
  if (!playing_.empty()) return find_complete();
  for (const int ended : ended_) complete_ = std::max(complete_, frontier(ended));
}

void InputTable::cut(Tick tick, std::span<const Tick> ends, IdSet kept) {
  for (const int player : IdSet::below(players_) - kept) {
    InputTrack& track = tracks_[player];
    const Tick last = std::min(ends[player], tick);
    const bool is_as_said = track.ended() && track.frontier() == ends[player];
    if (track.frontier() < last || is_as_said) continue;
    // In two steps, so that an absence which was to end later casts no doubt on its own ticks.
    end(player, std::min(track.frontier(), tick));
    if (last < track.frontier()) end(player, last);
    if (last == ends[player]) continue;
    track.ended_ = false;
    ended_.remove(player);
    playing_.add(player);
  }
  find_complete();
}

void InputTable::copy(const InputTable& other) {
  for (int player = 0; player < players_; ++player) {
    InputTrack& track = tracks_[player];
    InputTrack copied = other.tracks_[player];
    std::copy_n(copied.quiet_, capacity_ticks_, track.quiet_);
    copied.rows_ = track.rows_;
    copied.quiet_ = track.quiet_;
    track = copied;
  }
  std::copy_n(other.tracks_[0].rows_, capacity_ticks_ * tracks_[0].row_bytes_, tracks_[0].rows_);
  playing_ = other.playing_;
  ended_ = other.ended_;
  has_absences_ = other.has_absences_;
  floor_ = other.floor_;
  complete_ = other.complete_;
  final_ = other.final_;
}

void InputTable::find_complete() {
  Tick lowest = ceiling_;
  for (const InputTrack& track : tracks()) {
    if (!track.ended()) lowest = std::min(lowest, track.frontier());
  }
  complete_ = lowest;
}

}  // namespace retcon::core
