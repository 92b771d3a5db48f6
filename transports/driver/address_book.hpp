// Which machine is at which address, and how far to believe it.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <vector>

#include "retcon/address.h"
#include "retcon/retcon.h"

namespace retcon::driving {

inline constexpr retcon_machine last_machine = RETCON_MAX_CLIENTS - 1;

inline bool is_machine(retcon_machine machine) {
  return machine >= RETCON_SERVER && machine <= last_machine;
}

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

  void configure(retcon_machine machine, const retcon_address& address) {
    move(machine, address);
    entries_.of(machine) = {.address = address, .configured = true};
  }

  // An unproven greeting may be a leftover of an older match, so it displaces only its own kind,
  // or the learnt address of a machine that has gone.
  void learn(const retcon_arrival& arrival, const retcon_address& sender) {
    Entry& entry = entries_.of(arrival.machine);
    if (arrival.vacant) entry.proven = false;
    const bool believed = arrival.proven || !(entry.configured || entry.proven);
    if (believed && machine_at(sender) != arrival.machine) move(arrival.machine, sender);
    entry.proven |= arrival.proven;
  }

  [[nodiscard]] bool is_learnt(retcon_machine machine) const {
    return address_of(machine) && !entries_.of(machine).configured;
  }
  [[nodiscard]] bool has_learnt() const {
    return std::ranges::any_of(by_address_, [this](auto machine) { return is_learnt(machine); });
  }
  void forget_learnt() {
    for (const retcon_machine machine : by_address_) {
      if (is_learnt(machine)) entries_.of(machine) = {};
    }
    std::erase_if(by_address_, [this](auto machine) { return !address_of(machine); });
  }

  [[nodiscard]] const std::optional<retcon_address>& address_of(retcon_machine machine) const {
    return entries_.of(machine).address;
  }

  [[nodiscard]] retcon_machine machine_at(const retcon_address& address) const {
    const auto place = place_of(address);
    return place != by_address_.end() && compare(*place, address) == 0 ? *place : RETCON_NO_MACHINE;
  }

 private:
  struct Entry {
    std::optional<retcon_address> address;
    bool configured = false;
    bool proven = false;
  };
  using Machines = std::vector<retcon_machine>;

  [[nodiscard]] int compare(retcon_machine machine, const retcon_address& address) const {
    return std::memcmp(address_of(machine)->bytes, address.bytes, sizeof address.bytes);
  }

  [[nodiscard]] Machines::const_iterator place_of(const retcon_address& address) const {
    return std::partition_point(by_address_.begin(), by_address_.end(),
                                [&](auto machine) { return compare(machine, address) < 0; });
  }

  void move(retcon_machine machine, const retcon_address& address) {
    std::erase(by_address_, machine);
    // An address names one machine, and a rematch may seat the same people differently.
    if (const retcon_machine owner = machine_at(address); owner != RETCON_NO_MACHINE) {
      std::erase(by_address_, owner);
      entries_.of(owner) = {};
    }
    by_address_.insert(place_of(address), machine);
    entries_.of(machine).address = address;
  }

  PerMachine<Entry> entries_{};
  // Those that have an address, sorted by it: unlike with a hash, no sender can choose collisions.
  Machines by_address_;
};

}  // namespace retcon::driving
