#include "fixture.hpp"

#include <algorithm>
#include <thread>

#include "retcon/random.hpp"

namespace retcon::udp_test {
namespace {

struct Input {
  std::uint16_t buttons;
};

struct Mixer {
  std::uint64_t state;
};

Input input_of(int player, Tick tick) {
  return {static_cast<std::uint16_t>(retcon::Random(player, tick / 3).next())};
}

std::uint64_t mix(std::uint64_t state, Input input) {
  return retcon::Random(state ^ input.buttons).next();
}

}  // namespace

Options quick_options(int players) {
  return {.players = players,
          .tick_rate = RETCON_MAX_TICK_RATE,
          .ticks = 300,
          .max_prediction_ticks = 32,
          .timeout_ms = 20'000};
}

Match create_match(Options options, MachineId machine) {
  Game<Input> game("udp test");
  game.input(field("buttons", &Input::buttons));
  game.entity<Mixer>("mixer", 1, field("state", &Mixer::state));
  game.setup([](World& world, int) { world.spawn(Mixer{}); });
  game.sample(input_of);
  game.step([](World& world, Step<Input>& step) {
    std::uint64_t& state = world.first<Mixer>()->state;
    for (int player = 0; player < step.players(); ++player) state = mix(state, step.input(player));
  });
  options.machine = machine;
  return must(Match::create(game, options));
}

std::uint64_t offline_state(const Options& options) {
  std::uint64_t state = 0;
  for (Tick tick = 0; tick < options.ticks; ++tick) {
    for (int player = 0; player < options.players; ++player) {
      state = mix(state, input_of(player, tick));
    }
  }
  return state;
}

std::uint64_t state_of(const Match& match) { return match.state().first<Mixer>()->state; }

Machine::Machine(MachineId machine, const Options& options, const std::string& host)
    : id(machine),
      match(create_match(options, machine)),
      udp(must(Udp::open(host + ":0"))),
      address(host + ":" + std::to_string(udp->port())) {}

void Machine::rematch(const Options& options) { match = create_match(options, id); }

void Machine::frame(std::int64_t now_us) {
  udp->receive(match, now_us);
  must(match.update(now_us));
  udp->send(match);
  take_events();
}

void Machine::play() {
  while (match.active()) {
    ASSERT_TRUE(udp->update(match));
    take_events();
    udp->wait(match);
  }
  udp->flush();
}

void Machine::take_events() {
  for (const Event& event : match.events()) {
    EXPECT_NE(event.kind, EventKind::desync) << event.message;
    if (event.kind == EventKind::transport_error) {
      transport_errors.emplace_back(event.machine, event.message);
    }
  }
}

void Table::introduce() {
  for (auto machine = machines.begin(); machine != machines.end(); ++machine) {
    for (auto other = machines.begin(); other != machine; ++other) machine->add_peer(*other);
  }
}

void Table::run_for_ms(int ms) {
  for (; ms > 0; --ms) {
    now_us += 1000;
    for (Machine& machine : machines) {
      if (machine.udp) machine.frame(now_us);
    }
    each_frame();
  }
}

void Table::run_until(const std::function<bool()>& done) {
  for (int ms = 0; ms < 60'000 && !done(); ++ms) run_for_ms(1);
  EXPECT_TRUE(done());
}

void Table::run_to_end() {
  run_until([&] {
    return std::none_of(machines.begin(), machines.end(), [](const Machine& machine) {
      return machine.udp && machine.match.active();
    });
  });
}

void Table::play_in_real_time() {
  std::vector<std::jthread> threads;
  threads.reserve(machines.size());
  for (Machine& machine : machines) threads.emplace_back([&machine] { machine.play(); });
}

void Table::expect_offline_result(const Options& options) const {
  for (const Machine& machine : machines) {
    SCOPED_TRACE("machine " + std::to_string(machine.id));
    EXPECT_EQ(machine.match.phase(), Phase::finished);
    if (machine.id != server) {
      EXPECT_EQ(machine.state(), offline_state(options));
    }
    EXPECT_EQ(machine.transport_errors, decltype(machine.transport_errors){});
  }
}

}  // namespace retcon::udp_test
