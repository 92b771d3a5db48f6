#include "studio.hpp"

#include <cmath>
#include <cstring>

namespace retcon::test {
namespace {

constexpr Vec3 downwards{0, -20, 0};
Vec3 above(Vec3 point) { return {point.x, 10, point.z}; }

// Each kind of hit test, in the past, has its mark on the state.
void fire(World& world, int player, Rover& own, Tick tick) {
  const Moment seen = world.seen_by(player);
  for (const auto other : world.each<Rover>()) {
    const Rover then = seen.recall<Rover>(other.id()).value_or(*other);
    own.heat += static_cast<float>(then.position.x - other->position.x);
    if (seen.shoot(ray(above(other->position), downwards)).hit()) ++other->hits;
    Projectile shell{.position = above(other->position), .velocity = {0, -90, 0}};
    own.hits += seen.catch_up(shell).hit() ? 100 : 0;
    seen.fly(shell);
    std::array<Vec3, 8> points{};
    own.heat += static_cast<float>(shell.position.y +
                                   seen.forecast(shell, points).end.contact.share + points[0].y);
  }
  world.at({tick - 3, 0.5}).overlap(sphere(own.position, 4), [&](const Receipt& receipt) {
    own.heat += static_cast<float>(receipt.tested.position.x);
  });
}

void step_rovers(World& world, Step<Stick>& step) {
  for (int player = 0; player < step.players(); ++player) {
    if (step.joined(player)) {
      world.spawn(Rover{.position = {0, 0, 3.0 * player}}, player);
      world.delegate(world.spawn(Kite{}).id(), player);
    }
    const auto rover = world.controlled_by<Rover>(player);
    if (!rover) continue;
    rover->position.x += 0.1 * step.input(player).x;
    if (step.input(player).fire) fire(world, player, *rover, step.tick());
    if (step.left(player)) world.despawn(rover.id());
  }
  for (const auto boost : world.requests<Boost>()) {
    if (const auto rover = world.controlled_by<Rover>(boost.player()))
      rover->cargo[0] += boost->amount;
    boost.accept();
  }
  for (const auto kite : world.each<Kite>()) {
    if (const auto rover = world.first<Rover>()) rover->heat += kite->height;
  }
  for (const auto pebble : world.each<Pebble>()) {
    if (++pebble->age > 40) world.despawn(pebble.id());
  }
  if (step.tick() % 7 == 0) world.spawn(Pebble{});
  if (step.tick() % 10 == 0) world.emit(Spark{1});
}

void take_verdicts(Match& match, std::vector<Verdict>& verdicts) {
  while (const std::optional receipt = match.next_receipt()) {
    if (receipt->verdict != Verdict::refused) verdicts.push_back(receipt->verdict);
  }
}

void declare_outside(Game<Stick>& game, const Variant& variant, Outside& outside) {
  outside.soil.resize(variant.region_bytes);
  if (variant.region_bytes > 0) {
    game.region("soil", outside.soil.data(), outside.soil.size(),
                variant.is_local ? Region::local : Region::portable);
  }
  if (variant.is_local) game.hash([&] { return std::uint64_t{outside.soil[0]}; });
  if (!variant.opaque) return;
  game.opaque(
      sizeof outside.weather,
      [&](Save& save) {
        std::memcpy(save.data, &outside.weather, save.size = sizeof outside.weather);
      },
      [&](std::span<const std::byte> bytes) {
        std::memcpy(&outside.weather, bytes.data(), bytes.size());
      });
}

}  // namespace

Game<Stick> rover_game(const Variant& variant, Outside& outside) {
  Game<Stick> game("rovers", variant.version);
  game.input(field("x", &Stick::x).range(-3, 3), field("fire", &Stick::fire).trigger())
      .entity<Rover>("rover", 16, Rules{.preset = Preset::shooter, .hit_radius = 0.5},
                     field("position", &Rover::position).position().precision(0.001),
                     field("flags", &Rover::flags), field("cargo", &Rover::cargo),
                     field("heat", &Rover::heat), field("hits", &Rover::hits))
      .entity<Pebble>("pebble", variant.pebbles, field("age", &Pebble::age))
      .entity<Kite>("kite", 16, Rules{.delegable = true},
                    field("height", &Kite::height).range(0, 200))
      .effect<Spark>("spark", {}, field("size", &Spark::size))
      .request<Boost>("boost", {.cooldown_ms = 300}, field("amount", &Boost::amount))
      .step([&outside, variant](World& world, Step<Stick>& step) {
        step_rovers(world, step);
        if (variant.opaque) outside.weather = outside.weather * 31 + step.input(0).x;
        if (!outside.soil.empty()) {
          outside.soil[static_cast<std::size_t>(step.tick()) * 997 % outside.soil.size()] += 1;
          outside.soil[0] ^= static_cast<std::uint8_t>(step.input(0).x);
        }
        if (variant.fault) variant.fault(world, step, outside);
      });
  if (variant.has_hook) {
    game.shot([](World& world, const Shot& shot) {
      const Receipt receipt = world.seen_by(shot.player).shoot(shot.query);
      if (const auto rover = world.find<Rover>(receipt.entity)) ++rover->cargo[1];
    });
  }
  declare_outside(game, variant, outside);
  return game;
}

Scenario recorded_match(Mode mode, Tick ticks) {
  Scenario scenario;
  scenario.options.mode = mode;
  scenario.options.ticks = ticks;
  scenario.options.start_tick = 1000;
  scenario.options.record_bytes = 1 << 20;
  scenario.options.key_frame_ticks = 100;
  scenario.link = {.rtt_ms = 100, .jitter_ms = 10, .loss = 0.05};
  return scenario;
}

Recording opened(const File& file) {
  Result<Recording> recording = Recording::open(file);
  if (!recording) throw std::runtime_error(recording.error().message);
  return std::move(*recording);
}

testkit::Simulator& Studio::sim() {
  if (sim_) return *sim_;
  auto created = testkit::Simulator::create(scenario, [this](const Options& options) {
    Variant own = variant;
    if (options.machine != faulty) own.fault = {};
    Game<Stick> game = rover_game(own, outsides_.emplace_back());
    game.sample([seed = scenario.seed](int player, Tick tick) {
      const std::uint64_t bits = Random(seed + player, tick / 9).next();
      return Stick{static_cast<std::int8_t>(bits % 7 - 3), tick % 9 == 0 && (bits >> 8) % 3 == 0};
    });
    game.confirmed(
        [this, id = options.machine](const View&, const Step<Stick>& step, std::uint64_t hash) {
          hashes[id][step.tick()] = hash;
        });
    return Match::create(game, options);
  });
  if (!created) throw std::runtime_error(created.error().message);
  sim_.emplace(std::move(*created));
  sim_->after_update([this](MachineId id, Match& match) { act(id, match); });
  return *sim_;
}

void Studio::act(MachineId id, Match& match) {
  for (std::span<const std::byte> bytes;
       takes_recordings && !(bytes = match.next_recorded()).empty();)
    files[id].insert(files[id].end(), bytes.begin(), bytes.end());
  while (const std::optional effect = match.next_effect()) {
    if (effect->action == Action::confirm) sparks[id].push_back(effect->tick);
  }
  while (match.next_answer()) {
  }
  take_verdicts(match, verdicts[id]);
  if (match.phase() != Phase::running) return;
  for (int player = 0; player < scenario.options.players; ++player) {
    if (testkit::machine_of_player(scenario.options, player) != id) continue;
    if (random_.next() % 20 == 0) {
      EXPECT_TRUE(match.request(player, Boost{3}));
    }
    if (Kite* kite = match.edit<Kite>(match.state().controlled_by<Kite>(player).id()))
      kite->height += 1;
    const auto target = match.view().controlled_by<Rover>(1 - player);
    // It is refused among peers, and before the first snapshot.
    if (target && random_.next() % 15 == 0)
      std::ignore = match.shoot(player, ray(above(target->position), downwards));
  }
}

std::vector<testkit::LoggedEvent> Studio::events(MachineId id, EventKind kind) {
  std::vector<testkit::LoggedEvent> found;
  std::ranges::copy_if(sim().events(id), std::back_inserter(found),
                       [=](const auto& event) { return event.kind == kind; });
  return found;
}

Theatre::Theatre(const File& file, const Variant& variant, PlaybackOptions options) {
  Variant counted = variant;
  counted.fault = [this, fault = variant.fault](World& world, Step<Stick>& step, Outside& state) {
    ++steps;
    if (fault) fault(world, step, state);
  };
  Game<Stick> game = rover_game(counted, outside);
  game.confirmed([this](const View&, const Step<Stick>& step, std::uint64_t hash) {
    hashes[step.tick()] = hash;
  });
  match = Recording::open(file).and_then(
      [&](const Recording& recording) { return Match::play(game, recording, std::move(options)); });
}

void Theatre::update(double ms) {
  ASSERT_TRUE(match) << match.error().message;
  ASSERT_TRUE(match->update(std::llround(1000 * (now_ms_ += ms))));
  while (const std::optional effect = match->next_effect()) {
    if (effect->action == Action::start) sparks.push_back(effect->tick);
  }
  take_verdicts(*match, verdicts);
  for (const Event& event : match->events()) {
    if (event.kind == EventKind::desync) differences.push_back(*event.difference);
  }
}

void Theatre::play_to_end() {
  ASSERT_TRUE(match) << match.error().message;
  ASSERT_TRUE(match->set_speed(INFINITY));
  for (int i = 0; i < 1000 && match->phase() == Phase::running; ++i) update();
  EXPECT_NE(match->phase(), Phase::running);
}

void Theatre::seek(Tick tick) {
  ASSERT_TRUE(match->seek(tick));
  for (int i = 0; i < 1000 && match->stats().seeking && match->active(); ++i) update();
}

}  // namespace retcon::test
