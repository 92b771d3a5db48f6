#pragma once

#include <cstring>

#include "wire/bits.hpp"

namespace retcon::core {

// The addresses of the machines with players. Only transports know what they mean.
class Directory {
 public:
  explicit Directory(int machines) : machines_(machines) {}

  // Returns whether that is news.
  bool set(Machine machine, const retcon_address& address) {
    if (machine < 0 || machine >= machines_) return false;
    const bool is_news =
        !known_.has(machine) || std::memcmp(&addresses_[machine], &address, sizeof address) != 0;
    known_.add(machine);
    addresses_[machine] = address;
    return is_news;
  }
  // Null if it is not known.
  [[nodiscard]] const retcon_address* find(Machine machine) const {
    return machine >= 0 && machine < machines_ && known_.has(machine) ? &addresses_[machine]
                                                                      : nullptr;
  }
  [[nodiscard]] bool empty() const { return known_.empty(); }

  void write(BitWriter& writer) const {
    writer.field(known_, machines_);
    for (const int machine : known_) {
      for (const std::uint8_t byte : addresses_[machine].bytes) writer.write(byte, 8);
    }
  }
  // Returns false, and changes nothing, if it is malformed.
  bool read(BitReader& reader) {
    Directory heard = *this;
    for (const int machine : IdSet(reader.read(machines_))) {
      heard.known_.add(machine);
      for (std::uint8_t& byte : heard.addresses_[machine].bytes) reader.field(byte, 8);
    }
    if (!reader.at_end()) return false;
    *this = heard;
    return true;
  }

 private:
  int machines_;
  IdSet known_;
  std::array<retcon_address, RETCON_MAX_MIGRATING_MACHINES> addresses_{};
};

}  // namespace retcon::core
