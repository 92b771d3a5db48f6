#pragma once

#include <array>
#include <span>

#include "timeline/field_log.hpp"
#include "timeline/input_table.hpp"

namespace retcon::core {

// Samples this machine's players. What one holds at tick t takes effect at t + its delay.
class LocalInputs {
 public:
  // What goes with a sampled input.
  class Passengers {
   public:
    virtual void board(int player, Tick tick, InputWord* input) = 0;

   protected:
    ~Passengers() = default;
  };

  struct Seat {
    // These differ while a tap waits in `held`.
    InputValue held{};
    InputValue newest{};
    int delay_ticks = 0;
    int player = 0;
    int track = 0;
  };
  using Seats = std::array<Seat, RETCON_MAX_PLAYERS>;

  // `players` have the table's `tracks`, in order. No input is made for `end_tick` or later.
  LocalInputs(const retcon_game& game, const Schema& schema, FieldLog& fields, InputTable& table,
              IdSet tracks, std::span<const int> players, retcon_tick start_tick, Tick end_tick);

  // -1 if that player is not on this machine.
  [[nodiscard]] int track_of(int player) const;
  [[nodiscard]] int player_of(int track) const { return seats_[places_[track]].player; }
  [[nodiscard]] IdSet tracks() const { return tracks_; }

  void carry(Passengers& passengers) { passengers_ = &passengers; }
  void hold(int track, const void* input);
  void set_delay(int track, int ticks) { seats_[places_[track]].delay_ticks = ticks; }
  [[nodiscard]] int delay_ticks(int track) const { return seats_[places_[track]].delay_ticks; }

  // Fills the ticks before the first sample, so that they can be sent ahead of the start.
  void prime();
  // Samples `tick`, unless that was done. Returns whether it was new.
  bool sample(Tick tick);
  // The next sample is of `tick`. The ticks passed over repeat the last input.
  void skip_to(Tick tick);

  [[nodiscard]] const Seats& seats() const { return seats_; }
  void set_seats(const Seats& seats) { seats_ = seats; }

 private:
  [[nodiscard]] std::span<Seat> taken() { return {seats_.data(), taken_}; }
  void sample_seat(Seat& seat, Tick tick);
  [[gnu::noinline]] void fill_until(int track, Tick tick);

  InputTable& table_;
  const InputLayout& layout_;
  const Schema::Type& input_;
  FieldLog* fields_;  // null if no field of the input needs settling
  Passengers* passengers_ = nullptr;
  IdSet tracks_;
  retcon_tick start_tick_;
  Tick end_tick_;
  Tick sampled_ = 0;
  void* context_;
  decltype(retcon_game::sample) sample_;
  std::size_t taken_ = 0;
  std::array<std::uint8_t, RETCON_MAX_PLAYERS> places_{};  // of each track among the seats
  Seats seats_{};
};

}  // namespace retcon::core
