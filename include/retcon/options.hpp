// The settings of one machine's part in a match.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "retcon/retcon.h"

namespace retcon {

enum class Mode : retcon_mode {
  peers = RETCON_MODE_PEERS,
  lockstep = RETCON_MODE_LOCKSTEP,
  relay = RETCON_MODE_RELAY,
  server = RETCON_MODE_SERVER
};

// Machines with players are 0..n-1, and spectators follow.
using MachineId = retcon_machine;
inline constexpr MachineId server = RETCON_SERVER;
inline constexpr MachineId no_machine = RETCON_NO_MACHINE;

// In place of a setting: Retcon chooses.
inline constexpr int automatic = RETCON_AUTO;

// retcon_options in options.h describes each member.
struct Options {
  MachineId machine = 0;
  Mode mode = Mode::peers;
  int players = 2;
  std::vector<MachineId> player_machines = {};  // empty: player p is on machine p
  int tick_rate = 60;
  retcon_tick start_tick = 0;
  retcon_tick ticks = 0;
  int spectators = 0;
  int spectator_backlog_ticks = 7000;
  int input_delay_ticks = 0;
  int max_prediction_ticks = automatic;
  int max_steps_per_update = 0;
  int timeout_ms = 5000;
  int connect_timeout_ms = 60000;
  std::uint64_t nonce = 0;
  retcon_allocator allocator = {};

  int snapshot_every_ticks = 1;
  int message_buffer_bytes = 16384;
  std::vector<MachineId> awaited_machines = {};
  int client_bytes_per_second = 0;
  int max_predicted_entities = 256;
  int shots_per_second = 100;

  int max_effects = automatic;
  bool congestion_control = true;
  int desync_trail_bytes = automatic;

  int record_bytes = 0;
  int key_frame_ticks = automatic;
  bool record_changes = true;
  std::string record_notes = {};

  bool state_transfer = false;
  bool host_migration = false;
};

namespace detail {

// The result points into `options`.
inline retcon_options describe(const Options& options) {
  return {sizeof(retcon_options),
          options.machine,
          static_cast<retcon_mode>(options.mode),
          options.players,
          options.player_machines.empty() ? nullptr : options.player_machines.data(),
          options.tick_rate,
          options.start_tick,
          options.ticks,
          options.spectators,
          options.spectator_backlog_ticks,
          options.input_delay_ticks,
          options.max_prediction_ticks,
          options.max_steps_per_update,
          options.timeout_ms,
          options.connect_timeout_ms,
          options.nonce,
          options.allocator,
          options.snapshot_every_ticks,
          options.message_buffer_bytes,
          options.awaited_machines.data(),
          static_cast<std::int32_t>(options.awaited_machines.size()),
          options.client_bytes_per_second,
          options.max_predicted_entities,
          options.shots_per_second,
          options.max_effects,
          options.congestion_control,
          options.desync_trail_bytes,
          options.record_bytes,
          options.key_frame_ticks,
          options.record_changes,
          options.record_notes.c_str(),
          options.state_transfer,
          options.host_migration};
}

inline Options typed(const retcon_options& raw) {
  const auto list = [](const retcon_machine* machines, int count) {
    return std::vector(machines, machines + (machines != nullptr ? count : 0));
  };
  return {raw.machine,
          Mode{raw.mode},
          raw.players,
          list(raw.player_machines, raw.players),
          raw.tick_rate,
          raw.start_tick,
          raw.ticks,
          raw.spectators,
          raw.spectator_backlog_ticks,
          raw.input_delay_ticks,
          raw.max_prediction_ticks,
          raw.max_steps_per_update,
          raw.timeout_ms,
          raw.connect_timeout_ms,
          raw.nonce,
          raw.allocator,
          raw.snapshot_every_ticks,
          raw.message_buffer_bytes,
          list(raw.awaited_machines, raw.awaited_machine_count),
          raw.client_bytes_per_second,
          raw.max_predicted_entities,
          raw.shots_per_second,
          raw.max_effects,
          raw.congestion_control,
          raw.desync_trail_bytes,
          raw.record_bytes,
          raw.key_frame_ticks,
          raw.record_changes,
          raw.record_notes != nullptr ? raw.record_notes : "",
          raw.state_transfer,
          raw.host_migration};
}

}  // namespace detail
}  // namespace retcon
