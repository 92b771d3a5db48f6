#include "game.hpp"

#include <cmath>

#include "retcon/random.hpp"
#include "target.hpp"

namespace retcon::fuzz {
namespace {

struct Rover {
  Vec3 position;
  Vec3 velocity;
  Quat turn = no_rotation;
  std::uint64_t odometer;
  EntityId target;
  float heat;
  std::uint8_t score;
  std::uint8_t ammo;
  std::uint8_t life;
  std::array<char, 6> name;
};
struct Shell {
  std::array<float, 2> position;
  float heading;
  std::uint8_t age;
};
struct Kite {
  Vec3 position;
  float tension;
  bool is_up;
};
struct Ball {
  double x;
};
struct Pebble {
  Vec3 position;
};
struct Spark {
  float size;
  std::uint8_t colour;
};
struct Bell {
  std::array<char, 4> tune;
};
struct Boost {
  std::uint8_t amount;
};
struct Tug {
  double force;
};

constexpr Vec3 downwards{0, -20, 0};
Vec3 above(Vec3 point) { return {point.x, 10, point.z}; }

void fire(World& world, int player, Rover& own, Tick tick) {
  const Moment seen = world.seen_by(player);
  for (const auto other : world.each<Rover>()) {
    if (other.controller() == player) continue;
    own.target = other.id();
    own.heat = seen.recall<Rover>(other.id()).value_or(*other).heat;
    if (seen.shoot(ray(above(other->position), downwards)).hit()) ++other->score;
    Projectile shell{.position = above(other->position), .velocity = {0, -90, 0}};
    if (seen.catch_up(shell).hit()) ++own.score;
    seen.fly(shell);
    std::array<Vec3, 2> points{};
    if (seen.forecast(shell, points).end.hit()) ++own.score;
  }
  world.at({tick - 3, 0.5}).overlap<4>(sphere(own.position, 4), [&](const Receipt&) {
    ++own.ammo;
  });
  world.spawn(Shell{}, player);
  world.emit(Spark{1.5F, own.ammo}, {.player = player});
}

void step_player(World& world, Step<Pad>& step, int player) {
  const Pad pad = step.input(player);
  require(std::abs(pad.x) <= 3 && std::abs(pad.aim) <= 1, "an input is in range");
  if (step.joined(player)) {
    world.spawn(Rover{.position = {0, 0, 3.0 * player}, .name = {'r', 'o', 'v'}}, player);
    world.delegate(world.spawn(Kite{}).id(), player);
  }
  const auto rover = world.controlled_by<Rover>(player);
  if (!rover) return;
  rover->velocity.x = 6.0 * pad.x;
  rover->position.x += 0.1 * pad.x;
  rover->turn = {0, pad.aim, 0, 1};
  rover->odometer += pad.buttons * 0x1'0001ULL;
  if (const auto ball = world.first<Ball>()) ball->x += pad.aim;
  if (pad.fire) fire(world, player, *rover, step.tick());
  if (step.tick() % 70 == player) ++rover->life;
  if (step.tick() % 25 == player) world.emit(Bell{{'d', 'o'}}, {rover.id(), player});
  if (!step.left(player)) return;
  world.despawn(rover.id());
  world.despawn(world.controlled_by<Kite>(player).id());
}

void step_world(World& world, Step<Pad>& step) {
  for (int player = 0; player < step.players(); ++player) step_player(world, step, player);
  for (const auto boost : world.requests<Boost>()) {
    require(boost->amount <= 9, "a request is in range");
    require(boost.player() >= 0 && boost.player() < step.players(), "a request is a player's");
    boost->amount % 2 == 0 ? boost.accept() : boost.reject(7, 50);
  }
  for (const auto tug : world.requests<Tug>()) {
    if (const auto kite = world.find<Kite>(tug.target())) kite->position.y += tug->force;
    tug.accept();
  }
  for (const auto shell : world.each<Shell>()) {
    shell->position[0] += 0.5F;
    shell->heading += 0.3F;
    if (++shell->age > 20) world.despawn(shell.id());
  }
  for (Tick count = step.tick(); const auto pebble : world.each<Pebble>()) {
    if (++count % 5 == 0) pebble->position.y = static_cast<double>(count % 7);
    if (count % 97 != 0) continue;
    world.emit(Spark{}, {pebble.id()});
    world.despawn(pebble.id());
  }
  if (step.tick() % 8 == 0) world.spawn(Pebble{{3, 0, 1}});
}

void declare_entities(Game<Pad>& game, int pebbles) {
  game.entity<Rover>(
          "rover", 6, Rules{.preset = Preset::shooter, .hit_radius = 1},
          field("position", &Rover::position).position().range(-99, 99).precision(0.01),
          field("velocity", &Rover::velocity).rate_of("position"),
          field("turn", &Rover::turn).quaternion().orientation(),
          field("odometer", &Rover::odometer), field("target", &Rover::target).reference(),
          field("heat", &Rover::heat).smooth(), field("score", &Rover::score).consensus(),
          field("ammo", &Rover::ammo).controller_only(), field("life", &Rover::life).life(),
          field("name", &Rover::name).text())
      .shapes<Rover>([](const Rover& /*rover*/, Shapes& shapes) {
        shapes.add(capsule({}, 0.3, 0.4));
        shapes.add(box({0, 0.5, 0}, {0.2, 0.2, 0.2}));
      })
      .entity<Shell>("shell", 3, Rules{.display = Display::extrapolate, .predicted_spawns = true},
                     field("position", &Shell::position).position().precision(0.125),
                     field("heading", &Shell::heading).angle().orientation(),
                     field("age", &Shell::age))
      .entity<Kite>("kite", 6,
                    Rules{.preset = Preset::shooter,
                          .display = Display::extrapolate,
                          .delegable = true,
                          .hit_radius = 0.5},
                    field("position", &Kite::position).position(),
                    field("tension", &Kite::tension).range(0, 9), field("is_up", &Kite::is_up))
      .entity<Ball>("ball", 1, Rules{.prediction = Predict::all}, field("x", &Ball::x).smooth())
      .entity<Pebble>("pebble", pebbles,
                      Rules{.interpolation_delay_ms = adaptive, .visible_within = 9},
                      field("position", &Pebble::position).position().range(-50, 50).precision(0.5))
      .visible<Pebble>([](const View& /*view*/, int player, Entity<const Pebble> pebble) {
        return pebble->position.y != player;
      });
}

template <class... Types>
void check_entities(const View& view) {
  const auto check = [](const auto& entities) {
    for (const auto entity : entities)
      require(entity.controller() >= no_player && entity.controller() < 3, "a controller exists");
  };
  (check(view.each<Types>()), ...);
  for (const auto rover : view.each<Rover>()) require(rover->name.back() == 0, "text has its end");
  for (const auto kite : view.each<Kite>())
    require(kite->tension >= 0 && kite->tension <= 9, "a field is in range");
}

}  // namespace

Game<Pad> make_game(Mode mode, Outside& outside, Tick stray_tick) {
  Game<Pad> game("fuzz");
  // Enough for two blocks of a snapshot.
  const int pebbles = mode == Mode::server ? 68 : 4;
  declare_entities(game, pebbles);
  game.input(field("x", &Pad::x).range(-3, 3), field("fire", &Pad::fire).momentary().trigger(),
             field("buttons", &Pad::buttons), field("aim", &Pad::aim).range(-1, 1))
      .effect<Spark>("spark", {.slack_ticks = 2, .decoration = true},
                     field("size", &Spark::size).incidental(), field("colour", &Spark::colour))
      .effect<Bell>("bell", {.policy = Policy::confirmed}, field("tune", &Bell::tune).text())
      .request<Boost>("boost", {.cooldown_ms = 200}, field("amount", &Boost::amount).range(0, 9))
      .request<Tug>("tug", {}, field("force", &Tug::force))
      .setup([pebbles](World& world, int /*players*/) {
        world.spawn(Ball{});
        for (int i = 0; i < pebbles - 2; ++i) world.spawn(Pebble{{i - 20.0, 0, 2}});
      })
      .sample([](int player, Tick tick) {
        const std::uint64_t bits = Random(player, tick / 6).next();
        return Pad{static_cast<std::int8_t>(bits % 7 - 3), tick % 11 == player,
                   static_cast<std::uint16_t>(bits >> 8), static_cast<float>(tick % 32) / 32};
      })
      .received([](const View& view, Tick /*tick*/) { check_entities<Rover, Shell>(view); })
      .shot([](World& world, const Shot& shot) { world.seen_by(shot.player).shoot(shot.query); })
      .step([&outside, stray_tick](World& world, Step<Pad>& step) {
        check_entities<Rover, Shell, Kite, Ball>(world);
        step_world(world, step);
        outside.weather = outside.weather * 31 + step.input(0).buttons;
        ++outside.soil[static_cast<std::size_t>(step.tick()) % outside.soil.size()];
        if (step.tick() == stray_tick && !outside.has_strayed) world.spawn(Shell{});
      });
  if (mode == Mode::server) return game;
  // So that a state does not pack into one piece.
  for (Random random(1); std::uint8_t & byte : outside.soil)
    byte = static_cast<std::uint8_t>(random.next());
  const auto save = [&outside](Save& to) {
    std::memcpy(to.data, &outside.weather, to.size = sizeof outside.weather);
  };
  const auto load = [&outside](std::span<const std::byte> from) {
    require(from.size() <= sizeof outside.weather, "a save is within its capacity");
    std::memcpy(&outside.weather, from.data(), from.size());
  };
  return game.region("soil", outside.soil.data(), outside.soil.size())
      .opaque(sizeof outside.weather, save, load);
}

void observe(Match& match, Outside& outside) {
  check_entities<Rover, Shell, Kite, Ball>(match.state());
  check_entities<Rover, Shell, Kite, Ball>(match.view());
  std::ignore = match.stats();
  for (const Event& event : match.events()) {
    require(event.message.size() < RETCON_MAX_TEXT_BYTES, "an event's text has its end");
    if (event.kind != EventKind::desync || outside.has_strayed) continue;
    outside.has_strayed = true;
    if (event.machine == 0) std::ignore = match.take_state(0);
  }
  while (const auto effect = match.next_effect()) {
    const Bell* bell = effect->as<Bell>();
    require(bell == nullptr || bell->tune.back() == 0, "an effect's text has its end");
  }
  while (const auto answer = match.next_answer())
    require(answer->outcome >= Outcome::accepted && answer->outcome <= Outcome::timed_out,
            "an answer has an outcome");
  while (const auto receipt = match.next_receipt())
    require(receipt->refusal <= Refusal::declined, "a receipt's refusal exists");
  while (const auto message = match.next_message())
    std::ignore =
        match.send(message->from, message->data.first(message->data.size() / 2), message->delivery);
}

void act(Match& match, int player, int frame) {
  const auto rival = match.view().controlled_by<Rover>(player == 0 ? 1 : 0);
  if (rival && frame % 7 == player) {
    const Vec3 from = above(rival->position);
    const std::array shapes{sphere(from, 0), capsule(from, 1, 0.1), box(from, {1, 1, 1})};
    std::ignore = match.shoot(player, sweep(shapes[frame / 7 % 3], downwards, frame));
  }
  if (frame % 17 == player)
    std::ignore = match.request(player, Boost{static_cast<std::uint8_t>(frame % 10)});
  if (frame % 19 == player)
    std::ignore = match.request(player, Tug{1}, match.state().controlled_by<Kite>(1).id());
  if (Kite* kite = match.edit<Kite>(match.state().controlled_by<Kite>(player).id()))
    *kite = {{frame % 40 * 0.1, 2, 3}, static_cast<float>(frame % 9), frame % 2 == 0};
  if (frame % 23 == player) {
    const std::vector<std::byte> message(frame % 150 + 1);
    std::ignore = match.send(server, message, Delivery{frame % 2});
  }
}

}  // namespace retcon::fuzz
