#pragma once

#include <bit>
#include <cstdint>
#include <limits>

#include "retcon/retcon.h"

namespace retcon::core {

static_assert(std::endian::native == std::endian::little, "hashes and packets are little-endian");

// Inside the core, ticks count from the match's first one.
using Tick = std::int64_t;
using Micros = std::int64_t;
using Machine = retcon_machine;

// Far enough from the type's limit that adding a duration cannot overflow.
inline constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max() / 2;
inline constexpr Micros millisecond = 1000;
inline constexpr Micros second = 1000 * millisecond;

// A view time, in parts of a tick. As a whole number it is the same on every machine.
using Fine = std::int64_t;
inline constexpr Fine fine_per_tick = 4096;
// No match gets this far, but a packet may say so.
inline constexpr Tick last_viewed_tick = Tick{1} << 42;
constexpr Fine fine_of(Tick tick) {
  return (tick < last_viewed_tick ? tick : last_viewed_tick) * fine_per_tick;
}

// A set of numbers below 64: players, peers, the slots of a block, or the ages of snapshots.
class IdSet {
 public:
  constexpr IdSet() = default;
  constexpr explicit IdSet(std::uint64_t bits) : bits_(bits) {}
  static constexpr IdSet of(int id) { return IdSet(std::uint64_t{1} << id); }
  static constexpr IdSet below(int count) { return IdSet((std::uint64_t{1} << count) - 1); }

  [[nodiscard]] constexpr std::uint64_t bits() const { return bits_; }
  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }
  [[nodiscard]] constexpr bool has(int id) const { return (bits_ >> id & 1) != 0; }
  [[nodiscard]] constexpr int size() const { return std::popcount(bits_); }
  [[nodiscard]] constexpr int lowest() const { return std::countr_zero(bits_); }
  constexpr void add(int id) { bits_ |= of(id).bits_; }
  constexpr void remove(int id) { bits_ &= ~of(id).bits_; }

  constexpr IdSet operator|(IdSet other) const { return IdSet(bits_ | other.bits_); }
  constexpr IdSet operator&(IdSet other) const { return IdSet(bits_ & other.bits_); }
  constexpr IdSet operator-(IdSet other) const { return IdSet(bits_ & ~other.bits_); }
  constexpr IdSet& operator|=(IdSet other) { return *this = *this | other; }
  constexpr bool operator==(const IdSet&) const = default;

  // A set is its own iterator.
  [[nodiscard]] constexpr IdSet begin() const { return *this; }
  static constexpr IdSet end() { return {}; }
  constexpr int operator*() const { return lowest(); }
  constexpr void operator++() { bits_ &= bits_ - 1; }

 private:
  std::uint64_t bits_ = 0;
};

static_assert(RETCON_MAX_PLAYER_MACHINES + RETCON_MAX_SPECTATORS < 64);

}  // namespace retcon::core
