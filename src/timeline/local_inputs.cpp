#include "timeline/local_inputs.hpp"

#include <cstring>
#include <utility>

namespace retcon::core {

LocalInputs::LocalInputs(const retcon_game& game, const Schema& schema, FieldLog& fields,
                         InputTable& table, IdSet tracks, std::span<const int> players,
                         retcon_tick start_tick, Tick end_tick)
    : table_(table),
      layout_(table.layout()),
      input_(schema.input()),
      fields_(input_.settles ? &fields : nullptr),
      tracks_(tracks),
      start_tick_(start_tick),
      end_tick_(end_tick),
      context_(game.context),
      sample_(game.sample) {
  for (const int player : players) {
    seats_[taken_].player = player;
    seats_[taken_].track = *tracks;
    places_[*tracks] = static_cast<std::uint8_t>(taken_++);
    ++tracks;
  }
}

int LocalInputs::track_of(int player) const {
  for (const Seat& seat : std::span(seats_.data(), taken_)) {
    if (seat.player == player) return seat.track;
  }
  return -1;
}

void LocalInputs::hold(int track, const void* input) {
  InputValue value{};
  std::memcpy(value.data(), input, layout_.size_bytes());
  layout_.copy_declared(value.data(), value.data());
  Seat& seat = seats_[places_[track]];
  seat.newest = value;
  // At a frame rate above the tick rate, a tap can begin and end between two ticks. One that fires
  // keeps the rest of its input too, as that is its aim.
  if (layout_.taps_trigger(seat.held.data()) && !layout_.pulls_trigger(value.data()))
    std::swap(seat.held, value);
  layout_.keep_momentary(seat.held, value);
  seat.held = value;
}

void LocalInputs::prime() {
  for (const Seat& seat : taken()) fill_until(seat.track, seat.delay_ticks);
}

bool LocalInputs::sample(Tick tick) {
  if (tick < sampled_) return false;
  sampled_ = tick + 1;
  for (Seat& seat : taken()) sample_seat(seat, tick);
  return true;
}

void LocalInputs::sample_seat(Seat& seat, Tick tick) {
  InputWord* const held = seat.held.data();
  if (sample_ != nullptr) {
    layout_.for_each_word([&](int i) { held[i] = 0; });
    sample_(context_, seat.player, start_tick_ + tick, held);
    layout_.copy_declared(held, held);
  }
  if (fields_ != nullptr) [[unlikely]]
    fields_->settle(input_, 0, reinterpret_cast<std::byte*>(held), tick);
  const int track = seat.track;
  const Tick effective = tick + seat.delay_ticks;
  if (table_.frontier(track) != effective) [[unlikely]] {
    // After the delay has shrunk, this tick is filled already. A tap then waits for the next.
    if (table_.frontier(track) > effective) return;
    fill_until(track, effective);
  }
  if (effective >= end_tick_) return;
  if (passengers_ != nullptr) [[unlikely]]
    passengers_->board(seat.player, effective, held);
  table_.append(track, held);
  if (sample_ == nullptr) layout_.copy_held(seat.newest.data(), held);
}

void LocalInputs::skip_to(Tick tick) {
  sampled_ = tick;
  for (const Seat& seat : taken()) {
    const InputTrack& inputs = table_.track(seat.track);
    table_.skip_to(seat.track, std::min(tick + seat.delay_ticks, end_tick_),
                   inputs.at(inputs.frontier() - 1));
  }
}

void LocalInputs::fill_until(int track, Tick tick) {
  InputValue repeated{};
  layout_.copy_held(table_.track(track).at(table_.frontier(track) - 1), repeated.data());
  for (Tick gap = std::min(tick, end_tick_) - table_.frontier(track); gap > 0; --gap) {
    table_.append(track, repeated.data());
  }
}

}  // namespace retcon::core
