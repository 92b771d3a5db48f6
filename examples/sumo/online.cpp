// offline.cpp as a game of four peers. Run it four times, with ME from 0 to 3:
//   sumo ME 127.0.0.1:7000 127.0.0.1:7001 127.0.0.1:7002 127.0.0.1:7003
// With no arguments it tests itself in the simulator.
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <retcon/retcon.hpp>
#include <retcon/testkit/check.hpp>
#include <retcon/testkit/simulator.hpp>
#include <retcon/udp_match.hpp>

struct Vec2 {
  float x, y;
};
Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
Vec2 operator*(Vec2 a, float k) { return {a.x * k, a.y * k}; }
float dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }

struct Input {
  Vec2 stick;
  bool dash;
};
struct Wrestler {
  Vec2 position, velocity;
  int cooldown, falls;
};

constexpr int players = 4, ticks = 600;
constexpr std::array<Vec2, players> corners{{{3, 0}, {0, 3}, {-3, 0}, {0, -3}}};

void move(Wrestler& wrestler, Input input, Vec2 corner) {
  const bool dashes = input.dash && wrestler.cooldown == 0;
  wrestler.cooldown = dashes ? 45 : wrestler.cooldown - (wrestler.cooldown > 0);
  wrestler.velocity = wrestler.velocity * 0.97F + input.stick * (dashes ? 9 : 0.2F);
  wrestler.position = wrestler.position + wrestler.velocity * (1.0F / 60);
  if (dot(wrestler.position, wrestler.position) > 25) {
    wrestler = {.position = corner, .velocity = {}, .cooldown = 0, .falls = wrestler.falls + 1};
  }
}

void bump(Wrestler& a, Wrestler& b) {
  const Vec2 gap = b.position - a.position;
  const float closing = dot(a.velocity - b.velocity, gap);
  if (dot(gap, gap) > 1 || closing <= 0) return;
  const Vec2 push = gap * (closing / dot(gap, gap));
  a.velocity = a.velocity - push;
  b.velocity = b.velocity + push;
}

// Stands in for a pad.
Input read_pad(int player, int frame) {
  const float angle = static_cast<float>(frame * (player + 2)) / 90 + static_cast<float>(player);
  return {.stick = {-std::cos(angle), -std::sin(angle)}, .dash = frame % 70 == 10 * player};
}

void draw(const Wrestler& wrestler) {
  std::printf("(%.2f, %.2f) fell %d times\n", wrestler.position.x, wrestler.position.y,
              wrestler.falls);
}

void step(retcon::World& ring, retcon::Step<Input>& step) {
  step.seat(ring, [](int player) { return Wrestler{corners[player], {}, 0, 0}; });
  for (auto wrestler : ring.each<Wrestler>()) {
    move(*wrestler, step.input(wrestler), corners[wrestler.controller()]);
    for (auto other : ring.each<Wrestler>()) {
      if (other.controller() < wrestler.controller()) bump(*wrestler, *other);
    }
  }
}

// The test: forced rollbacks, and then a match on a bad link in which one machine crashes.
int test(retcon::Game<Input> game) {
  namespace testkit = retcon::testkit;
  game.sample(
      [](int player, retcon::Tick tick) { return read_pad(player, static_cast<int>(tick)); });
  const auto check = testkit::check(game, {.players = players, .ticks = ticks});
  if (!check) return std::puts(check.error().message.c_str()), 1;
  if (!check->ok) return std::puts(check->problem.c_str()), 1;

  testkit::Scenario scenario;
  scenario.seed = 1;
  scenario.options = {.players = players, .ticks = ticks, .input_delay_ticks = 2};
  scenario.link = {.rtt_ms = 120, .jitter_ms = 20, .loss = 0.05};
  scenario.incidents = {{.at_ms = 8000, .kind = testkit::Incident::Kind::kill, .machine = 2}};
  auto simulator = testkit::Simulator::create(scenario, game);
  if (!simulator) return std::puts(simulator.error().message.c_str()), 1;
  const testkit::Report report = simulator->run();
  if (!report.ok) return std::puts(report.problem.c_str()), 1;

  int survivors = 0;
  for (auto wrestler : simulator->match(0)->state().each<Wrestler>()) {
    draw(*wrestler);
    ++survivors;
  }
  return survivors == players - 1 && simulator->match(0)->stats().rollbacks > 0 ? 0 : 1;
}

int main(int argc, char** argv) {
  using retcon::field;
  retcon::Game<Input> game("sumo");
  game.input(field("stick", &Input::stick).axis(), field("dash", &Input::dash).momentary());
  game.entity<Wrestler>("wrestler", players, field("position", &Wrestler::position).position(),
                        field("velocity", &Wrestler::velocity),
                        field("cooldown", &Wrestler::cooldown),
                        field("falls", &Wrestler::falls).teleports());
  game.step(step);

  if (argc < 2) return test(game);
  const int me = std::atoi(argv[1]);
  const retcon::Options options{
      .machine = me, .players = players, .ticks = ticks, .input_delay_ticks = 2};
  auto match = retcon::connect(game, options, {argv + 2, argv + argc});
  if (!match) return std::puts(match.error().message.c_str()), 1;
  for (int frame = 0; match->next_frame(); ++frame) {
    match->set_input(read_pad(me, frame));
    match->update();
    for (auto& event : match->events()) std::puts(event.message.data());
  }
  for (auto wrestler : match->view().each<Wrestler>()) draw(*wrestler);
  return match->phase() == retcon::Phase::finished ? 0 : 1;
}
