// The same game as a server with clients, and as peers.
#include <gtest/gtest.h>

#include <map>
#include <set>
#include <vector>

#include "arena/bot.hpp"
#include "arena/shot_log.hpp"
#include "retcon/testkit/simulator.hpp"

namespace arena {
namespace {

using retcon::EntityId;
using retcon::MachineId;
using retcon::Match;
using retcon::Mode;
using retcon::server;
using retcon::Tick;
using retcon::View;
using retcon::testkit::Incident;
using retcon::testkit::Report;
using retcon::testkit::Scenario;
using retcon::testkit::Simulator;

constexpr retcon::Impairment bad_link = {
    .rtt_ms = 120, .jitter_ms = 15, .loss = 0.08, .duplicate = 0.02};

Scenario battle(Mode mode, int players, Tick ticks) {
  Scenario scenario = {.link = bad_link};
  scenario.options.mode = mode;
  scenario.options.players = players;
  scenario.options.ticks = ticks;
  if (mode == Mode::server) scenario.options.snapshot_every_ticks = ticks_between_snapshots;
  return scenario;
}

Simulator with_bots(const Scenario& scenario) {
  auto simulator = Simulator::create(scenario, game()).value();
  std::map<MachineId, Bot> bots;
  for (int player = 0; player < scenario.options.players; ++player) {
    bots.try_emplace(retcon::testkit::machine_of_player(scenario.options, player), scenario.seed,
                     player, Bot::top_skill);
  }
  simulator.before_update([bots](MachineId machine, Match& match) mutable {
    if (const auto bot = bots.find(machine); bot != bots.end()) {
      EXPECT_TRUE(match.set_input(bot->second.play(match.view(), match.stats().tick)));
    }
  });
  return simulator;
}

// All that every machine may know, by entity.
std::map<EntityId, std::vector<float>> picture(const View& view) {
  std::map<EntityId, std::vector<float>> all;
  for (const auto tank : view.each<Tank>()) {
    all[tank.id()] = {tank->position.x,
                      tank->position.y,
                      tank->velocity.x,
                      tank->velocity.y,
                      tank->hull,
                      tank->turret,
                      static_cast<float>(tank->health)};
  }
  for (const auto shell : view.each<Shell>())
    all[shell.id()] = {shell->position.x, shell->position.y};
  for (const auto grenade : view.each<Grenade>()) {
    all[grenade.id()] = {flat(grenade->position).x, flat(grenade->position).y};
  }
  for (const auto score : view.each<Score>()) {
    all[score.id()] = {static_cast<float>(score->kills), static_cast<float>(score->deaths)};
  }
  return all;
}

int kills(const View& view) {
  int total = 0;
  for (const auto score : view.each<Score>()) total += score->kills;
  return total;
}

void expect_all_end_alike(Simulator& simulator, MachineId judge) {
  const Report report = simulator.run();
  ASSERT_TRUE(report.ok) << report.problem;
  const Match& truth = *simulator.match(judge);
  EXPECT_GE(kills(truth.state()), 3);
  for (const auto& machine : report.machines) {
    if (machine.ending == retcon::testkit::Ending::left) continue;
    EXPECT_EQ(machine.stats.confirmed_hash, truth.stats().confirmed_hash) << machine.id;
    EXPECT_EQ(picture(simulator.match(machine.id)->state()), picture(truth.state())) << machine.id;
  }
}

TEST(ArenaNetplay, EightClientsFightAndEndWithTheServersState) {
  Simulator simulator = with_bots(battle(Mode::server, 8, 900));
  int hits_foreseen = 0;
  int secrets_told = 0;
  simulator.after_update([&](MachineId machine, Match& match) {
    if (machine == server) return;
    for (const auto tank : match.state().each<Tank>()) {
      if (tank.controller() != machine && tank->ammo != 0) ++secrets_told;
      const auto truth = simulator.match(server)->state().find<Tank>(tank.id());
      if (truth && tank->health < truth->health) ++hits_foreseen;
    }
  });
  expect_all_end_alike(simulator, server);
  EXPECT_EQ(hits_foreseen, 0) << "health is the server's to decide";
  EXPECT_EQ(secrets_told, 0) << "ammunition is for its controller alone";
  EXPECT_GT(simulator.match(0)->stats().corrections, 0);
}

TEST(ArenaNetplay, InAFightABeamSeenOnTargetFailsOnlyForAShieldOrADeath) {
  constexpr int players = 8;
  auto simulator = Simulator::create(battle(Mode::server, players, 1200), game()).value();
  std::vector<Bot> bots;
  std::vector<ShotLog> logs;
  for (int player = 0; player < players; ++player) {
    bots.emplace_back(1, player, 2);
    logs.emplace_back(player);
  }
  simulator.before_update([&](MachineId machine, Match& match) {
    if (machine == server) return;
    logs[machine].take_receipts(match, 0);
    Input input = bots[machine].play(match.view(), match.stats().tick);
    logs[machine].note(input, match.view());
    EXPECT_TRUE(match.set_input(input));
  });
  ASSERT_TRUE(simulator.run().ok);
  int hits = 0;
  for (const ShotLog& log : logs) {
    const ShotTally& beams = log.tally();
    EXPECT_EQ(beams.hit + beams.shielded + beams.too_late, beams.on_target);
    EXPECT_EQ(beams.widest_gap_metres, 0);
    hits += beams.hit;
  }
  EXPECT_GT(hits, 30);
}

TEST(ArenaNetplay, PeersFightAndEndWithOneState) {
  Simulator simulator = with_bots(battle(Mode::peers, 4, 1200));
  expect_all_end_alike(simulator, 0);
  EXPECT_GT(simulator.match(0)->stats().rollbacks, 0);
}

TEST(ArenaNetplay, ClientsComeAndGoAtAListenServer) {
  Scenario scenario = battle(Mode::server, 5, 1200);
  scenario.options.player_machines = {0, 1, 2, 3, server};
  scenario.incidents = {{.at_ms = 3000, .kind = Incident::Kind::join, .machine = 1},
                        {.at_ms = 4000, .kind = Incident::Kind::leave, .machine = 2},
                        {.at_ms = 6000, .kind = Incident::Kind::rejoin, .machine = 2},
                        {.at_ms = 19000, .kind = Incident::Kind::leave, .machine = 3}};
  Simulator simulator = with_bots(scenario);
  const auto tanks_at = [&](double ms) {
    simulator.run_until(ms);
    std::multiset<int> players;
    for (const auto tank : simulator.match(0)->state().each<Tank>())
      players.insert(tank.controller());
    return players;
  };
  EXPECT_EQ(tanks_at(2900), (std::multiset{0, 2, 3, 4}));
  EXPECT_EQ(tanks_at(5900), (std::multiset{0, 1, 3, 4}));
  EXPECT_EQ(tanks_at(8000), (std::multiset{0, 1, 2, 3, 4}));
  expect_all_end_alike(simulator, server);
  EXPECT_FALSE(simulator.match(server)->state().controlled_by<Tank>(3));
  EXPECT_FALSE(simulator.match(server)->state().controlled_by<Score>(3));
}

// The client shows each tick before the server has run it, and is never wrong about its tank or a
// shell. So no shell is doubled, lost or moved when it merges with the server's.
TEST(ArenaNetplay, ALonePlayerForeseesEveryStateAndIsNeverCorrected) {
  constexpr Tick settled = 2 * ticks_per_second;
  Scenario scenario = battle(Mode::server, 1, 1200);
  scenario.link = {.rtt_ms = 150};
  std::map<Tick, decltype(picture(std::declval<View>()))> foreseen;
  std::set<EntityId> shells;
  auto arena = game();
  arena.sample([](int player, Tick tick) { return blind_bot(3, player, tick); });
  std::size_t compared = 0;
  arena.confirmed([&](const View& view, const retcon::Step<Input>& step, std::uint64_t /*hash*/) {
    const auto shown = foreseen.find(step.tick() + 1);
    if (shown == foreseen.end()) return;
    ++compared;
    EXPECT_EQ(shown->second, picture(view)) << "tick " << step.tick();
    for (const auto shell : view.each<Shell>()) shells.insert(shell.id());
  });
  auto simulator = Simulator::create(scenario, arena).value();
  std::int64_t early_corrections = 0;
  simulator.after_update([&](MachineId machine, Match& match) {
    if (machine == server) return;
    const retcon::Stats stats = match.stats();
    if (stats.tick < settled) early_corrections = stats.corrections;
    if (stats.tick >= settled) foreseen.try_emplace(stats.tick, picture(match.state()));
  });
  const Report report = simulator.run();
  ASSERT_TRUE(report.ok) << report.problem;
  EXPECT_EQ(simulator.match(0)->stats().corrections, early_corrections);
  EXPECT_GT(compared, 1000U);
  EXPECT_GT(shells.size(), 15U);
}

TEST(ArenaNetplay, InAFightAClientShowsEachOfItsShellsOnceAndBeforeTheServerHasIt) {
  Simulator simulator = with_bots(battle(Mode::server, 4, 1200));
  std::set<EntityId> shown_first;
  std::set<EntityId> fired;
  int doubled = 0;
  simulator.after_update([&](MachineId machine, Match& match) {
    for (const auto shell : match.state().each<Shell>()) {
      if (machine == server) fired.insert(shell.id());
      if (machine != shell.controller()) continue;
      if (!fired.contains(shell.id())) shown_first.insert(shell.id());
      // Two true ones are a reload apart.
      for (const auto other : match.state().each<Shell>()) {
        if (other.controller() == machine && other.id() != shell.id() &&
            length(other->position - shell->position) < 2) {
          ++doubled;
        }
      }
    }
  });
  expect_all_end_alike(simulator, server);
  EXPECT_EQ(doubled, 0);
  EXPECT_GT(fired.size(), 40U);
  for (const EntityId shell : fired) EXPECT_TRUE(shown_first.contains(shell)) << shell;
}

}  // namespace
}  // namespace arena
