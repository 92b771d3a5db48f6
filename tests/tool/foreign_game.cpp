// foreign_game GAME TYPE FIELD NOTES: writes to stdout a server's recording with those names.
#include <cstdint>
#include <cstdio>

#include "retcon/retcon.hpp"
#include "retcon/testkit/simulator.hpp"

namespace {

struct Input {
  std::uint8_t push;
};
struct Cart {
  std::int32_t place;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  retcon::Game<Input> game(argv[1]);
  game.input(retcon::field("push", &Input::push));
  game.entity<Cart>(argv[2], 1, retcon::field(argv[3], &Cart::place).range(0, 5000));
  game.setup([](retcon::World& world, int /*players*/) { world.spawn(Cart{}); });
  // It leaves its range, so that an event names it too.
  game.step([](retcon::World& world, retcon::Step<Input>& step) {
    if (const auto cart = world.first<Cart>()) cart->place += static_cast<int>(step.tick());
  });
  auto simulator = retcon::testkit::Simulator::create(
      {.options = {.mode = retcon::Mode::server, .ticks = 200, .record_notes = argv[4]},
       .link = {.rtt_ms = 80},
       .record = true},
      game);
  if (!simulator) std::fputs(simulator.error().message.c_str(), stderr);
  if (!simulator || !simulator->run().ok) return 1;
  const auto bytes = simulator->recorded(retcon::server);
  return std::fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size() ? 0 : 1;
}
