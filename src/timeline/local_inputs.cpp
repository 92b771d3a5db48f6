#include "timeline/local_inputs.hpp"

#include <cstring>
#include <utility>

namespace retcon::core {

LocalInputs::LocalInputs(const retcon_game& game, const Schema& schema, FieldLog& fields,
                         InputTable& table, IdSet tracks, std::span<const int> players,
                         retcon_tick start_tick, Tick end_tick)
    : table_(table),
      input_(schema.input()),
      fields_(input_.settles ? &fields : nullptr),
      tracks_(tracks),
      start_tick_(start_tick),
      end_tick_(end_tick),
      context_(game.context),
      sample_(game.sample) {
  for (const int player : players) {
    seats_[*tracks].player = player;
    ++tracks;
  }
}

int LocalInputs::track_of(int player) const {
  for (const int track : tracks_) {
    if (seats_[track].player == player) return track;
  }
  return -1;
}

void LocalInputs::hold(int track, const void* input) {
  const InputLayout& layout = table_.layout();
  InputValue value{};
  std::memcpy(value.data(), input, layout.size_bytes());
  layout.copy_declared(value.data(), value.data());
  Seat& seat = seats_[track];
  seat.newest = value;
  // At a frame rate above the tick rate, a tap can begin and end between two ticks. One that fires
  // keeps the rest of its input too, as that is its aim.
  if (layout.taps_trigger(seat.held.data()) && !layout.pulls_trigger(value.data()))
    std::swap(seat.held, value);
  layout.keep_momentary(seat.held, value);
  seat.held = value;
}

void LocalInputs::prime() {
  for (const int track : tracks_) fill_until(track, seats_[track].delay_ticks);
}

bool LocalInputs::sample(Tick tick) {
  if (tick < sampled_) return false;
  sampled_ = tick + 1;
  const InputLayout& layout = table_.layout();
  for (const int track : tracks_) {
    Seat& seat = seats_[track];
    if (sample_ != nullptr) {
      layout.for_each_word([&](int i) { seat.held[i] = 0; });
      sample_(context_, seat.player, start_tick_ + tick, seat.held.data());
      layout.copy_declared(seat.held.data(), seat.held.data());
    }
    if (fields_ != nullptr) {
      fields_->settle(input_, 0, reinterpret_cast<std::byte*>(seat.held.data()), tick);
    }
    const Tick effective = tick + seat.delay_ticks;
    if (table_.frontier(track) < effective) fill_until(track, effective);
    // After the delay has shrunk, this tick is filled already. A tap then waits for the next.
    if (table_.frontier(track) == effective && effective < end_tick_) {
      if (passengers_ != nullptr) passengers_->board(seat.player, effective, seat.held.data());
      table_.append(track, seat.held.data());
      if (sample_ == nullptr) layout.copy_held(seat.newest.data(), seat.held.data());
    }
  }
  return true;
}

void LocalInputs::skip_to(Tick tick) {
  sampled_ = tick;
  for (const int track : tracks_) {
    const InputTrack& inputs = table_.track(track);
    table_.skip_to(track, std::min(tick + seats_[track].delay_ticks, end_tick_),
                   inputs.at(inputs.frontier() - 1));
  }
}

void LocalInputs::fill_until(int track, Tick tick) {
  InputValue repeated{};
  table_.layout().copy_held(table_.track(track).at(table_.frontier(track) - 1), repeated.data());
  for (Tick gap = std::min(tick, end_tick_) - table_.frontier(track); gap > 0; --gap) {
    table_.append(track, repeated.data());
  }
}

}  // namespace retcon::core
