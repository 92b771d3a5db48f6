#include "predict/attendance.hpp"

namespace retcon::core {

Attendance::Attendance(const retcon_game& game, const Replica& replica, int players,
                       const InputTable& inputs, const LocalInputs& local,
                       const InputSender& sender, retcon_tick start_tick, EventQueue& events,
                       Memory& memory)
    : replica_(replica),
      inputs_(inputs),
      local_(local),
      sender_(sender),
      events_(events),
      guesser_(game, inputs.layout(), start_tick),
      step_inputs_(inputs.layout(), players, start_tick, memory),
      known_(memory.take<Known>(players)) {}

Tick Attendance::tick_of(std::uint32_t lane) const {
  return std::max<Tick>(
      0, replica_.newest() - (static_cast<std::uint32_t>(replica_.newest()) - (lane - 1)));
}

void Attendance::carry_over(int player) {
  first_heard_ = 0;
  replica_.player_row(replica_.sheets().players(), player)[Sheet::joined_lane] =
      known_[player].joined = 1;
  step_inputs_.present[player] = step_inputs_.was_present[player] = true;
  if (const int track = local_.track_of(player); track >= 0) local_since_[track] = -1;
}

void Attendance::update() {
  first_heard_ = std::min(first_heard_, replica_.newest());
  for (int player = 0; player < std::ssize(known_); ++player) {
    const std::uint32_t* row = replica_.player_row(replica_.sheets().players(), player);
    const Known now{row[Sheet::joined_lane], row[Sheet::left_lane]};
    if (now.joined != known_[player].joined || now.left != known_[player].left) {
      announce(player, known_[player], now);
      known_[player] = now;
      step_inputs_.present[player] = step_inputs_.was_present[player] = now.present();
      const int track = local_.track_of(player);
      if (track >= 0 && now.present()) local_since_[track] = tick_of(now.joined);
    }
    if (hears_inputs()) guess(player, replica_.newest());
  }
}

void Attendance::announce(int player, Known before, Known now) {
  // A new server knows nothing of one who went just before the last.
  if (now.joined == 0) {
    if (before.present()) events_.raise_left(player, 0);
    return;
  }
  // One who came and went before this client's time is no news.
  if (!now.present() && tick_of(now.left) < first_heard_) return;
  if (now.joined != before.joined) {
    // The seat changed hands between two snapshots that arrived, so the exact tick is lost.
    if (before.present()) events_.raise_left(player, tick_of(now.joined));
    events_.raise_joined(player, tick_of(now.joined));
  }
  if (!now.present()) events_.raise_left(player, tick_of(now.left));
}

void Attendance::guess(int player, Tick tick) {
  const std::uint32_t* row = replica_.player_row(replica_.sheets().inputs(), player);
  if (row[0] == 0) return step_inputs_.clear(player);
  InputValue last{};
  const std::uint32_t* value = row + 1;
  for (const Lane& lane : inputs_.layout().lanes()) lane.toggle(last.data(), *value++);
  if (inputs_.has_ranges() && !inputs_.admits(last.data())) return step_inputs_.clear(player);
  guesser_.guess(player, last.data(), replica_.learnt(replica_.sheets().inputs(), player) - 1, tick,
                 step_inputs_.row(player));
}

// The server will fire these when they come. Until then a predicted shot must not vanish.
void Attendance::add_late_taps(int track, Tick tick, InputWord* row) const {
  const InputLayout& layout = inputs_.layout();
  InputValue input{};
  layout.copy_declared(row, input.data());
  for (Tick late = std::max(sender_.first_unacked(track), local_since_[track]); late < tick;
       ++late) {
    InputValue taps{};
    layout.copy_declared(inputs_.track(track).at(late), taps.data());
    layout.keep_momentary(taps, input);
  }
  layout.copy_declared(input.data(), row);
}

void Attendance::prepare(Tick tick, retcon_step& step, bool follows_server) {
  if (guesser_.asks_game() && hears_inputs()) {
    for (int player = 0; player < std::ssize(known_); ++player) {
      if (local_.track_of(player) < 0) guess(player, tick);
    }
  }
  for (const int track : local_.tracks()) {
    const int player = local_.player_of(track);
    step_inputs_.present[player] = tick >= local_since_[track];
    step_inputs_.was_present[player] = tick > local_since_[track];
    inputs_.layout().copy_declared(inputs_.track(track).at(tick), step_inputs_.row(player));
    if (follows_server) add_late_taps(track, tick, step_inputs_.row(player));
    if (tick < local_since_[track]) step_inputs_.clear(player);
  }
  step_inputs_.describe(tick, step);
}

}  // namespace retcon::core
