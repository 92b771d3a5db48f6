#pragma once

#include "base/message.hpp"
#include "link/greeting.hpp"
#include "replicate/roster.hpp"

namespace retcon::core {

retcon_options default_options();
// Returns the first mistake, or nothing.
Message check_options(const retcon_options& options);

// Options that have passed, in the core's units.
struct Config {
  explicit Config(const retcon_options& options);

  [[nodiscard]] bool relayed() const { return mode == RETCON_MODE_RELAY; }
  [[nodiscard]] bool is_spectator(Machine machine) const { return machine >= seating.machines; }
  [[nodiscard]] bool spectating() const { return is_spectator(self); }
  [[nodiscard]] IdSet spectator_seats() const {
    return IdSet::below(seating.machines + spectators) - seating.all_machines();
  }
  [[nodiscard]] IdSet local_players() const {
    return seating.has_players(self) ? seating.players_at[self] : IdSet{};
  }
  [[nodiscard]] Terms terms(const retcon_game& game) const;

  Machine self;
  retcon_mode mode;
  Seating seating;
  int spectators;
  int tick_rate;
  Micros tick_us;
  retcon_tick start_tick;
  Tick end_tick;  // or `never`
  Tick backlog_ticks;
  int input_delay_ticks;
  int max_prediction_ticks;  // 0 where nothing is guessed
  int max_steps_per_update;
  Micros timeout_us;
  Micros connect_timeout_us;  // or `never`
  std::uint64_t nonce;
};

}  // namespace retcon::core
