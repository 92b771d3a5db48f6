// What `retcon bench history` reserves, for a run that has no time to play it.
#include <cstddef>
#include <stdexcept>
#include <vector>

#include "mixer/mixer.hpp"
#include "samples.hpp"

namespace bench {

void sample_history() {
  constexpr int depth_ticks = 8;
  std::vector<std::byte> region(std::size_t{16} << 20);
  retcon::Game<mixer::Buttons> game = mixer::game();
  game.region("terrain", region.data(), region.size(), retcon::Region::local,
              {.change_bytes_per_tick = region.size() / 50});
  game.hash([] { return 0; });
  const auto match = retcon::Match::create(game, {.max_prediction_ticks = depth_ticks});
  if (!match) throw std::runtime_error(match.error().message);
  note("history.memory_ratio", static_cast<double>(match->stats().memory_bytes) /
                                   static_cast<double>((depth_ticks + 1) * region.size()));
}

}  // namespace bench
