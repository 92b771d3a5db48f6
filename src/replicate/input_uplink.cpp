#include "replicate/input_uplink.hpp"

#include <utility>

namespace retcon::core {
namespace {

constexpr int loss_bits = 6;
constexpr float loss_unit = 1.0F / 128;
// Less than this changes no margin.
constexpr float notable_loss = 0.03F;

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
  }
  // The share that is left over pays for the restarts of the tracks that follow.
  const int tracks_left = table_.players() - track;
  const int sharers = tracks_left > 1 ? 2 * tracks_left : 1;
  return write_run(writer, table_, track, first, limit, limit - first < near_ticks, sharers);
}

void InputSender::read_report(BitReader& reader, Tick server_tick, Steering& steering) {
  if (table_.players() == 0) return;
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
  if (count > 0)
    loss_ = reader.read(1) != 0 ? static_cast<float>(reader.read(loss_bits)) * loss_unit : 0;
}

InputIntake::InputIntake(const InputLayout& layout, int players, Tick grace_ticks, Memory& memory)
    : table_(layout, players, 0, memory),
      delivery_(table_, Delivery::Absences::none, memory),
      tracks_(memory.take<Track>(players)),
      grace_ticks_(grace_ticks) {}

void InputIntake::clear() {
  table_.clear();
  std::ranges::fill(tracks_, Track{});
  margin_count_ = 0;
}

bool InputIntake::read(BitReader& reader, Tick tick, bool running) {
  table_.set_final(tick);
  delivery_.clear();
  std::array<Tick, RETCON_MAX_PLAYERS> frontiers;
  for (int track = 0; track < table_.players(); ++track) {
    const bool has_run = reader.read(1) != 0;
    if (has_run && reader.read(1) != 0 && !read_restart(reader, track, tick)) return false;
    frontiers[track] = table_.frontier(track);
    if (has_run) delivery_.read_run(reader, track);
  }
  if (!reader.ok()) return true;

  const Tick first_new = frontier();
  delivery_.apply();
  for (int track = 0; track < table_.players(); ++track)
    keep_late_taps(track, frontiers[track], tick);
  if (!running) return true;
  for (Tick fresh = std::max(first_new, frontier() - max_margins); fresh < frontier(); ++fresh) {
    if (margin_count_ == max_margins)
      std::shift_left(margins_.begin(), margins_.begin() + margin_count_--, 1);
    margins_[margin_count_++] =
        static_cast<std::int16_t>(std::max(fresh - tick, -InputTable::max_ahead_ticks));
  }
  return true;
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
    tracks_[track].has_late_taps = true;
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
  if (!tracks_[track].has_late_taps) return;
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
  tracks_[track].has_late_taps = false;
}

void InputIntake::write_report(BitWriter& writer, Tick tick, float loss) {
  if (table_.players() == 0) return;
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
  writer.flag(loss > notable_loss);
  if (loss <= notable_loss) return;
  writer.write(std::min(static_cast<std::uint64_t>(loss / loss_unit), low_bits(loss_bits)),
               loss_bits);
}

}  // namespace retcon::core
