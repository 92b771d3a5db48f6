// A whole two-player game over UDP. Run it twice:
//   quickstart 0 127.0.0.1:7000 127.0.0.1:7001
//   quickstart 1 127.0.0.1:7001 127.0.0.1:7000
#include <cinttypes>
#include <cstdio>

#include "retcon/retcon.hpp"
#include "retcon/udp_match.hpp"

struct Input {
  std::int8_t move;
};

struct Runner {
  std::int32_t x;
};

// Stands in for a gamepad.
Input read_pad() { return {static_cast<std::int8_t>(retcon::Udp::now_us() / 100'000 % 3 - 1)}; }

int fail(const retcon::Error& error) {
  std::fprintf(stderr, "%s\n", error.message.c_str());
  return 1;
}

int main(int argc, char** argv) {
  if (argc != 4) return fail({.message = "usage: quickstart 0|1 MY_ADDRESS THEIR_ADDRESS"});
  const int me = argv[1][0] == '1' ? 1 : 0;

  retcon::Game<Input> game("race");
  game.input(retcon::field("move", &Input::move));
  game.entity<Runner>("runner", 2, retcon::field("x", &Runner::x));
  game.setup([](retcon::World& world, int players) {
    for (int player = 0; player < players; ++player) world.spawn(Runner{}, player);
  });
  game.step([](retcon::World& world, retcon::Step<Input>& step) {
    for (auto runner : world.each<Runner>()) runner->x += step.input(runner).move;
  });

  auto match = retcon::connect(game, {.machine = me, .ticks = 180}, {argv[2 + me], argv[3 - me]});
  if (!match) return fail(match.error());
  while (match->next_frame()) {
    match->set_input(read_pad());
    match->update();  // receives, rolls back, runs the ticks that are due, sends
    for (const auto& event : match->events()) std::puts(event.message.data());
    // A real game draws match->view() here.
  }

  for (auto runner : match->view().each<Runner>()) {
    std::printf("runner %d is at %" PRId32 "\n", runner.controller(), runner->x);
  }
  std::printf("state %016" PRIx64 "\n", match->stats().confirmed_hash);
  return match->phase() == retcon::Phase::finished ? 0 : 1;
}
