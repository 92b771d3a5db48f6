#include "match/config.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "base/seats.hpp"
#include "base/sized_struct.hpp"
#include "match/reign.hpp"
#include "retcon/effects.h"
#include "retcon/recording.h"
#include "rewind/volley.hpp"
#include "schema/fingerprint.hpp"

namespace retcon::core {
namespace {

constexpr int least_bytes_per_second = 500;

int machines_of(const retcon_options& options) {
  int machines = 0;
  for (int player = 0; player < options.players; ++player) {
    machines = std::max(machines, machine_of(options, player) + 1);
  }
  return machines;
}

int players_at(const retcon_options& options, Machine machine) {
  int count = 0;
  for (int player = 0; player < options.players; ++player) {
    count += machine_of(options, player) == machine ? 1 : 0;
  }
  return count;
}

int most_players_of(const retcon_options& options) {
  int most = 0;
  for (Machine machine = machines_of(options) - 1; machine >= 0; --machine)
    most = std::max(most, players_at(options, machine));
  return most;
}

Seating seating_of(const retcon_options& options) {
  Seating seating;
  if (options.mode == RETCON_MODE_SERVER) {
    seating.players = players_at(options, options.machine);
    return seating;
  }
  seating.players = options.players;
  seating.machines = machines_of(options);
  for (int player = 0; player < options.players; ++player) {
    seating.machine_of[player] = machine_of(options, player);
    seating.players_at[seating.machine_of[player]].add(player);
  }
  return seating;
}

bool transfers_state(const retcon_options& options) {
  return options.state_transfer && options.mode != RETCON_MODE_SERVER;
}

IdSet late_machines_of(const retcon_options& options) {
  if (!transfers_state(options) || options.awaited_machine_count == 0) return {};
  IdSet late = IdSet::below(machines_of(options));
  for (const Machine machine : std::span(options.awaited_machines, options.awaited_machine_count))
    late.remove(machine);
  return late;
}

std::int64_t seating_term_of(const retcon_options& options) {
  std::uint64_t term = 0;
  for (int player = 0; player < options.players; ++player) {
    const auto machine = static_cast<std::uint64_t>(machine_of(options, player));
    term = options.mode == RETCON_MODE_SERVER ? hash_value(machine, term) >> 32
                                              : term | machine << 3 * player;
  }
  term |= late_machines_of(options).bits() << 3 * RETCON_MAX_PLAYERS;
  return static_cast<std::int64_t>(term);
}

int prediction_window_of(const retcon_options& options) {
  if (options.max_prediction_ticks != RETCON_AUTO) return options.max_prediction_ticks;
  if (options.mode != RETCON_MODE_SERVER) return 8;
  const int margin_ticks = 4;
  return std::min<int>(options.tick_rate / 2 + options.snapshot_every_ticks + margin_ticks,
                       RETCON_MAX_PREDICTION_TICKS);
}

Message check_numbers(const retcon_options& options) {
  const bool served = options.mode == RETCON_MODE_SERVER;
  const auto or_zero = [](int value) { return value == RETCON_AUTO ? 0 : value; };
  return check_ranges(
      {{"mode", options.mode, RETCON_MODE_PEERS, RETCON_MODE_SERVER},
       {"players", options.players, 1, served ? RETCON_MAX_CLIENTS : RETCON_MAX_PLAYERS},
       {"spectators", options.spectators, 0, served ? RETCON_MAX_CLIENTS : RETCON_MAX_SPECTATORS},
       {"spectator_backlog_ticks", options.spectator_backlog_ticks, 0,
        RETCON_MAX_SPECTATOR_BACKLOG_TICKS},
       {"tick_rate", options.tick_rate, 1, RETCON_MAX_TICK_RATE},
       {"start_tick", options.start_tick, 0, RETCON_MAX_TICK},
       {"ticks", options.ticks, 0, RETCON_MAX_TICK},
       {"input_delay_ticks", or_zero(options.input_delay_ticks), 0, RETCON_MAX_INPUT_DELAY_TICKS},
       {"max_prediction_ticks", or_zero(options.max_prediction_ticks), 0,
        RETCON_MAX_PREDICTION_TICKS},
       {"max_steps_per_update", options.max_steps_per_update, 0, 1 << 20},
       {"snapshot_every_ticks", options.snapshot_every_ticks, 1, RETCON_MAX_PREDICTION_TICKS},
       {"message_buffer_bytes", options.message_buffer_bytes, 0, RETCON_MAX_MESSAGE_BUFFER_BYTES},
       {"awaited_machine_count", options.awaited_machine_count, 0, RETCON_MAX_CLIENTS},
       {"max_predicted_entities", options.max_predicted_entities, 0, 1 << 26},
       {"shots_per_second", options.shots_per_second, 1, RETCON_MAX_SHOTS_PER_SECOND},
       {"max_effects", options.max_effects == RETCON_AUTO ? 1 : options.max_effects, 1,
        RETCON_MAX_EFFECTS},
       {"desync_trail_bytes", or_zero(options.desync_trail_bytes), 0, INT32_MAX},
       {"record_bytes", options.record_bytes, 0, INT32_MAX},
       {"key_frame_ticks", or_zero(options.key_frame_ticks), 0, INT32_MAX},
       {"the size of record_notes",
        options.record_notes != nullptr
            ? static_cast<std::int64_t>(std::strlen(options.record_notes))
            : 0,
        0, RETCON_MAX_NOTES_BYTES},
       {"timeout_ms", options.timeout_ms, 1, RETCON_MAX_TIMEOUT_MS},
       {"connect_timeout_ms", options.connect_timeout_ms, 0, RETCON_MAX_TIMEOUT_MS}});
}

Message check_seating(const retcon_options& options) {
  const bool served = options.mode == RETCON_MODE_SERVER;
  const int limit = served ? RETCON_MAX_CLIENTS : RETCON_MAX_PLAYER_MACHINES;
  for (int player = 0; player < options.players; ++player) {
    const Machine machine = machine_of(options, player);
    if (machine < (served ? RETCON_SERVER : 0) || machine >= limit) {
      return Message(
          "player %d is on machine %d, but players sit at machines 0 to %d: see "
          "player_machines",
          player, machine, limit - 1);
    }
  }
  for (Machine machine = RETCON_SERVER, end = machines_of(options); machine < end; ++machine) {
    const int players = players_at(options, machine);
    if (players == 0 && machine != RETCON_SERVER) {
      return Message("player_machines leaves machine %d without a player", machine);
    }
    if (players > RETCON_MAX_PLAYERS) {
      return Message("player_machines puts %d players on %s, and the limit is %d", players,
                     name_of(machine).c_str(), RETCON_MAX_PLAYERS);
    }
  }
  return {};
}

Message check_machines(const retcon_options& options) {
  const int clients = machines_of(options) + options.spectators;
  if (clients > RETCON_MAX_CLIENTS) {
    return Message("%d clients are more than the limit of %d", clients, RETCON_MAX_CLIENTS);
  }
  if (options.awaited_machine_count > 0 && options.awaited_machines == nullptr) {
    return Message("awaited_machines is NULL, but has a count");
  }
  for (const Machine machine : std::span(options.awaited_machines, options.awaited_machine_count)) {
    Message fault = check_range("one of awaited_machines", machine, 0, clients - 1);
    if (!fault.empty()) return fault;
  }
  if (options.machine != RETCON_SERVER) {
    const Message fault = check_range("machine", options.machine, 0, clients - 1);
    if (fault.empty()) return fault;
    return Message("%s, with %d players and %d spectators", fault.c_str(), options.players,
                   options.spectators);
  }
  if (options.mode >= RETCON_MODE_RELAY) return {};
  return Message("machine is the server, but only relay mode and server mode have one");
}

}  // namespace

retcon_options default_options() {
  retcon_options options{};
  options.struct_size = sizeof options;
  options.players = 2;
  options.tick_rate = 60;
  options.spectator_backlog_ticks = 7000;
  options.max_prediction_ticks = RETCON_AUTO;
  options.timeout_ms = 5000;
  options.connect_timeout_ms = 60000;
  options.snapshot_every_ticks = 1;
  options.message_buffer_bytes = 16384;
  options.max_predicted_entities = 256;
  options.shots_per_second = 100;
  options.max_effects = RETCON_AUTO;
  options.congestion_control = true;
  options.desync_trail_bytes = RETCON_AUTO;
  options.key_frame_ticks = RETCON_AUTO;
  options.record_changes = true;
  return options;
}

Message check_options(const retcon_options& options) {
  if ((options.allocator.allocate == nullptr) != (options.allocator.deallocate == nullptr)) {
    return Message("an allocator needs both allocate and deallocate");
  }
  Message fault = check_numbers(options);
  if (fault.empty() && options.client_bytes_per_second != 0)
    fault = check_budget(options.client_bytes_per_second);
  if (fault.empty()) fault = check_seating(options);
  return fault.empty() ? check_machines(options) : fault;
}

Message check_transfer(const retcon_game& game, const retcon_options& options) {
  if (!transfers_state(options)) return {};
  if (late_machines_of(options) == IdSet::below(machines_of(options)))
    return Message("awaited_machines has no machine with a player");
  if (game.opaque && game.opaque_capacity == 0)
    return Message("state_transfer needs a capacity for the game's opaque saves");
  for (std::uint32_t i = 0; i < game.region_count; ++i) {
    if (const retcon_region region = read_sized(game.regions, i);
        (region.flags & RETCON_REGION_LOCAL) != 0)
      return Message("state_transfer cannot send the local region '%s'", region.name);
  }
  return {};
}

Message check_migration(const retcon_game& game, const retcon_options& options) {
  if (!options.host_migration) return {};
  if (options.mode < RETCON_MODE_RELAY)
    return Message("host_migration needs relay mode or server mode, as peers have no host");
  const int machines = machines_of(options);
  const int most_clients = 63;
  if (machines > RETCON_MAX_MIGRATING_MACHINES || machines + options.spectators > most_clients) {
    return Message("host_migration allows %d machines with players, and %d with the spectators",
                   RETCON_MAX_MIGRATING_MACHINES, most_clients);
  }
  if (options.mode == RETCON_MODE_RELAY) return {};
  if (game.opaque || game.region_count > 0)
    return Message("host_migration in server mode needs all of the game's state in entities");
  if (game.step == nullptr) return Message("host_migration in server mode needs a step callback");
  return {};
}

Message check_budget(int bytes_per_second) {
  return check_range("client_bytes_per_second", bytes_per_second, least_bytes_per_second,
                     INT32_MAX);
}

Config::Config(const retcon_options& options)
    : self(options.machine),
      mode(options.mode),
      served(mode == RETCON_MODE_SERVER),
      players(options.players),
      machines(machines_of(options)),
      most_players_on_a_client(most_players_of(options)),
      first_spectator(served ? RETCON_MAX_CLIENTS : machines),
      seating(seating_of(options)),
      seating_term(seating_term_of(options)),
      spectators(options.spectators),
      tick_rate(options.tick_rate),
      tick_us(second / options.tick_rate),
      start_tick(options.start_tick),
      end_tick(options.ticks > 0 ? options.ticks : never),
      backlog_ticks((spectators > 0 || options.state_transfer) && !served
                        ? options.spectator_backlog_ticks
                        : 0),
      input_delay_ticks(options.input_delay_ticks),
      prediction_window_ticks(mode == RETCON_MODE_LOCKSTEP ? 0 : prediction_window_of(options)),
      max_prediction_ticks(self >= 0 && self < machines ? prediction_window_ticks : 0),
      max_steps_per_update(options.max_steps_per_update > 0
                               ? options.max_steps_per_update
                               : max_prediction_ticks + std::max(8, tick_rate / 4)),
      timeout_us(options.timeout_ms * millisecond),
      connect_timeout_us(options.connect_timeout_ms > 0 ? options.connect_timeout_ms * millisecond
                                                        : never),
      nonce(options.nonce),
      snapshot_every_ticks(options.snapshot_every_ticks),
      message_buffer_bytes(options.message_buffer_bytes),
      client_bytes_per_second(options.client_bytes_per_second),
      max_predicted_entities(options.max_predicted_entities),
      shots_per_second(options.shots_per_second),
      max_effects(options.max_effects == RETCON_AUTO ? 1024 + 32 * players : options.max_effects),
      congestion_control(options.congestion_control),
      state_transfer(transfers_state(options)),
      host_migration(options.host_migration),
      late_machines(late_machines_of(options)) {}

std::size_t Config::most_receipts() const {
  const int windows = served && self == RETCON_SERVER ? machines + 1 : 0;
  return ShotIntake::window * std::max(2, windows);
}

Terms Config::terms(const retcon_game& game) const {
  const Fingerprint fingerprint = fingerprint_of(game, setting());
  Terms terms{};
  terms[term_wire_version] = wire_version;
  terms[term_game_name] = fingerprint.name;
  terms[term_game_version] = game.version;
  terms[term_game_settings] = fingerprint.settings;
  terms[term_input_schema] = fingerprint.input;
  terms[term_state_schema] = fingerprint.state;
  terms[term_tick_rate] = tick_rate;
  terms[term_mode] = mode;
  terms[term_players] = players;
  terms[term_seating] = seating_term;
  terms[term_spectators] = spectators;
  terms[term_start_tick] = start_tick;
  terms[term_ticks] = end_tick == never ? 0 : end_tick;
  terms[term_host] = host_migration ? Reign().lineage() : 0;
  terms[term_snapshot_interval] = served ? snapshot_every_ticks : 0;
  terms[term_message_buffer] = served ? message_buffer_bytes : 0;
  return terms;
}

}  // namespace retcon::core
