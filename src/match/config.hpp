#pragma once

#include "base/message.hpp"
#include "link/greeting.hpp"
#include "replicate/roster.hpp"
#include "schema/rules.hpp"

namespace retcon::core {

retcon_options default_options();
// Returns the first mistake, or nothing.
Message check_options(const retcon_options& options);
Message check_transfer(const retcon_game& game, const retcon_options& options);
Message check_migration(const retcon_game& game, const retcon_options& options);
Message check_budget(int bytes_per_second);

// Options that have passed, in the core's units.
struct Config {
  explicit Config(const retcon_options& options);

  [[nodiscard]] bool relayed() const { return mode == RETCON_MODE_RELAY; }
  // How long a new host and its members wait for each other. That takes several trips, and a
  // bequest may fill the link meanwhile, so a timeout that suits a link in use can be too short.
  [[nodiscard]] Micros handover_us() const { return std::max(timeout_us, 3 * second); }
  [[nodiscard]] bool is_client() const { return served && self >= 0; }
  [[nodiscard]] bool comes_late() const {
    return seating.has_players(self) && late_machines.has(self);
  }
  [[nodiscard]] bool plays_back() const { return self == RETCON_NO_MACHINE; }
  // One that is sent inputs. In server mode a spectator is just a client without players.
  [[nodiscard]] bool is_spectator(Machine machine) const { return machine >= first_spectator; }
  [[nodiscard]] int clients() const { return machines + spectators; }
  [[nodiscard]] bool spectating() const { return is_spectator(self); }
  // As tracks of the match's InputTable.
  [[nodiscard]] IdSet local_players() const {
    if (served) return seating.all_players();
    return seating.has_players(self) ? seating.players_at[self] : IdSet{};
  }
  [[nodiscard]] Setting setting() const {
    return {players, tick_rate, prediction_window_ticks, served, most_players_on_a_client};
  }
  // A server can judge a whole window of shots from each client in one update.
  [[nodiscard]] std::size_t most_receipts() const;
  [[nodiscard]] bool has_budgets() const {
    return client_bytes_per_second > 0 || congestion_control;
  }
  [[nodiscard]] Terms terms(const retcon_game& game) const;

  Machine self;
  retcon_mode mode;
  bool served;  // the mode is RETCON_MODE_SERVER
  int players;
  int machines;  // that have players, but for a listen server
  int most_players_on_a_client;
  Machine first_spectator;
  // Of the players whose inputs this machine keeps: in server mode, only its own.
  Seating seating;
  std::int64_t seating_term;
  int spectators;
  int tick_rate;
  Micros tick_us;
  retcon_tick start_tick;
  Tick end_tick;  // or `never`
  Tick backlog_ticks;
  int input_delay_ticks;
  int prediction_window_ticks;
  int max_prediction_ticks;  // the same, or 0 on a machine that guesses nothing
  int max_steps_per_update;
  Micros timeout_us;
  Micros connect_timeout_us;  // or `never`
  std::uint64_t nonce;
  int snapshot_every_ticks;
  int message_buffer_bytes;
  int client_bytes_per_second;
  int max_predicted_entities;
  int shots_per_second;
  int max_effects;
  bool congestion_control;
  bool state_transfer;
  bool host_migration;
  IdSet late_machines;  // among peers: those with players that the start does not wait for
};

}  // namespace retcon::core
