// The local match, and whatever carries its packets to the opponent.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "duel/app/launch.hpp"
#include "duel/app/seat.hpp"
#include "retcon/match.hpp"
#include "retcon/testkit/report.hpp"

namespace duel {

class Connection {
 public:
  virtual ~Connection() = default;

  virtual retcon::Match& match() = 0;
  // A line for the player, such as the address that is listened on.
  [[nodiscard]] virtual std::string description() const = 0;
  // Since it was opened.
  [[nodiscard]] virtual double now_ms() const = 0;

  // Sleeps until there is work, at most for a frame or so, and then does it.
  virtual retcon::Result<> advance() = 0;
  virtual std::vector<retcon::testkit::LoggedEvent> take_events() = 0;
  virtual retcon::Result<> impair(const retcon_impairment& impairment) = 0;
};

using OpenedConnection = retcon::Result<std::unique_ptr<Connection>>;

// `seat` must outlive the connection.
OpenedConnection connect_to_simulated_bot(const Launch& launch, Seat& seat);
OpenedConnection connect_over_udp(const Launch& launch, Seat& seat);

}  // namespace duel
