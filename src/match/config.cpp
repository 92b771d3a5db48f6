#include "match/config.hpp"

#include <algorithm>

#include "schema/fingerprint.hpp"

namespace retcon::core {
namespace {

Machine machine_of(const retcon_options& options, int player) {
  return options.player_machines != nullptr ? options.player_machines[player] : player;
}

Seating seating_of(const retcon_options& options) {
  Seating seating;
  seating.players = options.players;
  for (int player = 0; player < options.players; ++player) {
    const Machine machine = machine_of(options, player);
    seating.machine_of[player] = machine;
    seating.players_at[machine].add(player);
    seating.machines = std::max(seating.machines, machine + 1);
  }
  return seating;
}

Message check_numbers(const retcon_options& options) {
  struct Range {
    const char* name;
    std::int64_t value, low, high;
  };
  const bool automatic = options.input_delay_ticks == RETCON_AUTO;
  for (const Range& range : std::initializer_list<Range>{
           {"mode", options.mode, RETCON_MODE_PEERS, RETCON_MODE_RELAY},
           {"players", options.players, 1, RETCON_MAX_PLAYERS},
           {"spectators", options.spectators, 0, RETCON_MAX_SPECTATORS},
           {"spectator_backlog_ticks", options.spectator_backlog_ticks, 0,
            RETCON_MAX_SPECTATOR_BACKLOG_TICKS},
           {"tick_rate", options.tick_rate, 1, RETCON_MAX_TICK_RATE},
           {"start_tick", options.start_tick, 0, RETCON_MAX_TICK},
           {"ticks", options.ticks, 0, RETCON_MAX_TICK},
           {"input_delay_ticks", automatic ? 0 : options.input_delay_ticks, 0,
            RETCON_MAX_INPUT_DELAY_TICKS},
           {"max_prediction_ticks",
            options.max_prediction_ticks == RETCON_AUTO ? 0 : options.max_prediction_ticks, 0,
            RETCON_MAX_PREDICTION_TICKS},
           {"max_steps_per_update", options.max_steps_per_update, 0, 1 << 20},
           {"timeout_ms", options.timeout_ms, 1, RETCON_MAX_TIMEOUT_MS},
           {"connect_timeout_ms", options.connect_timeout_ms, 0, RETCON_MAX_TIMEOUT_MS}}) {
    Message fault = check_range(range.name, range.value, range.low, range.high);
    if (!fault.empty()) return fault;
  }
  return {};
}

Message check_machines(const retcon_options& options) {
  for (int player = 0; player < options.players; ++player) {
    const Machine machine = machine_of(options, player);
    if (machine < 0 || machine >= RETCON_MAX_PLAYER_MACHINES) {
      return Message(
          "player %d is on machine %d, but players sit at machines 0 to %d: see "
          "player_machines",
          player, machine, RETCON_MAX_PLAYER_MACHINES - 1);
    }
  }
  const Seating seating = seating_of(options);
  for (const int machine : seating.all_machines()) {
    if (seating.players_at[machine].empty()) {
      return Message("player_machines leaves machine %d without a player", machine);
    }
  }
  if (options.machine != RETCON_SERVER) {
    return check_range("machine", options.machine, 0, seating.machines + options.spectators - 1);
  }
  if (options.mode == RETCON_MODE_RELAY) return {};
  return Message("machine is the server, but only relay mode has one");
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
  return options;
}

Message check_options(const retcon_options& options) {
  if ((options.allocator.allocate == nullptr) != (options.allocator.deallocate == nullptr)) {
    return Message("an allocator needs both allocate and deallocate");
  }
  const Message fault = check_numbers(options);
  return fault.empty() ? check_machines(options) : fault;
}

Config::Config(const retcon_options& options)
    : self(options.machine),
      mode(options.mode),
      seating(seating_of(options)),
      spectators(options.spectators),
      tick_rate(options.tick_rate),
      tick_us(second / options.tick_rate),
      start_tick(options.start_tick),
      end_tick(options.ticks > 0 ? options.ticks : never),
      backlog_ticks(spectators > 0 ? options.spectator_backlog_ticks : 0),
      input_delay_ticks(options.input_delay_ticks),
      max_prediction_ticks(mode == RETCON_MODE_LOCKSTEP || !seating.has_players(self) ? 0
                           : options.max_prediction_ticks == RETCON_AUTO
                               ? 8
                               : options.max_prediction_ticks),
      max_steps_per_update(options.max_steps_per_update > 0
                               ? options.max_steps_per_update
                               : max_prediction_ticks + std::max(8, tick_rate / 4)),
      timeout_us(options.timeout_ms * millisecond),
      connect_timeout_us(options.connect_timeout_ms > 0 ? options.connect_timeout_ms * millisecond
                                                        : never),
      nonce(options.nonce) {}

Terms Config::terms(const retcon_game& game) const {
  const Fingerprint fingerprint = fingerprint_of(game);
  Terms terms{};
  terms[term_wire_version] = wire_version;
  terms[term_game_name] = fingerprint.name;
  terms[term_game_version] = game.version;
  terms[term_game_settings] = fingerprint.settings;
  terms[term_input_schema] = fingerprint.input;
  terms[term_state_schema] = fingerprint.state;
  terms[term_tick_rate] = tick_rate;
  terms[term_mode] = mode;
  terms[term_players] = seating.players;
  for (const int player : seating.all_players()) {
    terms[term_seating] |= std::int64_t{seating.machine_of[player]} << 3 * player;
  }
  terms[term_spectators] = spectators;
  terms[term_start_tick] = start_tick;
  terms[term_ticks] = end_tick == never ? 0 : end_tick;
  return terms;
}

}  // namespace retcon::core
