// Input for a player whom nobody plays.
#pragma once

#include <cstdint>

#include "retcon/random.hpp"
#include "retcon/retcon.h"

namespace retcon::testkit {

// Changes its mind about as often as a person does. It keeps no state, so what it holds at a tick
// depends neither on the network nor on which other ticks were sampled.
class Bot {
 public:
  Bot(std::uint64_t seed, int player) : seed_(Random(seed, ~std::uint64_t(player)).next()) {}

  // A source to draw an input from. It stays the same for 4 to 20 ticks at a time.
  [[nodiscard]] Random at(retcon_tick tick) const {
    constexpr int shortest_ticks = 4;
    constexpr int longest_ticks = 20;
    constexpr int pair_ticks = shortest_ticks + longest_ticks;
    Random pair(seed_, tick / pair_ticks);
    const bool second = tick % pair_ticks >= pair.between(shortest_ticks, longest_ticks);
    return {pair.next(), second ? 1U : 0U};
  }

 private:
  std::uint64_t seed_;
};

}  // namespace retcon::testkit
