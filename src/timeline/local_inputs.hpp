#pragma once

#include <array>

#include "timeline/input_table.hpp"

namespace retcon::core {

// Samples this machine's players. What one holds at tick t takes effect at t + its delay.
class LocalInputs {
 public:
  // No input is made for `end_tick` or later.
  LocalInputs(const retcon_game& game, InputTable& table, IdSet players, retcon_tick start_tick,
              Tick end_tick);

  void hold(int player, const void* input);
  void set_delay(int player, int ticks) { seats_[player].delay_ticks = ticks; }
  [[nodiscard]] int delay_ticks(int player) const { return seats_[player].delay_ticks; }

  // Fills the ticks before the first sample, so that they can be sent ahead of the start.
  void prime();
  // Samples `tick`, unless that was done. Returns whether it was new.
  bool sample(Tick tick);

 private:
  struct Seat {
    InputValue held{};
    int delay_ticks = 0;
  };

  void fill_until(int player, Tick tick);

  InputTable& table_;
  IdSet players_;
  retcon_tick start_tick_;
  Tick end_tick_;
  Tick sampled_ = 0;
  void* context_;
  decltype(retcon_game::sample) sample_;
  std::array<Seat, RETCON_MAX_PLAYERS> seats_{};
};

}  // namespace retcon::core
