#include "duel/app/launch.hpp"

#include "duel/state.hpp"

namespace duel {

retcon::Game<Input> Launch::game() const {
  return make_game({static_cast<std::uint8_t>(rounds_to_win), /*absence_forfeits=*/true});
}

retcon::Options Launch::options() const {
  return {.machine = player(),
          .players = players,
          .tick_rate = ticks_per_second,
          .ticks = ticks,
          .input_delay_ticks = tuning.input_delay(),
          .max_prediction_ticks = 12,
          // A person can close the window when tired of waiting.
          .connect_timeout_ms = headless ? retcon::Options{}.connect_timeout_ms : 0};
}

}  // namespace duel
