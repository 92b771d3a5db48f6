#include "timeline/local_inputs.hpp"

#include <cstring>

namespace retcon::core {

LocalInputs::LocalInputs(const retcon_game& game, InputTable& table, IdSet players,
                         retcon_tick start_tick, Tick end_tick)
    : table_(table),
      players_(players),
      start_tick_(start_tick),
      end_tick_(end_tick),
      context_(game.context),
      sample_(game.sample) {}

void LocalInputs::hold(int player, const void* input) {
  const InputLayout& layout = table_.layout();
  InputValue value{};
  std::memcpy(value.data(), input, layout.size_bytes());
  layout.copy_declared(value.data(), value.data());
  // At a frame rate above the tick rate, a tap can begin and end between two ticks.
  layout.keep_momentary(seats_[player].held, value);
  seats_[player].held = value;
}

void LocalInputs::prime() {
  for (const int player : players_) fill_until(player, seats_[player].delay_ticks);
}

bool LocalInputs::sample(Tick tick) {
  if (tick < sampled_) return false;
  sampled_ = tick + 1;
  const InputLayout& layout = table_.layout();
  for (const int player : players_) {
    Seat& seat = seats_[player];
    if (sample_ != nullptr) {
      seat.held = {};
      sample_(context_, player, start_tick_ + tick, seat.held.data());
      layout.copy_declared(seat.held.data(), seat.held.data());
    }
    const Tick effective = tick + seat.delay_ticks;
    if (table_.frontier(player) < effective) fill_until(player, effective);
    // After the delay has shrunk, this tick is filled already. A tap then waits for the next.
    if (table_.frontier(player) == effective && effective < end_tick_) {
      table_.append(player, seat.held.data());
      layout.copy_held(seat.held.data(), seat.held.data());
    }
  }
  return true;
}

void LocalInputs::fill_until(int player, Tick tick) {
  InputValue repeated{};
  table_.layout().copy_held(table_.track(player).at(table_.frontier(player) - 1), repeated.data());
  for (Tick gap = std::min(tick, end_tick_) - table_.frontier(player); gap > 0; --gap) {
    table_.append(player, repeated.data());
  }
}

}  // namespace retcon::core
