#include "duel/duel.hpp"
#include "retcon/random.hpp"

namespace duel {

Input blind_bot(std::uint64_t seed, int player, retcon::Tick tick) {
  // Each whim lasts about as long as a person holds a key, and the players' are out of phase.
  constexpr int whim_ticks = 14;
  const retcon::Tick own_tick = tick + 5 * player;
  retcon::Random whim(retcon::Random(seed, player).next(), own_tick / whim_ticks);

  const int inward = player % 2 == 0 ? 1 : -1;
  Input input;
  if (whim.chance(0.75)) input.move = static_cast<std::int8_t>(whim.chance(0.7) ? inward : -inward);
  input.jump = whim.chance(0.08);
  input.crouch = whim.chance(0.18);
  input.block = whim.chance(0.15);
  if (own_tick % whim_ticks == whim.between(0, whim_ticks - 1)) {
    input.punch = whim.chance(0.25);
    input.kick = whim.chance(0.2);
    input.fireball = whim.chance(0.12);
  }
  return input;
}

}  // namespace duel
