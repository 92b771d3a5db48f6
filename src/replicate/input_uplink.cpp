#include "replicate/input_uplink.hpp"

#include <utility>

namespace retcon::core {
namespace {

constexpr int loss_bits = 6;
constexpr float loss_unit = 1.0F / 128;
// Less than this changes no margin.
constexpr float notable_loss = 0.03F;
constexpr int repeat_bits = 3;
// Of a brief report.
constexpr int ahead_bits = 4;
constexpr int brief_count_bits = 2;

void write_loss(BitWriter& writer, float loss) {
  const std::uint32_t is_notable = loss > notable_loss ? 1 : 0;
  const std::uint32_t units =
      std::min<std::uint32_t>(static_cast<int>(loss / loss_unit), low_bits(loss_bits));
  writer.write(is_notable * (units << 1 | 1), static_cast<int>(1 + is_notable * loss_bits));
}

float read_loss(BitReader& reader) {
  return reader.read(1) != 0 ? static_cast<float>(reader.read(loss_bits)) * loss_unit : 0;
}

}  // namespace

bool InputSender::has_unacked() const {
  for (int track = 0; track < table_.players(); ++track) {
    if (first_unacked(track) < table_.frontier(track)) return true;
  }
  return false;
}

void InputSender::write(BitWriter& writer, bool may_skip) {
  for (int track = 0; track < table_.players(); ++track) {
    const Tick limit = table_.frontier(track);
    writer.flag(first_unacked(track) < limit);
    if (first_unacked(track) >= limit) continue;
    const BitWriter before = writer;
    const Tick left_out = limit - write_track(writer, track);
    if (left_out == 0 || !may_skip) continue;
    // The newest matter most, and the oldest have most likely arrived. A restart costs two more.
    start_from(track, std::min(first_unacked(track) + left_out + 2, limit - 1));
    writer = before;
    write_track(writer, track);
  }
}

Tick InputSender::write_track(BitWriter& writer, int track) const {
  const Tick first = first_unacked(track);
  const Tick limit = table_.frontier(track);
  writer.flag(first > acked_[track]);
  if (first > acked_[track]) {
    // A run is coded against the two inputs before it, which the server may then lack.
    writer.number(first);
    for (const Tick tick : {first - 2, first - 1}) {
      const InputWord* input = table_.track(track).at(tick);
      for (const Lane& lane : table_.layout().lanes()) writer.write(lane.get(input), lane.bits);
    }
  } else if (table_.players() == 1 && write_repeats(writer)) {
    return limit;
  }
  // The share that is left over pays for the restarts of the tracks that follow.
  const int tracks_left = table_.players() - track;
  const int sharers = tracks_left > 1 ? 2 * tracks_left : 1;
  return write_run(writer, table_, track, first, limit, limit - first < near_ticks, sharers);
}

// Most inputs repeat the one before, and the server lacks only the newest. Told so, it need not
// decode the run.
bool InputSender::write_repeats(BitWriter& writer) const {
  const Tick limit = table_.frontier(0);
  const Tick count = limit - first_unacked(0);
  const Tick repeats = std::min<Tick>(
      {limit - 1 - table_.track(0).last_change(limit - 1), count, Tick{low_bits(repeat_bits)}});
  const bool tells = repeats > 0 && count < near_ticks;
  writer.flag(tells);
  if (!tells) return false;
  writer.field(limit, near_bits);
  writer.write(repeats, repeat_bits);
  writer.flag(repeats < count);
  return repeats == count;
}

void InputSender::read_report(BitReader& reader, Tick server_tick, Steering& steering) {
  if (table_.players() == 0) return;
  if (table_.players() == 1 && reader.read(1) != 0)
    return read_brief_report(reader, server_tick, steering);
  Tick frontier = never;
  for (int track = 0; track < table_.players(); ++track) {
    const Tick ack = reader.read(1) != 0 ? server_tick + unzigzag(reader.read_gamma()) : 0;
    reader.require(ack >= 0 && ack <= table_.frontier(track));
    if (!reader.ok()) return;
    acked_[track] = std::max(acked_[track], ack);
    frontier = std::min(frontier, ack);
  }
  const std::int64_t count = reader.read_gamma();
  reader.require(count <= max_run_ticks);
  Tick margin_ticks = 0;
  for (Tick tick = frontier - count; tick < frontier && reader.ok(); ++tick) {
    margin_ticks += unzigzag(reader.read_gamma());
    steering.hear(tick, margin_ticks, tick + 1 == frontier);
  }
  if (count > 0) loss_ = read_loss(reader);
}

void InputSender::read_brief_report(BitReader& reader, Tick server_tick, Steering& steering) {
  const Tick ack = server_tick + static_cast<Tick>(reader.read(ahead_bits));
  const auto count = static_cast<Tick>(reader.read(brief_count_bits));
  const float loss = read_loss(reader);
  reader.require(ack <= table_.frontier(0));
  if (!reader.ok()) return;
  acked_[0] = std::max(acked_[0], ack);
  for (Tick tick = ack - count; tick < ack; ++tick)
    steering.hear(tick, tick + 1 - server_tick, tick + 1 == ack);
  loss_ = loss;
}

InputIntake::Store::Store(const InputLayout& layout, int players, Memory& memory)
    : layout_(layout),
      row_words_(Tick{players} * layout.words()),
      rows_(memory.take<InputWord>(InputTable::capacity_for(0) * row_words_)),
      unused_(memory.take<std::uint8_t>(InputTable::capacity_for(0))),
      decoded_(memory.take<InputWord>(std::uint64_t{max_run_ticks} *
                                      std::min(players, int{RETCON_MAX_PLAYERS}) *
                                      layout.words())) {}

void InputIntake::Store::expect(Tick tick) const {
  prefetch(&rows_[tick % InputTable::capacity_for(0) * row_words_], row_words_ * sizeof(InputWord));
}

InputIntake::InputIntake(Store& store, int players, Tick grace_ticks, Memory& memory)
    : table_(
          store.layout_, players,
          {store.rows_.data() + std::exchange(store.taken_words_,
                                              store.taken_words_ + players * store.layout_.words()),
           store.row_words_, store.unused_.data()}),
      decoded_(store.decoded_.data()),
      tracks_(memory.take<Track>(players)),
      grace_ticks_(grace_ticks) {}

void InputIntake::clear() {
  table_.clear();
  std::ranges::fill(tracks_, Track{});
  margin_count_ = 0;
  gaps_end_ = 0;
  tapped_late_ = {};
}

bool InputIntake::read(BitReader& reader, Tick tick, bool running) {
  table_.set_final(tick);
  bool is_sane = true;
  if (!take_repeats(reader, tick, running))
    aside(reader, [&](BitReader& copy) { is_sane = read_runs(copy, tick, running); });
  return is_sane;
}

bool InputIntake::take_repeats(BitReader reader, Tick tick, bool running) {
  constexpr int size_bits = 3 + near_bits + repeat_bits + 1;
  const std::uint64_t bits = reader.read(size_bits);
  // A run, no restart, and repeats.
  if (table_.players() != 1 || (bits & 0b111) != 0b101) return false;
  const Tick first = table_.frontier(0);
  const Tick end = widen(bits >> 3, near_bits, first);
  const auto repeats = static_cast<Tick>(bits >> (3 + near_bits) & low_bits(repeat_bits));
  if (!reader.ok() || end - first > repeats || end > table_.limit() || !table_.holds(first))
    return false;
  for (Tick next = first; next < end; ++next) {
    table_.append(0, table_.track(0).at(next - 1));
    if (running) note_margin(next - tick);
  }
  if (first < tick) keep_late_taps(0, first, tick);
  return true;
}

bool InputIntake::read_runs(BitReader& reader, Tick tick, bool running) {
  Delivery delivery(table_, decoded_);
  std::array<Tick, RETCON_MAX_PLAYERS> frontiers;
  for (int track = 0; track < table_.players(); ++track) {
    bool has_run = reader.read(1) != 0;
    if (has_run && reader.read(1) != 0) {
      if (!read_restart(reader, track, tick)) return false;
    } else if (has_run && table_.players() == 1 && reader.read(1) != 0) {
      // The repeats were too few.
      reader.read(near_bits + repeat_bits);
      has_run = reader.read(1) != 0;
    }
    frontiers[track] = table_.frontier(track);
    if (has_run) delivery.read_run(reader, track);
  }
  if (!reader.ok()) return true;

  const Tick first_new = frontier();
  delivery.apply();
  for (int track = 0; track < table_.players(); ++track) {
    if (frontiers[track] < tick) keep_late_taps(track, frontiers[track], tick);
  }
  for (Tick fresh = std::max(first_new, frontier() - max_margins); running && fresh < frontier();
       ++fresh) {
    note_margin(fresh - tick);
  }
  reader.require(reader.at_end());
  return true;
}

void InputIntake::note_margin(Tick ticks) {
  if (margin_count_ == max_margins) [[unlikely]]
    std::shift_left(margins_.begin(), margins_.begin() + margin_count_--, 1);
  margins_[margin_count_++] =
      static_cast<std::int16_t>(std::max(ticks, -InputTable::max_ahead_ticks));
}

bool InputIntake::read_restart(BitReader& reader, int track, Tick tick) {
  const auto first = static_cast<Tick>(reader.read_number());
  std::array<InputValue, 2> before{};
  for (InputValue& input : before) {
    for (const Lane& lane : table_.layout().lanes()) {
      lane.toggle(input.data(), static_cast<std::uint32_t>(reader.read(lane.bits)));
    }
  }
  const bool is_absurd = reader.ok() && first > tick + InputTable::max_ahead_ticks - max_run_ticks;
  reader.require(!is_absurd);
  const Tick frontier = table_.frontier(track);
  if (!reader.ok() || first <= frontier) return !is_absurd;

  Gap& gap = tracks_[track].gap;
  gap = {gap.end > tick ? gap.first : frontier, first};
  gaps_end_ = std::max(gaps_end_, first);
  table_.skip_to(track, first - 2, before[1].data());
  while (table_.frontier(track) < first) {
    table_.append(track, before[table_.frontier(track) - first + 2].data());
  }
  margin_count_ = 0;
  return true;
}

void InputIntake::keep_late_taps(int track, Tick first, Tick tick) {
  const InputLayout& layout = table_.layout();
  const Tick end = std::min(tick, table_.frontier(track));
  for (Tick late = std::max(first, tick - grace_ticks_); late < end; ++late) {
    InputValue input{};
    layout.copy_declared(table_.track(track).at(late), input.data());
    if (layout.taps_trigger(input.data())) tracks_[track].late_shot = input;
    layout.keep_momentary(input, tracks_[track].late_taps);
    tapped_late_.add(track);
  }
}

void InputIntake::take(int track, int player, Tick tick, const Guesser& guesser, InputWord* row) {
  const InputLayout& layout = table_.layout();
  const Tick last = std::min(tick, table_.frontier(track) - 1);
  if (has(track, tick)) {
    layout.copy_declared(table_.track(track).at(tick), row);
  } else {
    guesser.guess(player, table_.track(track).at(last), last, tick, row);
  }
  if (tapped_late_.has(track)) add_late_taps(track, row);
}

void InputIntake::add_late_taps(int track, InputWord* row) {
  const InputLayout& layout = table_.layout();
  InputValue input{};
  layout.copy_declared(row, input.data());
  // A shot is judged on the view that it was fired at, so it needs the aim that went with that.
  InputValue shot = std::exchange(tracks_[track].late_shot, {});
  if (layout.taps_trigger(shot.data()) && !layout.pulls_trigger(row)) {
    layout.keep_momentary(input, shot);
    input = shot;
  }
  layout.keep_momentary(tracks_[track].late_taps, input);
  layout.copy_declared(input.data(), row);
  tracks_[track].late_taps = {};
  tapped_late_.remove(track);
}

// Usually a client's one player is a little ahead, and its new inputs all came in the last tick.
void InputIntake::write_report(BitWriter& writer, Tick tick, float loss) {
  if (table_.players() == 0) return;
  const Tick ahead = table_.frontier(0) - tick;
  const int count = margin_count_;
  // A margin is at most one more than the one before, so those between follow.
  const bool is_brief =
      table_.players() == 1 && ahead >= 0 && ahead < 1 << ahead_bits &&
      count < 1 << brief_count_bits &&
      (count == 0 || (margins_[0] == ahead + 1 - count && margins_[count - 1] == ahead));
  if (!is_brief)
    return aside(writer, [&](BitWriter& copy) { write_full_report(copy, tick, loss); });
  writer.write(1 | ahead << 1 | count << (1 + ahead_bits), 1 + ahead_bits + brief_count_bits);
  write_loss(writer, loss);
  margin_count_ = 0;
}

void InputIntake::write_full_report(BitWriter& writer, Tick tick, float loss) {
  if (table_.players() == 1) writer.flag(false);
  for (int track = 0; track < table_.players(); ++track) {
    const Tick ahead = table_.frontier(track) - tick;
    const bool is_near = ahead > -InputTable::max_ahead_ticks;
    writer.flag(is_near);
    if (is_near) writer.write_gamma(zigzag(ahead));
  }
  writer.write_gamma(margin_count_);
  if (margin_count_ == 0) return;
  Tick previous = 0;
  for (const Tick margin_ticks : std::span(margins_.data(), margin_count_)) {
    writer.write_gamma(zigzag(margin_ticks - previous));
    previous = margin_ticks;
  }
  margin_count_ = 0;
  write_loss(writer, loss);
}

}  // namespace retcon::core
