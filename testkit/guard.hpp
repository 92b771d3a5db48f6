// One machine's encryption in a secure scenario: it stands between the match and the network.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "retcon/match.hpp"

namespace retcon::testkit {

class Guard {
 public:
  using Bytes = std::span<const std::uint8_t>;
  using Send = std::function<void(MachineId to, Bytes packet)>;

  // Fails in a build without libsodium. All of a scenario's guards share one key.
  static Result<std::unique_ptr<Guard>> create(const Options& options, MachineId machine,
                                               std::uint64_t seed);
  virtual ~Guard() = default;

  virtual void receive(Match& match, MachineId from, Bytes packet, std::int64_t clock_us,
                       const Send& send) = 0;
  // Sends all that the match has to.
  virtual void flush(Match& match, std::int64_t clock_us, const Send& send) = 0;
  // Makes the match's counts those of the wire.
  virtual void correct(retcon_stats& stats) const = 0;
};

}  // namespace retcon::testkit
