// The smallest games in which any wrong input shows for ever: each step stirs the tick and every
// player's input into one number. In server mode each player has a number of its own.
#pragma once

#include <cstdint>
#include <limits>

#include "retcon/random.hpp"
#include "retcon/retcon.hpp"

namespace mixer {

struct Buttons {
  std::uint16_t buttons;
};

struct Analog {
  std::int16_t x;
  std::int16_t y;
  std::uint32_t buttons;
};

struct Mixer {
  std::uint64_t state;
};

// An effect of that policy. Those with different states are different effects.
template <retcon::Policy>
struct Echo {
  std::uint64_t state;
};

inline constexpr retcon::Tick never = std::numeric_limits<retcon::Tick>::max();

// Planted faults, for trying out the tools that find them.
struct Faults {
  retcon::Tick bug_at_tick = never;   // that one step flips a bit
  retcon::Tick leak_at_tick = never;  // from then on the step uses a counter that is never saved
};

// One step of SplitMix64.
inline std::uint64_t mix(std::uint64_t x) { return retcon::Random(x).next(); }

inline std::uint64_t value_of(const Buttons& input) { return input.buttons; }
inline std::uint64_t value_of(const Analog& input) {
  return std::uint64_t{static_cast<std::uint16_t>(input.x)} |
         std::uint64_t{static_cast<std::uint16_t>(input.y)} << 16 |
         std::uint64_t{input.buttons} << 32;
}

inline std::uint64_t state_of(const retcon::View& view) { return view.first<Mixer>()->state; }

// The state in server mode.
inline std::uint64_t xor_of(const retcon::View& view) {
  std::uint64_t state = 0;
  for (const auto mixer : view.each<Mixer>()) state ^= mixer->state;
  return state;
}

// The state that an effect was emitted with.
inline std::uint64_t payload_of(const retcon::Effect& effect) {
  using enum retcon::Policy;
  if (const auto* echo = effect.as<Echo<cancellable>>()) return echo->state;
  if (const auto* echo = effect.as<Echo<run_out>>()) return echo->state;
  return effect.as<Echo<confirmed>>()->state;
}

namespace detail {

inline void emit_echo(retcon::World& world, std::uint64_t state, retcon::Cause cause = {}) {
  using enum retcon::Policy;
  if (state % 16 == 0) world.emit(Echo<cancellable>{state}, cause);
  if (state % 16 == 1) world.emit(Echo<run_out>{state}, cause);
  if (state % 16 == 2) world.emit(Echo<confirmed>{state}, cause);
}

template <retcon::Policy Which, class Input>
void declare_echo(retcon::Game<Input>& game, const char* name) {
  game.template effect<Echo<Which>>(name, {.policy = Which},
                                    retcon::field("state", &Echo<Which>::state));
}

inline std::uint64_t with_faults(std::uint64_t state, retcon::Tick tick, const Faults& faults,
                                 std::uint64_t& unsaved_counter) {
  if (tick == faults.bug_at_tick) state ^= 1;
  return tick >= faults.leak_at_tick ? mix(state ^ ++unsaved_counter) : state;
}

template <class Input>
void declare_shared_mixer(retcon::Game<Input>& game, Faults faults) {
  game.template entity<Mixer>("mixer", 1, retcon::field("state", &Mixer::state));
  game.setup([](retcon::World& world, int /*players*/) { world.spawn(Mixer{}); });
  game.step([faults, unsaved_counter = std::uint64_t{0}](retcon::World& world,
                                                         retcon::Step<Input>& step) mutable {
    Mixer& mixer = *world.first<Mixer>();
    std::uint64_t state = mix(mixer.state ^ step.tick());
    for (int player = 0; player < step.players(); ++player) {
      if (step.present(player)) state = mix(state ^ value_of(step.input(player)));
    }
    mixer.state = with_faults(state, step.tick(), faults, unsaved_counter);
    emit_echo(world, mixer.state);
  });
}

template <class Input>
void declare_own_mixers(retcon::Game<Input>& game, Faults faults) {
  // With its spawn predicted, a client has its mixer from its very first tick.
  game.template entity<Mixer>("mixer", 1, retcon::Rules{.predicted_spawns = true},
                              retcon::field("state", &Mixer::state));
  game.step([faults, unsaved_counter = std::uint64_t{0}](retcon::World& world,
                                                         retcon::Step<Input>& step) mutable {
    for (int player = 0; player < step.players(); ++player) {
      if (step.joined(player)) world.spawn(Mixer{}, player);
    }
    for (const auto mixer : world.each<Mixer>()) {
      if (!step.present(mixer.controller())) {
        world.despawn(mixer.id());
        continue;
      }
      const std::uint64_t input = value_of(step.input(mixer.controller()));
      const std::uint64_t state = mix(mix(mixer->state ^ step.tick()) ^ input);
      mixer->state = with_faults(state, step.tick(), faults, unsaved_counter);
      emit_echo(world, mixer->state, {.player = mixer.controller()});
    }
  });
}

template <class Input>
void declare_rules(retcon::Game<Input>& game, Faults faults, retcon::Mode mode) {
  declare_echo<retcon::Policy::cancellable>(game, "cancellable");
  declare_echo<retcon::Policy::run_out>(game, "run-out");
  declare_echo<retcon::Policy::confirmed>(game, "confirmed");
  if (mode == retcon::Mode::server) {
    declare_own_mixers(game, faults);
  } else {
    declare_shared_mixer(game, faults);
  }
}

}  // namespace detail

inline retcon::Game<Buttons> game(Faults faults = {}, retcon::Mode mode = retcon::Mode::peers) {
  retcon::Game<Buttons> declared("mixer");
  declared.input(retcon::field("buttons", &Buttons::buttons));
  detail::declare_rules(declared, faults, mode);
  return declared;
}

inline retcon::Game<Analog> analog_game(Faults faults = {},
                                        retcon::Mode mode = retcon::Mode::peers) {
  retcon::Game<Analog> declared("mixer-analog");
  declared.input(retcon::field("x", &Analog::x), retcon::field("y", &Analog::y),
                 retcon::field("buttons", &Analog::buttons));
  detail::declare_rules(declared, faults, mode);
  return declared;
}

}  // namespace mixer
