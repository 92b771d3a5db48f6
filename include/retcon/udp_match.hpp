// A match with a socket of its own: the shortest way online. Link retcon::udp.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "retcon/match.hpp"
#include "retcon/udp.hpp"

namespace retcon {

// A Match on the clock of its Udp. `connect` makes one. Lend it as a Match&, but own it as a
// UdpMatch: a Match has no socket.
class UdpMatch : public Match {
 public:
  // Receives, runs the ticks that are due, and sends. It never blocks.
  Result<> update() { return udp_.update(*this); }

  // For a loop that nothing else paces: sleeps until its next frame, and returns whether the match
  // is active. A rate that is not above 0 is the tick rate. Frames that are overdue are left out.
  bool next_frame(double frames_per_second = 0) {
    if (!active()) return false;
    const double frame_us = 1e6 / (frames_per_second > 0 ? frames_per_second : tick_rate_);
    const auto now_us = static_cast<double>(Udp::now_us());
    // From the last deadline and not from now, so that waking late does not add up.
    due_us_ =
        due_us_ && *due_us_ + 2 * frame_us > now_us ? *due_us_ + std::min(frame_us, 1e9) : now_us;
    udp_.wait_until(static_cast<std::int64_t>(*due_us_));
    return true;
  }

  // For encryption, impairment and the port.
  [[nodiscard]] Udp& udp() { return udp_; }

 private:
  template <class Input>
  friend Result<UdpMatch> connect(const Game<Input>& game, const Options& options,
                                  const std::vector<std::string>& addresses);

  UdpMatch(Match match, Udp udp, int tick_rate)
      : Match(std::move(match)), udp_(std::move(udp)), tick_rate_(tick_rate) {}

  Udp udp_;
  int tick_rate_;
  std::optional<double> due_us_;
};

namespace detail {

inline Result<Udp> open_among(const Options& options, const std::vector<std::string>& addresses) {
  const bool has_host = options.mode == Mode::relay || options.mode == Mode::server;
  const auto& seats = options.player_machines;
  const int machines = has_host ? 1 : seats.empty() ? options.players : std::ranges::max(seats) + 1;
  if (std::ssize(addresses) != machines) {
    const std::string wanted = has_host ? "just the server's address"
                                        : "an address for each of the " + std::to_string(machines) +
                                              " machines with players";
    return tl::make_unexpected(
        Error{RETCON_INVALID_ARGUMENT,
              "connect needs " + wanted + ", but has " + std::to_string(addresses.size())});
  }

  const MachineId first = has_host ? server : 0;
  const int own = options.machine - first;
  const char* any = addresses[0].starts_with('[') ? "[::]:0" : "0.0.0.0:0";
  Result<Udp> udp = Udp::open(own < machines ? addresses[static_cast<std::size_t>(own)] : any);
  for (int other = 0; udp && other < machines; ++other) {
    if (other == own) continue;
    const Result<> added = udp->add_peer(first + other, addresses[static_cast<std::size_t>(other)]);
    if (!added) return tl::make_unexpected(added.error());
  }
  return udp;
}

}  // namespace detail

// Creates this machine's match and opens its socket. Among peers, `addresses` has a "host:port" for
// each machine with players, in order; with a relay or a server, it has just that one's. A machine
// listens on its own address, and if it has none on any free port. Looking up a name may block.
// It fails as Match::create, Udp::open and Udp::add_peer do, and does not wait for the others.
template <class Input>
Result<UdpMatch> connect(const Game<Input>& game, const Options& options,
                         const std::vector<std::string>& addresses) {
  Result<Match> match = Match::create(game, options);
  if (!match) return tl::make_unexpected(match.error());
  Result<Udp> udp = detail::open_among(options, addresses);
  if (!udp) return tl::make_unexpected(udp.error());
  return UdpMatch(std::move(*match), std::move(*udp), options.tick_rate);
}

}  // namespace retcon
