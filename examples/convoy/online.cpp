// offline.cpp with a server, a predicted jeep and lag-compensated shots. Run it with ME as
// `server`, and then as 0, 1 and 2:
//   convoy ME 127.0.0.1:7000
// With no arguments it tests itself in the simulator.
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <retcon/retcon.hpp>
#include <retcon/testkit/check.hpp>
#include <retcon/testkit/simulator.hpp>
#include <retcon/udp_match.hpp>

using retcon::Vec3, retcon::World, retcon::field, retcon::length;

struct Input {
  double forward, sideways;
  bool use, fire;
  Vec3 aim;  // a point
};
struct Soldier {
  Vec3 position;
  bool drives;
  int wounds;
};
struct Jeep {
  Vec3 position;
  double heading, speed;
};

constexpr int players = 3, ticks = 900;

void walk(Soldier& soldier, Input input) {
  soldier.position = soldier.position + Vec3{input.forward, 0, input.sideways} * (5.0 / 60);
}

void drive(Jeep& jeep, Input input) {
  jeep.speed = jeep.speed * 0.98 + input.forward * 0.3;
  jeep.heading += input.sideways * jeep.speed / 600;
  const Vec3 ahead{std::cos(jeep.heading), 0, -std::sin(jeep.heading)};
  jeep.position = jeep.position + ahead * (jeep.speed / 60);
}

// Stands in for a pad. Player 0 gets in, drives and jumps out, and the others shoot at it.
Input read_pad(int player, int frame, Vec3 target) {
  if (player != 0) return {0, std::sin(frame / 30.0), false, frame % 20 == player, target};
  return {
      frame < 120 ? 0.0 : 1.0, frame < 200 ? 0.0 : 0.6, frame == 120 || frame == 600, false, {}};
}

void draw(const Soldier& soldier) {
  std::printf("(%.2f, %.2f) has %d wounds\n", soldier.position.x, soldier.position.z,
              soldier.wounds);
}

void set_up(World& world) { world.spawn(Jeep{{1, 0, 0}, 0, 0}); }

void step(World& world, retcon::Step<Input>& step) {
  step.seat(world, [](int player) { return Soldier{{-8.0 * player, 0, 12.0 * player}, false, 0}; });
  step.vacate<Jeep>(world);
  const auto car = world.first<Jeep>();
  Jeep& jeep = *car;
  drive(jeep, step.input(car));
  for (int player = 0; player < players; ++player) {
    if (!world.controlled_by<Soldier>(player)) continue;  // an empty seat
    Soldier& soldier = *world.controlled_by<Soldier>(player);
    const Input input = step.input(player);
    const bool is_free = car.controller() == retcon::no_player;
    if (input.use &&
        (soldier.drives || (is_free && length(jeep.position - soldier.position) < 3))) {
      soldier.drives = !soldier.drives;
      world.set_controller(car, soldier.drives ? player : retcon::no_player);
    }
    if (soldier.drives) {
      soldier.position = soldier.position + (jeep.position - soldier.position) * 0.5;
    } else {
      walk(soldier, input);
    }
    if (!input.fire) continue;
    const Vec3 path = (input.aim - soldier.position) * 2;
    const auto shot = world.seen_by(player).shoot(retcon::ray(soldier.position, path));
    if (auto victim = world.victim<Soldier>(shot)) ++victim->wounds;
  }
}

// The test: two matches on a bad link, and then forced rollbacks. Player 0 jumps out at full speed
// in the first match, and its machine crashes in the second.
int test(retcon::Game<Input> game) {
  namespace testkit = retcon::testkit;
  testkit::Scenario scenario;
  scenario.seed = 1;
  scenario.options = {.mode = retcon::Mode::server, .players = players, .ticks = ticks};
  scenario.link = {.rtt_ms = 150, .jitter_ms = 10, .loss = 0.05};

  for (const bool crashes : {false, true}) {
    if (crashes) {
      scenario.incidents = {{.at_ms = 6000, .kind = testkit::Incident::Kind::kill, .machine = 0}};
    }
    auto simulator = testkit::Simulator::create(scenario, game);
    if (!simulator) return std::puts(simulator.error().message.c_str()), 1;
    std::array<int, players> frames{};
    int shots = 0, hits = 0, corrections = 0;
    Vec3 drawn_at{1, 0, 0};
    double longest_move = 0, last_speed = 0;
    simulator->after_update([&](retcon::MachineId machine, retcon::Match& match) {
      const auto quarry = match.view().controlled_by<Soldier>(0);
      const auto jeep = match.view().first<Jeep>();
      if (machine == retcon::server) {
        if (jeep.controller() == 0) last_speed = jeep->speed;
        return;
      }
      if (!quarry || !jeep) return;
      match.set_input(read_pad(machine, frames[machine]++, quarry->position));
      while (const auto receipt = match.next_receipt()) ++shots, hits += receipt->hit();
      if (machine != 0) return;
      for (const auto& event : match.events()) {
        corrections +=
            event.kind == retcon::EventKind::corrected || event.kind == retcon::EventKind::snapped;
      }
      longest_move = std::fmax(longest_move, length(jeep->position - drawn_at));
      drawn_at = jeep->position;
    });
    const testkit::Report report = simulator->run();
    if (!report.ok) return std::puts(report.problem.c_str()), 1;
    std::printf(
        "%d of %d shots hit. The driver had %d corrections, saw the jeep move %.2f m in a frame at "
        "most, and left it at %.1f m/s.\n",
        hits, shots, corrections, longest_move, last_speed);

    const auto jeep = simulator->match(retcon::server)->state().first<Jeep>();
    const bool agrees = jeep->position == simulator->match(1)->state().first<Jeep>()->position;
    // At full speed the jeep moves 0.25 m a frame. Shots on their way when the quarry goes miss.
    if (!agrees || jeep.controller() != retcon::no_player || longest_move > 0.5) return 1;
    if (hits < 50 || shots - hits > (crashes ? 2 : 0) || corrections > 5) return 1;
    if (crashes ? last_speed > 1 : last_speed < 14) return 1;
  }

  game.sample(
      [](int player, retcon::Tick tick) { return read_pad(player, static_cast<int>(tick), {}); });
  const auto check = testkit::check(game, scenario.options);
  if (!check) return std::puts(check.error().message.c_str()), 1;
  return check->ok ? 0 : (std::puts(check->problem.c_str()), 1);
}

int main(int argc, char** argv) {
  retcon::Game<Input> game("convoy");
  game.input(field("forward", &Input::forward).axis(), field("sideways", &Input::sideways).axis(),
             field("use", &Input::use).momentary(),
             field("fire", &Input::fire).momentary().trigger(),
             field("aim", &Input::aim).precision(0.001));
  game.entity<Soldier>("soldier", players, {.preset = retcon::Preset::shooter, .hit_radius = 0.5},
                       field("position", &Soldier::position).position().precision(0.001),
                       field("drives", &Soldier::drives),
                       field("wounds", &Soldier::wounds).authoritative());
  game.entity<Jeep>("jeep", 1, field("position", &Jeep::position).position().precision(0.001),
                    field("heading", &Jeep::heading).angle().orientation().precision(0.0001),
                    field("speed", &Jeep::speed).precision(0.001));
  // Or a driver who crashed would keep the throttle down until the timeout.
  game.guess([](int, Input last, int age_ticks) { return age_ticks < 20 ? last : Input{}; });
  game.setup(set_up).step(step);

  if (argc < 2) return test(game);
  const int me = argv[1][0] == 's' ? retcon::server : std::atoi(argv[1]);
  const retcon::Options options{
      .machine = me, .mode = retcon::Mode::server, .players = players, .ticks = ticks};
  auto match = retcon::connect(game, options, {argv + 2, argv + argc});
  if (!match) return std::puts(match.error().message.c_str()), 1;
  for (int frame = 0; match->next_frame(); ++frame) {
    const auto quarry = match->view().controlled_by<Soldier>(0);
    match->set_input(read_pad(me, frame, quarry ? quarry->position : Vec3{}));
    match->update();
    for (auto& event : match->events()) std::puts(event.message.data());
  }
  for (auto soldier : match->view().each<Soldier>()) draw(*soldier);
  return match->phase() == retcon::Phase::finished ? 0 : 1;
}
