// Which machine is at which address, and how far to believe it.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "address.hpp"
#include "retcon/retcon.h"

namespace retcon::udp {

inline constexpr retcon_machine last_machine =
    RETCON_MAX_PLAYER_MACHINES + RETCON_MAX_SPECTATORS - 1;

// One value for each machine from RETCON_SERVER to last_machine.
template <class T>
struct PerMachine : std::array<T, last_machine - RETCON_SERVER + 1> {
  T& of(retcon_machine machine) { return (*this)[machine - RETCON_SERVER]; }
  [[nodiscard]] const T& of(retcon_machine machine) const {
    return (*this)[machine - RETCON_SERVER];
  }
};

class AddressBook {
 public:
  void configure(retcon_machine machine, const Endpoint& endpoint) {
    // An address names one machine, and a rematch may seat the same people differently.
    if (const retcon_machine owner = machine_at(endpoint); owner != RETCON_NO_MACHINE) {
      entries_.of(owner) = {};
    }
    entries_.of(machine) = {.endpoint = endpoint, .configured = true};
  }

  // An unproven greeting may be a leftover of an older match, so it displaces only its own kind.
  void learn(const retcon_arrival& arrival, const Endpoint& sender) {
    Entry& entry = entries_.of(arrival.machine);
    if (arrival.proven || !(entry.configured || entry.proven)) entry.endpoint = sender;
    entry.proven |= arrival.proven;
  }

  [[nodiscard]] bool has_learnt() const {
    return std::any_of(entries_.begin(), entries_.end(), is_learnt);
  }
  void forget_learnt() { std::replace_if(entries_.begin(), entries_.end(), is_learnt, Entry{}); }

  [[nodiscard]] const std::optional<Endpoint>& endpoint_of(retcon_machine machine) const {
    return entries_.of(machine).endpoint;
  }

  [[nodiscard]] retcon_machine machine_at(const Endpoint& endpoint) const {
    for (retcon_machine machine = RETCON_SERVER; machine <= last_machine; ++machine) {
      if (endpoint_of(machine) == endpoint) return machine;
    }
    return RETCON_NO_MACHINE;
  }

 private:
  struct Entry {
    std::optional<Endpoint> endpoint;
    bool configured = false;
    bool proven = false;
  };

  static bool is_learnt(const Entry& entry) { return entry.endpoint && !entry.configured; }

  PerMachine<Entry> entries_{};
};

}  // namespace retcon::udp
