#include "trial.hpp"

#include <algorithm>
#include <iterator>
#include <stdexcept>

#include "retcon/testkit/bot.hpp"

namespace retcon::test {
namespace {

template <class T>
bool all_among(const std::vector<Copy<T>>& some, const std::vector<Copy<T>>& all) {
  return std::ranges::all_of(
      some, [&](const Copy<T>& one) { return std::ranges::find(all, one) != all.end(); });
}

}  // namespace

Scene::Scene(const View& view)
    : tanks(copy_all<Tank>(view)),
      balls(copy_all<Ball>(view)),
      shells(copy_all<Shell>(view)),
      props(copy_all<Prop>(view)) {}

const Copy<Tank>* Scene::tank(int player) const {
  const auto found = std::ranges::find(tanks, player, &Copy<Tank>::controller);
  return found != tanks.end() ? &*found : nullptr;
}

std::vector<Copy<Shell>> Scene::shells_of(int player) const {
  std::vector<Copy<Shell>> own = shells;
  std::erase_if(own, [player](const Copy<Shell>& shell) { return shell.controller != player; });
  return own;
}

Scenario short_match(int players, const Impairment& link) {
  return {.options = {.mode = Mode::server, .players = players, .ticks = 360}, .link = link};
}

Pad bot_input(int player, Tick tick) {
  return {static_cast<std::int8_t>(testkit::Bot(7, player).at(tick).between(-3, 3)), false};
}

Pad full_throttle(int /*player*/, Tick /*tick*/) { return {1, false}; }

void Trial::run_step(MachineId id, World& world, Step<Pad>& step) {
  steps[id].push_back({step.tick(), sim_->now_ms()});
  play_tick(switches, world, step);
  if (id == server && on_server) on_server(world, step);
  if (id != server && on_client) on_client(id, world, step);
}

void Trial::note_truth(const View& view, Tick tick) {
  EXPECT_TRUE(truth.emplace(tick, Scene(view)).second) << "state " << tick << " was final twice";
  if (on_truth) on_truth(view, tick);
}

void Trial::note_received(MachineId id, const View& view, Tick tick) {
  const Scene got(view);
  const auto real = truth.find(tick);
  const bool right = real != truth.end() && all_among(got.tanks, real->second.tanks) &&
                     all_among(got.balls, real->second.balls) &&
                     all_among(got.shells, real->second.shells) &&
                     all_among(got.props, real->second.props);
  if (!right && !std::exchange(received_wrongly_, true)) {
    ADD_FAILURE() << "machine " << id << " received what the server did not have in state " << tick;
  }
  if (on_received) on_received(id, view, tick);
}

void Trial::note_frame(MachineId id, Match& updated) {
  while (const auto task = by_tasks ? updated.next_task() : std::nullopt) {
    if (task->kind() != Task::Kind::step) continue;
    World world = task->world();
    Step<Pad> step = task->step<Pad>();
    run_step(id, world, step);
  }
  if (id != server && updated.phase() == Phase::running) {
    const Stats now = updated.stats();
    frames[id].push_back({now.tick, now.confirmed_tick + 1, Scene(updated.state())});
  }
  if (on_frame) on_frame(id, updated);
}

Result<Match> Trial::create_match(Options options) {
  const MachineId id = options.machine;
  Game<Pad> game = declare_tanks(switches);
  if (!by_tasks) {
    game.step([this, id](World& world, Step<Pad>& step) { run_step(id, world, step); });
  }
  game.confirmed([this, id](const View& view, const Step<Pad>& step, std::uint64_t /*hash*/) {
    EXPECT_EQ(id, server) << "a client called a tick final";
    auto& used = inputs[step.tick()];
    for (int player = 0; player < step.players(); ++player) {
      used.push_back(step.present(player) ? std::optional(step.input(player)) : std::nullopt);
    }
    note_truth(view, step.tick() + 1);
  });
  game.received([this, id](const View& view, Tick tick) { note_received(id, view, tick); });
  if (script) {
    game.sample(
        [this](int player, Tick tick) { return sampled[player][tick] = script(player, tick); });
  }
  if (adjust) adjust(game, options);
  Result<Match> created = Match::create(game, options);
  if (created && id == server) note_truth(created->state(), options.start_tick);
  return created;
}

Simulator& Trial::sim() {
  if (sim_) return *sim_;
  auto created =
      Simulator::create(scenario, [this](const Options& options) { return create_match(options); });
  if (!created) throw std::invalid_argument(created.error().message);
  sim_.emplace(std::move(*created));
  sim_->after_update([this](MachineId id, Match& updated) { note_frame(id, updated); });
  sim_->filter([this](MachineId from, MachineId to, std::span<const std::uint8_t> bytes) {
    EXPECT_LE(std::ssize(bytes), RETCON_MAX_DATAGRAM_BYTES);
    sent.push_back({sim_->now_ms(), from, to, bytes.size()});
    return !loses || !loses(from, to, bytes);
  });
  return *sim_;
}

void Trial::finish() {
  const Report report = sim().run();
  EXPECT_TRUE(report.ok) << report.problem;
}

void Trial::run_through(Tick tick, MachineId id) {
  for (double ms = sim().now_ms(); stats(id).tick <= tick; ms += 2) {
    if (!sim().run_until(ms) || ms > 120000) throw std::runtime_error("that tick was never run");
  }
}

void Trial::happen_now(Incident incident) {
  incident.at_ms = sim().now_ms();
  ASSERT_TRUE(sim().schedule(incident));
}

void Trial::cut_for(double ms, MachineId from, MachineId to) {
  happen_now({.kind = Kind::cut, .machine = from, .to = to});
  ASSERT_TRUE(sim().schedule({sim().now_ms() + ms, Kind::heal, from, to}));
}

Ending Trial::ending(MachineId id) {
  const Report report = sim().report();
  return std::ranges::find(report.machines, id, &testkit::MachineReport::id)->ending;
}

std::vector<LoggedEvent> Trial::events(MachineId id, EventKind kind, Tick from_tick) {
  std::vector<LoggedEvent> found;
  std::ranges::copy_if(sim().events(id), std::back_inserter(found), [&](const LoggedEvent& event) {
    return event.kind == kind && event.tick >= from_tick;
  });
  return found;
}

std::vector<Frame> Trial::frames_from(Tick tick, MachineId id) {
  std::vector<Frame> found;
  std::ranges::copy_if(frames[id], std::back_inserter(found), [&](const Frame& frame) {
    return frame.tick >= tick && truth.contains(frame.tick);
  });
  EXPECT_FALSE(found.empty()) << "machine " << id << " showed nothing from tick " << tick;
  return found;
}

int Trial::replaced_inputs(int player, Tick from_tick, int delay_ticks) const {
  const std::map<Tick, Pad>& held = sampled.at(player);
  int replaced = 0;
  for (auto used = inputs.lower_bound(from_tick); used != inputs.end(); ++used) {
    const auto sample = held.find(used->first - delay_ticks);
    if (sample == held.end() || used->second[player] != sample->second) ++replaced;
  }
  return replaced;
}

void Trial::expect_agreement(MachineId id) {
  SCOPED_TRACE(testing::Message() << "machine " << id << ", seed " << scenario.seed);
  EXPECT_EQ(ending(id), Ending::finished);
  EXPECT_FALSE(match(id).active());
  EXPECT_EQ(stats(id).confirmed_tick, stats(server).confirmed_tick);
  EXPECT_EQ(stats(id).confirmed_hash, stats(server).confirmed_hash);
}

void Trial::expect_true_predictions(Tick tick, MachineId id, int player) {
  for (const Frame& frame : frames_from(tick, id)) {
    const Tank* shown = frame.scene.tank(player);
    const Tank* real = truth.at(frame.tick).tank(player);
    ASSERT_TRUE(shown != nullptr && real != nullptr) << "in state " << frame.tick;
    ASSERT_EQ(shown->x, real->x) << "in state " << frame.tick;
    ASSERT_EQ(shown->age, real->age) << "in state " << frame.tick;
  }
}

}  // namespace retcon::test
