// The local match, and whatever carries its packets to the other machines.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "retcon/match.hpp"
#include "retcon/testkit/report.hpp"
#include "window/program.hpp"

namespace window {

class Connection {
 public:
  virtual ~Connection() = default;

  virtual retcon::Match& match() = 0;
  // Null unless there is a server in this process.
  virtual retcon::Match* server() = 0;
  // A line for the player, such as the address that is listened on.
  [[nodiscard]] virtual std::string description() const = 0;
  // Since it was opened.
  [[nodiscard]] virtual double now_ms() const = 0;

  // Sleeps until there is work, at most for a frame or so, and then does it.
  virtual retcon::Result<> advance() = 0;
  virtual std::vector<retcon::testkit::LoggedEvent> take_events() = 0;
  virtual retcon::Result<> impair(const retcon_impairment& impairment) = 0;
};

// Of this machine's open links, the one with the longest round trip. All zero if there is none.
inline retcon::LinkStats slowest_link(const retcon::Match& match) {
  retcon::LinkStats slowest = {};
  const auto consider = [&](retcon::MachineId machine) {
    const auto link = match.link_stats(machine);
    if (link && link->connected && link->rtt_us >= slowest.rtt_us) slowest = *link;
  };
  consider(retcon::server);
  for (int player = 0; const auto stats = match.player_stats(player); ++player) {
    consider(stats->machine);
  }
  return slowest;
}

using OpenedConnection = retcon::Result<std::unique_ptr<Connection>>;

// `program` must outlive the connection.
OpenedConnection connect_in_simulator(const Launch& launch, Program& program);
OpenedConnection connect_over_udp(const Launch& launch, Program& program);

}  // namespace window
