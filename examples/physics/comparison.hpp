#pragma once

#include <cstdint>
#include <vector>

#include "physics/simulation.hpp"

namespace physics {

struct Comparison {
  std::uint64_t offline_hash = 0;
  std::vector<std::uint64_t> peer_hashes;
  std::vector<retcon_stats> peer_stats;
  retcon::HeapStats heap = {};  // of the offline run
};

// Plays among peers on a bad link, and again with no Retcon match. A desync is an error.
retcon::Result<Comparison> compare_with_offline(const Setup& setup);

}  // namespace physics
