// Which machine is at which address, and how far to believe it.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "address.hpp"
#include "retcon/retcon.h"

namespace retcon::udp {

inline constexpr retcon_machine last_machine = RETCON_MAX_CLIENTS - 1;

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
  AddressBook() { by_address_.reserve(entries_.size()); }

  void configure(retcon_machine machine, const Endpoint& endpoint) {
    move(machine, endpoint);
    entries_.of(machine) = {.endpoint = endpoint, .configured = true};
  }

  // An unproven greeting may be a leftover of an older match, so it displaces only its own kind,
  // or the learnt address of a machine that has gone.
  void learn(const retcon_arrival& arrival, const Endpoint& sender) {
    Entry& entry = entries_.of(arrival.machine);
    if (arrival.vacant) entry.proven = false;
    const bool believed = arrival.proven || !(entry.configured || entry.proven);
    if (believed && entry.endpoint != sender) move(arrival.machine, sender);
    entry.proven |= arrival.proven;
  }

  [[nodiscard]] bool is_learnt(retcon_machine machine) const {
    return endpoint_of(machine) && !entries_.of(machine).configured;
  }
  [[nodiscard]] bool has_learnt() const {
    return std::ranges::any_of(by_address_, [this](auto machine) { return is_learnt(machine); });
  }
  void forget_learnt() {
    for (const retcon_machine machine : by_address_) {
      if (is_learnt(machine)) entries_.of(machine) = {};
    }
    std::erase_if(by_address_, [this](auto machine) { return !endpoint_of(machine); });
  }

  [[nodiscard]] const std::optional<Endpoint>& endpoint_of(retcon_machine machine) const {
    return entries_.of(machine).endpoint;
  }

  [[nodiscard]] retcon_machine machine_at(const Endpoint& endpoint) const {
    const auto place = place_of(endpoint);
    return place != by_address_.end() && endpoint_of(*place) == endpoint ? *place
                                                                         : RETCON_NO_MACHINE;
  }

 private:
  struct Entry {
    std::optional<Endpoint> endpoint;
    bool configured = false;
    bool proven = false;
  };
  using Machines = std::vector<retcon_machine>;

  [[nodiscard]] Machines::const_iterator place_of(const Endpoint& endpoint) const {
    return std::partition_point(by_address_.begin(), by_address_.end(),
                                [&](auto machine) { return endpoint_of(machine) < endpoint; });
  }

  void move(retcon_machine machine, const Endpoint& endpoint) {
    std::erase(by_address_, machine);
    // An address names one machine, and a rematch may seat the same people differently.
    if (const retcon_machine owner = machine_at(endpoint); owner != RETCON_NO_MACHINE) {
      std::erase(by_address_, owner);
      entries_.of(owner) = {};
    }
    by_address_.insert(place_of(endpoint), machine);
    entries_.of(machine).endpoint = endpoint;
  }

  PerMachine<Entry> entries_{};
  // Those that have an address, sorted by it: unlike with a hash, no sender can choose collisions.
  Machines by_address_;
};

}  // namespace retcon::udp
