// Entities that come, go and change hands while a client predicts them.
#include <set>

#include "trial.hpp"

namespace retcon::test {
namespace {

// Each shell is gone long before the next is fired.
Pad drive_and_fire(int player, Tick tick) {
  return {bot_input(player, tick).throttle, tick > settled_tick && tick < 330 && tick % 50 == 0};
}

void arm(Trial& trial) {
  trial.switches.has_shells = true;
  trial.script = drive_and_fire;
}

std::vector<EntityId> ids_of(const std::vector<Copy<Shell>>& shells) {
  std::vector<EntityId> ids;
  ids.reserve(shells.size());
  for (const Copy<Shell>& shell : shells) ids.push_back(shell.id);
  return ids;
}

void expect_the_servers_shells(Trial& trial, MachineId id, Tick from_tick = settled_tick) {
  for (const Frame& frame : trial.frames_from(from_tick, id)) {
    ASSERT_EQ(ids_of(frame.scene.shells_of(id)), ids_of(trial.truth.at(frame.tick).shells_of(id)))
        << "on machine " << id << " in state " << frame.tick;
  }
}

TEST(PredictedSpawn, AppearsAtOnceAndIsTheServersEntity) {
  Trial trial(short_match(2, typical_link));
  arm(trial);
  trial.finish();
  ASSERT_EQ(trial.truth.at(151).shells.size(), 2U);
  for (const MachineId id : {0, 1}) {
    expect_the_servers_shells(trial, id);
    EXPECT_TRUE(trial.events(id, EventKind::corrected, settled_tick).empty());
    for (const Frame& frame : trial.frames_from(settled_tick, id)) {
      ASSERT_EQ(frame.scene.shells_of(id), trial.truth.at(frame.tick).shells_of(id));
      ASSERT_EQ(frame.scene.shells_of(1 - id),
                trial.truth.at(frame.received_tick).shells_of(1 - id));
    }
  }
}

TEST(PredictedSpawn, SeveralInOneTickEachMergeWithTheirOwn) {
  Trial trial(short_match(2));
  const auto volley = [](World& world, Step<Pad>& step) {
    for (auto tank : world.each<Tank>()) {
      if (!step.input(tank.controller()).fire) continue;
      for (const double x : {-5, 0, 5}) world.spawn(Shell{.x = x}, tank.controller());
    }
  };
  trial.script = [](int player, Tick tick) { return Pad{0, tick % (11 + player) == 0}; };
  trial.on_server = volley;
  trial.on_client = [&](MachineId /*id*/, World& world, Step<Pad>& step) { volley(world, step); };
  trial.finish();
  EXPECT_EQ(trial.truth.at(199).shells_of(0).size(), 6U);
  for (const Frame& frame : trial.frames_from(settled_tick)) {
    ASSERT_EQ(frame.scene.shells_of(0), trial.truth.at(frame.tick).shells_of(0)) << frame.tick;
  }
}

TEST(PredictedSpawn, KeepsItsIdThroughReplaysThatCrossItsSpawnAndDespawn) {
  Trial trial(short_match());
  arm(trial);
  trial.on_server = [](World& world, Step<Pad>& /*step*/) { world.first<Tank>()->x += 0.25; };
  trial.finish();
  EXPECT_GT(trial.stats(0).rollbacks, 200);
  expect_the_servers_shells(trial, 0);
}

TEST(PredictedSpawn, IsNeverDoubledOrMissingWhenTheShotReachesTheServerLate) {
  Trial trial(short_match());
  arm(trial);
  trial.run_through(197, 0);
  trial.cut_for(130, 0, server);
  trial.finish();
  ASSERT_TRUE(trial.truth.at(201).shells.empty());
  ASSERT_EQ(trial.truth.at(215).shells.size(), 1U);
  for (const Frame& frame : trial.frames[0]) ASSERT_LE(frame.scene.shells.size(), 1U);
  for (const Frame& frame : trial.frames_from(201)) {
    ASSERT_TRUE(frame.tick > 220 || frame.scene.shells.size() == 1) << frame.tick;
  }
  expect_the_servers_shells(trial, 0, 220);
}

TEST(PredictedSpawn, ThatTheServerRefusesIsGoneAndCounted) {
  Trial trial(short_match());
  arm(trial);
  trial.on_server = [](World& world, Step<Pad>& step) {
    if (step.tick() == 200) world.despawn(world.first<Shell>().id());
  };
  trial.finish();
  for (const Frame& frame : trial.frames_from(201)) {
    if (frame.tick > 240) break;
    ASSERT_EQ(frame.scene.shells.size(), frame.received_tick <= 200 ? 1U : 0U) << frame.tick;
  }
  const FieldStats worst = trial.match(0).field_stats().front();
  EXPECT_STREQ(worst.entity_type, "shell");
  EXPECT_STREQ(worst.field, "");
  EXPECT_EQ(worst.corrections, 1);
}

TEST(PredictedSpawn, AWronglyPredictedDespawnComesBackWithTheSameId) {
  Trial trial(short_match());
  arm(trial);
  trial.on_server = [](World& world, Step<Pad>& step) {
    if (step.tick() == 218) world.first<Shell>()->age = 0;
  };
  trial.finish();
  const EntityId id = trial.truth.at(201).shells.at(0).id;
  EXPECT_TRUE(trial.frames_from(222).front().scene.shells.empty());
  EXPECT_EQ(ids_of(trial.frames_from(232).front().scene.shells), std::vector{id});
}

TEST(PredictedSpawn, OneThatOnlyTheServerMadeIsPredictedFromItsArrival) {
  Trial trial(short_match());
  trial.on_server = [](World& world, Step<Pad>& step) {
    if (step.tick() == 200) world.spawn(Shell{.x = 7}, 0);
  };
  trial.finish();
  for (const Frame& frame : trial.frames_from(settled_tick)) {
    if (frame.received_tick <= 200) continue;
    ASSERT_EQ(frame.scene.shells, trial.truth.at(frame.tick).shells) << frame.tick;
  }
}

TEST(Spawn, OfAnyOtherTypeWaitsForTheServer) {
  Trial trial(short_match());
  arm(trial);
  trial.switches.shell.predicted_spawns = false;
  trial.finish();
  ASSERT_EQ(trial.truth.at(210).shells.size(), 1U);
  for (const Frame& frame : trial.frames_from(settled_tick)) {
    ASSERT_EQ(ids_of(frame.scene.shells), ids_of(trial.truth.at(frame.received_tick).shells));
  }
}

TEST(Spawn, AnOldIdFindsNothingOnceItsSlotIsTakenAgain) {
  Trial trial(short_match(1, bad_link));
  trial.switches.props = 1;
  trial.on_server = [](World& world, Step<Pad>& step) {
    if (step.tick() > 200) return;
    world.despawn(world.first<Prop>().id());
    world.spawn(Prop{.label = static_cast<int>(step.tick())});
  };
  trial.run_through(280);
  std::set<EntityId> ids;
  for (Tick tick = 0; tick <= 201; ++tick) {
    const EntityId id = trial.truth.at(tick).props.at(0).id;
    ids.insert(id);
    ASSERT_EQ(static_cast<bool>(trial.match(0).state().find<Prop>(id)), tick == 201) << tick;
  }
  EXPECT_EQ(ids.size(), 202U);
}

// One prop, which the server hands to a player at the end of each of those ticks.
void hand_over(Trial& trial, std::map<Tick, int> holders, bool delegated) {
  trial.switches.props = 1;
  trial.on_server = [holders = std::move(holders), delegated](World& world, Step<Pad>& step) {
    if (!holders.contains(step.tick())) return;
    const EntityId prop = world.first<Prop>().id();
    const int player = holders.at(step.tick());
    EXPECT_TRUE(delegated ? world.delegate(prop, player) : world.set_controller(prop, player));
  };
}

TEST(Controller, PredictionMovesToTheNewOne) {
  Trial trial(short_match(2));
  hand_over(trial, {{10, 0}, {200, 1}, {300, no_player}}, false);
  trial.finish();
  for (const MachineId id : {0, 1}) {
    trial.expect_agreement(id);
    for (const Frame& frame : trial.frames_from(settled_tick, id)) {
      const Copy<Prop>& received = trial.truth.at(frame.received_tick).props[0];
      const Copy<Prop>& ahead = trial.truth.at(frame.tick).props[0];
      if (received.controller == id && ahead.controller != id) continue;
      ASSERT_EQ(frame.scene.props.at(0), received.controller == id ? ahead : received)
          << "on machine " << id << " in state " << frame.tick;
    }
  }
}

// Each client's step puts the prop where only that client would: at 1000 or 2000, plus the tick.
void place_on_clients(Trial& trial) {
  trial.on_client = [](MachineId id, World& world, Step<Pad>& step) {
    for (auto prop : world.each<Prop>()) {
      prop->x = static_cast<double>(1000 * (id + 1) + step.tick());
      prop->label = 99;
    }
  };
}

int placed_by(const Scene& scene) { return static_cast<int>(scene.props.at(0).x) / 1000 - 1; }

TEST(Delegation, TheHoldersStepDecidesAndOthersFollow) {
  Trial trial(short_match(2, typical_link));
  hand_over(trial, {{10, 0}}, true);
  place_on_clients(trial);
  trial.finish();
  for (Tick tick = settled_tick; tick <= 360; ++tick) {
    const Copy<Prop>& prop = trial.truth.at(tick).props.at(0);
    ASSERT_TRUE(prop.delegated);
    ASSERT_NEAR(prop.x, 1000 + static_cast<double>(tick), 10) << "in state " << tick;
    ASSERT_GE(prop.x, trial.truth.at(tick - 1).props[0].x) << "in state " << tick;
    ASSERT_EQ(prop.label, 0);
  }
  for (const Frame& frame : trial.frames_from(settled_tick, 0)) {
    ASSERT_EQ(frame.scene.props.at(0).x, 1000 + frame.tick - 1);
  }
  for (const Frame& frame : trial.frames_from(settled_tick, 1)) {
    ASSERT_EQ(frame.scene.props, trial.truth.at(frame.received_tick).props);
  }
  EXPECT_TRUE(trial.events(0, EventKind::corrected, settled_tick).empty());
  trial.expect_agreement(0);
  trial.expect_agreement(1);
}

TEST(Delegation, TheHoldersReplaysDoNotStepItAgain) {
  Trial trial(short_match());
  hand_over(trial, {{10, 0}}, true);
  trial.on_client = [](MachineId /*id*/, World& world, Step<Pad>& /*step*/) {
    for (auto tank : world.each<Tank>()) tank->x += 0.25;
  };
  trial.finish();
  EXPECT_GT(trial.stats(0).rollbacks, 200);
  EXPECT_EQ(trial.truth.at(300).props[0].age - trial.truth.at(200).props[0].age, 100);
}

TEST(Delegation, AnEditFromOutsideTheStepSurvivesReplaysAndLossAndReachesAll) {
  Trial trial(short_match(2, bad_link));
  trial.script = [](int /*player*/, Tick /*tick*/) { return Pad{}; };
  hand_over(trial, {{10, 0}}, true);
  trial.on_client = [](MachineId /*id*/, World& world, Step<Pad>& /*step*/) {
    for (auto tank : world.each<Tank>()) tank->x += 0.25;
  };
  trial.run_through(200);
  const Scene before = trial.last_truth();
  const EntityId id = before.props.at(0).id;
  EXPECT_EQ(trial.match(1).edit<Prop>(id), nullptr);
  EXPECT_EQ(trial.match(server).edit<Prop>(id), nullptr);
  EXPECT_EQ(trial.match(0).edit<Tank>(before.tank(0)->id), nullptr);
  Prop* held = trial.match(0).edit<Prop>(id);
  ASSERT_NE(held, nullptr);
  held->x = 42.0001;
  held->label = 99;
  const Tick edited_tick = trial.stats(0).tick;
  trial.finish();
  for (const Frame& frame : trial.frames_from(edited_tick + 1)) {
    ASSERT_EQ(frame.scene.props.at(0).x, 42) << "in state " << frame.tick;
  }
  EXPECT_EQ(trial.truth.at(280).props[0].x, 42);
  EXPECT_EQ(trial.last_truth().props[0].label, 0);
  EXPECT_EQ(trial.frames[1].back().scene.props.at(0).x, 42);
}

TEST(Delegation, AfterAHandoverTheOldHolderHasNoSay) {
  Trial trial(short_match(2, bad_link));
  hand_over(trial, {{10, 0}, {200, 1}}, true);
  place_on_clients(trial);
  trial.finish();
  EXPECT_EQ(placed_by(trial.truth.at(200)), 0);
  // The old holder goes on sending for a round trip, with ticks from after the handover.
  for (Tick tick = 201; tick <= 360; ++tick) {
    const Scene& scene = trial.truth.at(tick);
    if (placed_by(scene) == 0) {
      ASSERT_LT(tick, 260);
      ASSERT_LT(scene.props[0].x, 1000 + 200 + 12) << "in state " << tick;
    }
  }
  EXPECT_EQ(placed_by(trial.frames[0].back().scene), 1);
  EXPECT_EQ(trial.match(0).edit<Prop>(trial.last_truth().props[0].id), nullptr);
}

TEST(Delegation, TheServerTakesOverWhenTheHolderGoes) {
  for (const Kind kind : {Kind::leave, Kind::kill}) {
    Trial trial(short_match(2));
    trial.scenario.options.timeout_ms = 1000;
    hand_over(trial, {{10, 0}}, true);
    place_on_clients(trial);
    trial.run_through(180);
    trial.happen_now({.kind = kind, .machine = 0});
    trial.finish();
    const Copy<Prop>& prop = trial.last_truth().props.at(0);
    EXPECT_FALSE(prop.delegated);
    EXPECT_NEAR(prop.x, 1185, 10);
    EXPECT_EQ(prop.age - trial.truth.at(300).props[0].age, 60);
    trial.expect_agreement(1);
  }
}

TEST(Delegation, IsRefusedForATypeThatDoesNotAllowIt) {
  Trial trial(short_match());
  trial.on_server = [](World& world, Step<Pad>& /*step*/) {
    ASSERT_FALSE(world.delegate(world.first<Tank>().id(), 0));
  };
  trial.finish();
  EXPECT_FALSE(trial.last_truth().tank(0)->delegated);
}

TEST(Authority, AClientsStepChangesNothingOnTheServer) {
  const auto play = [](Trial& trial) {
    hand_over(trial, {{10, 1}}, true);
    trial.finish();
  };
  Trial honest(short_match(2));
  Trial cheating(short_match(2));
  cheating.on_client = [](MachineId id, World& world, Step<Pad>& step) {
    if (id != 0) return;
    for (auto tank : world.each<Tank>()) {
      *tank = {.x = 500, .hp = 1};
      if (tank.controller() != 0) world.despawn(tank.id());
    }
    for (auto prop : world.each<Prop>()) {
      world.delegate(prop.id(), 0);
      prop->x = 500;
    }
    world.spawn(Shell{}, 0);
    world.spawn(Shell{}, 1);
    step.end_match();
  };
  play(honest);
  play(cheating);
  EXPECT_TRUE(cheating.truth == honest.truth);
  cheating.expect_agreement(0);
  for (const Frame& frame : cheating.frames_from(settled_tick)) {
    const Scene& received = cheating.truth.at(frame.received_tick);
    ASSERT_NE(frame.scene.tank(1), nullptr);
    ASSERT_EQ(*frame.scene.tank(1), *received.tank(1));
    ASSERT_EQ(frame.scene.props, received.props);
    ASSERT_TRUE(frame.scene.shells_of(1).empty());
  }
}

}  // namespace
}  // namespace retcon::test
