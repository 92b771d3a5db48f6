// Plays one match in the simulator and one over UDP, and prints each machine's total.
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "retcon/fixed.hpp"
#include "retcon/retcon.hpp"
#include "retcon/testkit/simulator.hpp"
#include "retcon/udp.hpp"

namespace {

struct Input {
  std::uint8_t points;
};

struct Score {
  retcon::Fixed total;
};

template <class T>
T must(retcon::Result<T> result) {
  if (!result) {
    std::fprintf(stderr, "%s\n", result.error().message.c_str());
    std::exit(1);
  }
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

retcon::Game<Input> declare_game() {
  retcon::Game<Input> game;
  game.input(retcon::field("points", &Input::points));
  game.entity<Score>("score", 1, retcon::field("total", &Score::total));
  game.setup([](retcon::World& world, int) { world.spawn(Score{}); });
  game.sample([](int, retcon::Tick tick) { return Input{static_cast<std::uint8_t>(tick)}; });
  game.step([](retcon::World& world, retcon::Step<Input>& step) {
    world.first<Score>()->total += retcon::Fixed::of(step.input(0).points + step.input(1).points);
  });
  return game;
}

void print_totals(const char* how, const retcon::Match& first, const retcon::Match& second) {
  std::printf("%s %d %d\n", how, first.state().first<Score>()->total.floor(),
              second.state().first<Score>()->total.floor());
}

}  // namespace

int main() {
  const retcon::Game<Input> game = declare_game();
  retcon::Options options{.tick_rate = 500, .ticks = 100};

  auto simulator = must(retcon::testkit::Simulator::create(
      {.options = options, .link = {.rtt_ms = 10, .loss = 0.1}}, game));
  if (!simulator.run().ok) return 1;
  print_totals("simulator", *simulator.match(0), *simulator.match(1));

  auto host = must(retcon::Match::create(game, options));
  options.machine = 1;
  auto guest = must(retcon::Match::create(game, options));
  auto host_udp = must(retcon::Udp::open("127.0.0.1:0"));
  auto guest_udp = must(retcon::Udp::open("127.0.0.1:0"));
  must(guest_udp.add_peer(0, "127.0.0.1:" + std::to_string(host_udp.port())));
  while (host.active() || guest.active()) {
    must(host_udp.update(host));
    must(guest_udp.update(guest));
    host_udp.wait_until(retcon::Udp::now_us() + 1000);
  }
  print_totals("udp", host, guest);
}
