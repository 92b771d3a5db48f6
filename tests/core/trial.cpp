#include "trial.hpp"

#include <algorithm>
#include <stdexcept>

#include "retcon/testkit/bot.hpp"

namespace retcon::test {
namespace {

std::vector<std::optional<Pad>> inputs_of(const Step<Pad>& step) {
  std::vector<std::optional<Pad>> inputs(step.players());
  for (int player = 0; player < step.players(); ++player) {
    if (step.present(player)) inputs[player] = step.input(player);
  }
  return inputs;
}

std::uint64_t stir(std::uint64_t value, Tick tick, const std::vector<std::optional<Pad>>& inputs) {
  value = Random(value ^ tick).next();
  for (const std::optional<Pad>& pad : inputs) {
    if (pad) value = Random(value ^ pad->buttons ^ (pad->tap ? 1U << 16 : 0)).next();
  }
  return value;
}

}  // namespace

Scenario short_match(int players, const Impairment& link, Mode mode) {
  return {.options = {.mode = mode, .players = players, .ticks = 600, .input_delay_ticks = 2},
          .link = link};
}

std::vector<Incident> cut_both_ways(double at_ms, MachineId a, MachineId b, Kind kind) {
  return {{.at_ms = at_ms, .kind = kind, .machine = a, .to = b},
          {.at_ms = at_ms, .kind = kind, .machine = b, .to = a}};
}

Game<Pad> stirring_game() {
  Game<Pad> game("stirring");
  game.input(field("buttons", &Pad::buttons), field("tap", &Pad::tap).momentary());
  game.entity<Stirred>("stirred", 1, field("value", &Stirred::value));
  game.setup([](World& world, int /*players*/) { world.spawn(Stirred{}); });
  game.step([](World& world, Step<Pad>& step) {
    std::uint64_t& value = world.first<Stirred>()->value;
    value = stir(value, step.tick(), inputs_of(step));
  });
  return game;
}

Pad bot_input(int player, Tick tick) {
  return {static_cast<std::uint16_t>(testkit::Bot(7, player).at(tick).next()), false};
}

Result<Match> Trial::create_match(Options options) {
  const MachineId id = options.machine;
  Game<Pad> game = stirring_game();
  game.step([this, id](World& world, Step<Pad>& step) {
    std::uint64_t& value = world.first<Stirred>()->value;
    value = stir(value, step.tick(), inputs_of(step));
    if (bug_at_tick.contains(id) && bug_at_tick[id] == step.tick()) value ^= 1;
    StepRun& run = steps[id].emplace_back(StepRun{step.tick(), sim_->now_ms(), {}});
    for (int player = 0; player < step.players(); ++player)
      run.inputs.push_back(step.input(player));
  });
  game.confirmed([this, id](const View& view, const Step<Pad>& step, std::uint64_t hash) {
    finals[id].push_back({step.tick(), inputs_of(step), view.first<Stirred>()->value, hash});
  });
  if (script) game.sample(script);
  if (adjust) adjust(game, options);
  return Match::create(game, options);
}

Simulator& Trial::sim() {
  if (!sim_) {
    auto created = Simulator::create(
        scenario, [this](const Options& options) { return create_match(options); });
    if (!created) throw std::invalid_argument(created.error().message);
    sim_.emplace(std::move(*created));
  }
  return *sim_;
}

const Report& Trial::run() { return report_ = sim().run(); }

void Trial::run_through(MachineId id, Tick tick) {
  for (double ms = sim().now_ms(); match(id).stats().tick <= tick; ms += 1) {
    if (!sim().run_until(ms) || ms > 600000) throw std::runtime_error("that tick was never run");
  }
}

void Trial::restart(MachineId id) {
  Options options = scenario.options;
  options.machine = id;
  match(id) = create_match(options).value();
}

MachineReport Trial::machine(MachineId id) {
  const Report report = sim().report();
  return *std::ranges::find(report.machines, id, &MachineReport::id);
}

std::vector<LoggedEvent> Trial::events(MachineId id, EventKind kind) {
  std::vector<LoggedEvent> found;
  std::ranges::copy_if(sim().events(id), std::back_inserter(found),
                       [kind](const LoggedEvent& event) { return event.kind == kind; });
  return found;
}

std::map<int, Tick> Trial::leavers(MachineId id) {
  std::map<int, Tick> found;
  for (const LoggedEvent& event : events(id, EventKind::left)) {
    EXPECT_TRUE(found.emplace(event.player, event.tick).second) << "a player left twice";
  }
  return found;
}

void Trial::expect_agreement(const std::vector<MachineId>& ids) {
  const std::vector<FinalTick>& reference = finals[ids.front()];
  ASSERT_EQ(std::ssize(reference), scenario.options.ticks) << report_.problem;
  std::uint64_t value = 0;
  Tick tick = scenario.options.start_tick;
  for (const FinalTick& final : reference) {
    value = stir(value, tick, final.inputs);
    ASSERT_EQ(final.tick, tick++);
    ASSERT_EQ(final.value, value) << "at tick " << final.tick;
  }
  for (const MachineId id : ids) {
    SCOPED_TRACE(testing::Message() << "machine " << id << ", seed " << scenario.seed);
    EXPECT_EQ(machine(id).ending, Ending::finished);
    EXPECT_FALSE(match(id).active());
    EXPECT_TRUE(finals[id] == reference);
    EXPECT_EQ(leavers(id), leavers(ids.front()));
    EXPECT_TRUE(events(id, EventKind::desync).empty());
  }
}

void Trial::expect_scripted_inputs(MachineId id, int delay_ticks) {
  ASSERT_FALSE(finals[id].empty());
  for (const FinalTick& final : finals[id]) {
    const Tick sampled = final.tick - delay_ticks;
    for (int player = 0; player < std::ssize(final.inputs); ++player) {
      const Pad expected = sampled < scenario.options.start_tick ? Pad{} : script(player, sampled);
      ASSERT_EQ(final.inputs[player].value_or(expected), expected)
          << "player " << player << " at tick " << final.tick;
    }
  }
}

}  // namespace retcon::test
