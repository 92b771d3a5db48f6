// Turns the command line into the options of a match: the only code that knows of modes.
#pragma once

#include <fmt/core.h>

#include <numeric>
#include <string>

#include "arena/state.hpp"
#include "window/launch.hpp"

namespace arena {

struct Seating {
  using Role = window::Launch::Role;

  int players = 0;  // 0: as many as suit the mode
  int seat = 0;
  int awaited = 0;
  bool dedicated = false;
  bool peers = false;

  [[nodiscard]] int seats(Role role) const {
    if (players > 0) return players;
    return peers && role != Role::local ? 2 : 8;
  }

  // A listen server's own player takes the last seat, so a client's seat is its machine's number.
  [[nodiscard]] bool listen_server(Role role) const {
    return !peers && (role == Role::host || (role == Role::join && !dedicated));
  }

  // What is wrong with the flags taken together, or nothing.
  [[nodiscard]] std::string fault(const window::Launch& launch) const {
    const Role role = launch.role;
    const int client_seats = seats(role) - (listen_server(role) ? 1 : 0);
    if (role == Role::local && launch.headless && launch.ticks == 0)
      return "--headless needs --ticks";
    if (peers && (role == Role::serve || dedicated)) return "--peers have no server";
    if (peers && role != Role::local && seats(role) != 2)
      return "--peers over UDP take --players 2";
    if (peers && seats(role) > RETCON_MAX_PLAYER_MACHINES) {
      return fmt::format("--peers take at most --players {}", int{RETCON_MAX_PLAYER_MACHINES});
    }
    if (client_seats == 0) return "--players 1 leaves no seat beside the host's";
    if (dedicated && role != Role::join) return "--dedicated is for join";
    if (seat > 0 && (peers || role != Role::join)) return "--seat is for joining a server";
    if (awaited > 0 && (peers || role == Role::local || role == Role::join)) {
      return "--wait-for is for a server";
    }
    const bool client = !peers && (role == Role::local || role == Role::join);
    if (!client && !(launch.tuning.prediction && launch.tuning.compensation)) {
      return "--no-prediction and --no-compensation are for a server's client";
    }
    if (client && role == Role::join && !launch.record.empty()) {
      return "--record is for the server, as a client never has the whole state";
    }
    if (seat >= client_seats) return fmt::format("--seat must be below {}", client_seats);
    if (awaited > client_seats) return fmt::format("--wait-for can be at most {}", client_seats);
    return {};
  }

  [[nodiscard]] retcon::Options options(const window::Launch& launch) const {
    const auto first_machines = [](int count) {
      std::vector<retcon::MachineId> machines(count);
      std::iota(machines.begin(), machines.end(), 0);
      return machines;
    };
    retcon::Options options = launch.options();
    options.players = seats(launch.role);
    options.tick_rate = ticks_per_second;
    if (peers) {
      options.machine = launch.role == Role::join ? 1 : 0;
      options.max_prediction_ticks = 12;
      return options;
    }
    options.mode = retcon::Mode::server;
    options.snapshot_every_ticks = ticks_between_snapshots;
    options.machine =
        launch.role == Role::host || launch.role == Role::serve ? retcon::server : seat;
    options.awaited_machines = first_machines(awaited);
    if (listen_server(launch.role)) {
      options.player_machines = first_machines(options.players);
      options.player_machines.back() = retcon::server;
    }
    return options;
  }
};

}  // namespace arena
