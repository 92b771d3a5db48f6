#include <algorithm>
#include <chrono>
#include <queue>
#include <thread>

#include "play.hpp"

namespace frontend {

void play_offline(Console& console, const Settings& settings) {
  using Clock = std::chrono::steady_clock;
  const auto period = Clock::duration(std::chrono::seconds(1)) / console.tick_rate();
  Clock::time_point due = Clock::now();

  std::queue<Pads> delayed(std::deque<Pads>(settings.delay_ticks));
  for (std::int64_t tick = 0; (settings.ticks == 0 || tick < settings.ticks) && console.poll();
       ++tick) {
    Pads& sampled = delayed.emplace();
    for (int player = 0; player < settings.players; ++player) {
      sampled[player] = console.sample(player, tick);
    }
    console.run_tick(delayed.front(), {});
    delayed.pop();
    console.show();

    // After a pause it carries on from now, without a burst.
    due = std::max(due + period, Clock::now());
    if (!settings.headless) std::this_thread::sleep_until(due);
  }
}

}  // namespace frontend
