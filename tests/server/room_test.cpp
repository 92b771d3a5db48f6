// Who is in a match, what each may do, and the messages between them.
#include <cstdlib>
#include <cstring>
#include <set>
#include <string>

#include "trial.hpp"

namespace retcon::test {
namespace {

// The ticks of a machine's joined or left events for one player.
std::vector<Tick> ticks_of(Trial& trial, MachineId id, EventKind kind, int player) {
  std::vector<Tick> ticks;
  for (const LoggedEvent& event : trial.events(id, kind)) {
    if (event.player == player) ticks.push_back(event.tick);
  }
  return ticks;
}

// The ticks at which the server's step first had that player, or first lacked it.
std::vector<Tick> changes_of(const Trial& trial, int player, bool to_present) {
  std::vector<Tick> ticks;
  bool was_present = false;
  for (const auto& [tick, used] : trial.inputs) {
    const bool present = used[player].has_value();
    if (present != was_present && present == to_present) ticks.push_back(tick);
    was_present = present;
  }
  return ticks;
}

void expect_told_of(Trial& trial, MachineId id, int player, std::size_t joins, std::size_t leaves) {
  SCOPED_TRACE(testing::Message() << "machine " << id << " on player " << player);
  EXPECT_EQ(changes_of(trial, player, true).size(), joins);
  EXPECT_EQ(changes_of(trial, player, false).size(), leaves);
  EXPECT_EQ(ticks_of(trial, id, EventKind::joined, player), changes_of(trial, player, true));
  EXPECT_EQ(ticks_of(trial, id, EventKind::left, player), changes_of(trial, player, false));
}

TEST(Seats, TheServerWaitsForThoseAwaitedAndTheyPlayFromTheFirstTick) {
  Trial trial(short_match(2, typical_link));
  trial.scenario.machines = {{.id = 1, .start_ms = 1500}};
  trial.finish();
  EXPECT_GT(trial.steps[server].front().at_ms, 1500);
  for (const MachineId id : {server, 0, 1}) {
    for (const int player : {0, 1}) {
      EXPECT_EQ(ticks_of(trial, id, EventKind::joined, player), std::vector<Tick>{0});
    }
  }
}

TEST(Seats, AClientJoinsInMidMatchAndHearsWhoIsThere) {
  Trial trial(short_match(3, typical_link));
  trial.scenario.incidents = {{1000, Kind::join, 1}, {2500, Kind::join, 2}};
  trial.finish();
  for (const MachineId id : {server, 0, 1, 2}) {
    for (const int player : {0, 1, 2}) expect_told_of(trial, id, player, 1, 0);
    trial.expect_agreement(id);
  }
  const Tick joined = changes_of(trial, 2, true).at(0);
  EXPECT_NEAR(trial.steps[server].at(joined).at_ms, 2500 + 300, 300);
  EXPECT_EQ(trial.truth.at(joined).tank(2), nullptr);
  EXPECT_NE(trial.truth.at(joined + 1).tank(2), nullptr);
  trial.expect_true_predictions(joined + 60, 2, 2);
}

TEST(Seats, AClientLeavesOrTimesOutAndTheRestPlayOn) {
  Trial trial(short_match(3, typical_link));
  trial.scenario.options.timeout_ms = 1000;
  trial.run_through(150);
  trial.happen_now({.kind = Kind::leave, .machine = 1});
  trial.happen_now({.kind = Kind::kill, .machine = 2});
  trial.finish();
  for (const MachineId id : {server, 0}) {
    for (const int player : {1, 2}) expect_told_of(trial, id, player, 1, 1);
  }
  EXPECT_LT(changes_of(trial, 1, false).at(0), 150 + 20);
  EXPECT_LE(std::abs(changes_of(trial, 2, false).at(0) - (150 + 60)), 12);
  EXPECT_EQ(trial.ending(1), Ending::left);
  EXPECT_EQ(trial.frames[0].back().scene.tanks.size(), 1U);
  trial.expect_agreement(0);
  trial.expect_true_predictions(settled_tick);
}

TEST(Seats, EveryInputThatALeaverHasSentIsPlayed) {
  Trial trial(short_match(1));
  trial.run_through(150, 0);
  trial.happen_now({.kind = Kind::leave, .machine = 0});
  trial.finish();
  EXPECT_EQ(changes_of(trial, 0, false).at(0), trial.sampled[0].rbegin()->first + 1);
}

TEST(Seats, ASeatThatWasLeftKickedOrTimedOutCanBeTakenAgain) {
  Trial trial(short_match(4, typical_link));
  trial.scenario.options.timeout_ms = 1000;
  trial.run_through(60);
  trial.happen_now({.kind = Kind::leave, .machine = 1});
  trial.happen_now({.kind = Kind::kill, .machine = 2});
  ASSERT_TRUE(trial.match(server).kick(3));
  trial.run_through(150);
  EXPECT_EQ(trial.ending(3), Ending::dropped);
  EXPECT_LT(changes_of(trial, 3, false).at(0), 60 + 4);
  for (const MachineId id : {1, 2, 3}) trial.happen_now({.kind = Kind::rejoin, .machine = id});
  trial.finish();
  for (const int player : {1, 2, 3}) {
    expect_told_of(trial, server, player, 2, 1);
    expect_told_of(trial, 0, player, 2, 1);
    EXPECT_NE(trial.last_truth().tank(player)->id, trial.truth.at(30).tank(player)->id);
    trial.expect_agreement(player);
    trial.expect_true_predictions(280, player, player);
  }
}

TEST(Seats, AClientThatRestartsBeforeItIsMissedGetsItsSeatBack) {
  Trial trial(short_match(1, typical_link));
  trial.scenario.options.timeout_ms = 1000;
  trial.scenario.incidents = {{1500, Kind::kill, 0}, {1600, Kind::rejoin, 0}};
  trial.finish();
  expect_told_of(trial, server, 0, 2, 1);
  trial.expect_agreement(0);
}

TEST(Seats, TheServerStartsAndFinishesWithNobodyThere) {
  Trial trial(short_match());
  trial.scenario.incidents = {{1000, Kind::join, 0}, {3000, Kind::leave, 0}};
  trial.finish();
  EXPECT_LT(trial.steps[server].front().at_ms, 1000);
  expect_told_of(trial, server, 0, 1, 1);
  EXPECT_EQ(trial.ending(server), Ending::finished);
  EXPECT_EQ(trial.stats(server).confirmed_tick, 359);
}

TEST(Seats, AClientWhoseServerVanishesOrLeavesIsDropped) {
  for (const Kind kind : {Kind::kill, Kind::leave}) {
    Trial trial(short_match());
    trial.scenario.options.timeout_ms = 1000;
    trial.run_through(100);
    trial.happen_now({.kind = kind, .machine = server});
    trial.run_for(kind == Kind::kill ? 1200 : 300);
    EXPECT_EQ(trial.match(0).phase(), Phase::dropped);
  }
}

TEST(Seats, AClientWithOtherSettingsIsRefusedAndTheRestPlayOn) {
  Trial trial(short_match(2));
  trial.scenario.incidents = {{1000, Kind::join, 1}};
  trial.adjust = [](Game<Pad>& /*game*/, Options& options) {
    if (options.machine == 1) options.snapshot_every_ticks = 2;
  };
  trial.sim().run();
  EXPECT_EQ(trial.match(1).phase(), Phase::failed);
  const std::string cause = trial.events(1, EventKind::ended).at(0).message;
  EXPECT_NE(cause.find("snapshot"), std::string::npos) << cause;
  expect_told_of(trial, server, 1, 0, 0);
  trial.expect_agreement(0);
}

TEST(Seats, AListenServersPlayerHasNoDelayAndIsNeverLate) {
  Trial trial(short_match(2, typical_link));
  trial.scenario.options.player_machines = {server, 0};
  trial.finish();
  EXPECT_EQ(trial.replaced_inputs(0, 0), 0);
  EXPECT_EQ(trial.match(server).player_stats(0)->late_inputs, 0);
  EXPECT_EQ(trial.stats(server).rollbacks, 0);
  expect_told_of(trial, 0, 0, 1, 0);
  trial.expect_agreement(0);
  trial.expect_true_predictions(settled_tick, 0, 1);
}

TEST(Seats, OneClientPredictsEachOfItsPlayersAndTheyLeaveTogether) {
  Trial trial(short_match(4));
  trial.scenario.options.player_machines = {0, 1, 0, 1};
  trial.run_through(250);
  trial.happen_now({.kind = Kind::leave, .machine = 1});
  trial.finish();
  for (const int player : {0, 2}) trial.expect_true_predictions(settled_tick, 0, player);
  EXPECT_NE(trial.last_truth().tank(0)->x, trial.last_truth().tank(2)->x);
  expect_told_of(trial, 0, 1, 1, 1);
  EXPECT_EQ(changes_of(trial, 1, false), changes_of(trial, 3, false));
}

TEST(Seats, SpectatorsWatchAndNobodyWaitsForThem) {
  Trial trial(short_match(1, typical_link));
  trial.scenario.options.spectators = 2;
  trial.scenario.machines = {{.id = 1, .start_ms = 1500}};
  trial.scenario.incidents = {{2000, Kind::kill, 2}};
  trial.finish();
  EXPECT_LT(trial.steps[server].front().at_ms, 1500);
  trial.expect_agreement(1);
  trial.expect_true_predictions(settled_tick);
  expect_told_of(trial, 1, 0, 1, 0);
  EXPECT_EQ(trial.events(server, EventKind::spectator_joined).size(), 2U);
  for (const Frame& frame : trial.frames_from(200, 1)) {
    ASSERT_EQ(frame.scene.tanks, trial.truth.at(frame.received_tick).tanks);
  }
}

TEST(Roles, APlayerCanDoNothingOfTheServers) {
  Trial trial(short_match(2));
  trial.script = nullptr;
  trial.scenario.options.client_bytes_per_second = 50000;
  trial.run_through(60);
  Match& client = trial.match(0);
  for (const Result<>& refused : {client.kick(1), client.kick(0), client.set_budget(1, 9000)}) {
    ASSERT_FALSE(refused);
    EXPECT_EQ(refused.error().status, RETCON_NOT_ALLOWED);
  }
  EXPECT_FALSE(client.set_input(1, Pad{1, true}));
  EXPECT_FALSE(client.set_input_delay(1, 5));
  EXPECT_FALSE(trial.match(server).set_input(1, Pad{1, true}));
  EXPECT_FALSE(trial.match(server).kick(server));
  EXPECT_FALSE(trial.match(server).kick(2));
  trial.finish();
  trial.expect_agreement(1);
  EXPECT_EQ(trial.last_truth().tank(1)->shots, 0);
}

TEST(Course, TheServersStepEndsAMatchWithoutALength) {
  Trial trial(short_match(2, bad_link));
  trial.scenario.options.ticks = 0;
  trial.scenario.options.snapshot_every_ticks = 4;
  trial.on_server = [](World& /*world*/, Step<Pad>& step) {
    if (step.tick() == 201) step.end_match();
  };
  trial.finish();
  EXPECT_EQ(trial.stats(server).confirmed_tick, 201);
  trial.expect_agreement(0);
  trial.expect_agreement(1);
}

TEST(Course, SnapshotsComeAtTheirIntervalAndOnceMoreAtTheEnd) {
  Trial trial(short_match());
  trial.scenario.options.start_tick = 5;
  trial.scenario.options.ticks = 100;
  trial.scenario.options.snapshot_every_ticks = 7;
  trial.switches.has_ball = true;
  std::set<Tick> received;
  trial.on_received = [&](MachineId /*id*/, const View& /*view*/, Tick at) { received.insert(at); };
  trial.finish();
  std::set<Tick> expected{105};
  for (Tick tick = 5; tick < 105; tick += 7) expected.insert(tick);
  EXPECT_EQ(received, expected);
}

TEST(Course, AMatchThatIsAgesOldPlaysTheSame) {
  for (const Tick start : {(Tick{1} << 32) - 200, RETCON_MAX_TICK}) {
    Trial trial(short_match(2));
    trial.scenario.options.start_tick = start;
    trial.scenario.incidents = {{1000, Kind::join, 1}};
    trial.switches.has_shells = true;
    trial.script = [](int /*player*/, Tick tick) { return Pad{1, tick % 30 == 0}; };
    trial.finish();
    EXPECT_EQ(trial.stats(server).confirmed_tick, start + 359);
    for (const MachineId id : {0, 1}) {
      trial.expect_agreement(id);
      trial.expect_true_predictions(start + 180, id, id);
      expect_told_of(trial, id, 1, 1, 0);
      EXPECT_TRUE(trial.events(id, EventKind::corrected, start + 180).empty());
    }
  }
}

void shove_now_and_then(World& world, Step<Pad>& step) {
  if (step.tick() % 25 == 0) world.first<Tank>()->x += 0.5;
}

TEST(Course, AGameThatCarriesOutTasksPlaysAsOneWithCallbacks) {
  Trial called(short_match(2, typical_link));
  Trial tasked(short_match(2, typical_link));
  tasked.by_tasks = true;
  for (Trial* trial : {&called, &tasked}) {
    trial->on_server = shove_now_and_then;
    trial->finish();
  }
  EXPECT_TRUE(tasked.truth == called.truth);
  EXPECT_GT(tasked.stats(0).rollbacks, 10);
  EXPECT_TRUE(
      std::ranges::equal(tasked.frames[0], called.frames[0], {}, &Frame::scene, &Frame::scene));
}

TEST(Course, OpaqueStateAndRegionsRollBackWithACorrection) {
  struct Outside {
    Tick opaque_tick = 0;
    Tick region_tick = 0;
  };
  std::map<MachineId, Outside> states;
  Trial trial(short_match(1, typical_link));
  trial.adjust = [&](Game<Pad>& game, Options& options) {
    Outside& own = states[options.machine];
    game.region("tick", &own.region_tick, sizeof(Tick));
    game.opaque(
        sizeof(Tick),
        [&own](Save& save) { std::memcpy(save.data, &own.opaque_tick, save.size = sizeof(Tick)); },
        [&own](auto saved) { std::memcpy(&own.opaque_tick, saved.data(), saved.size()); });
  };
  trial.on_server = shove_now_and_then;
  trial.on_client = [&](MachineId id, World& /*world*/, Step<Pad>& step) {
    const Outside before = std::exchange(states[id], {step.tick() + 1, step.tick() + 1});
    if (step.tick() < settled_tick) return;
    ASSERT_EQ(before.opaque_tick, step.tick());
    ASSERT_EQ(before.region_tick, step.tick());
  };
  trial.finish();
  EXPECT_GT(trial.stats(0).rollbacks, 10);
  trial.expect_agreement(0);
}

TEST(Course, NothingIsAllocatedAfterCreation) {
  int allocations = 0;
  Trial trial(short_match(3, bad_link));
  trial.scenario.options.allocator = {
      &allocations,
      [](void* count, std::size_t size) { return ++*static_cast<int*>(count), std::malloc(size); },
      [](void* /*count*/, void* block, std::size_t /*size*/) { std::free(block); }};
  trial.scenario.incidents = {{2000, Kind::join, 1}, {4000, Kind::leave, 2}};
  trial.on_server = shove_now_and_then;
  trial.sim();
  const int at_creation = allocations;
  trial.finish();
  EXPECT_GT(at_creation, 0);
  EXPECT_EQ(allocations, at_creation);
}

using Bytes = std::vector<std::byte>;

Bytes message_of(std::uint64_t number, std::size_t size) {
  Random random(number);
  Bytes bytes(size);
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(random.next());
  return bytes;
}

// Client 0 and the server each send what is in their outbox as fast as it is taken.
struct Post {
  explicit Post(Trial& trial) {
    trial.on_frame = [this](MachineId id, Match& match) {
      while (const auto message = reading ? match.next_message() : std::nullopt) {
        EXPECT_EQ(message->from, id == server ? 0 : server);
        inbox[{id, message->delivery}].emplace_back(message->data.begin(), message->data.end());
      }
      if (match.phase() != Phase::running) return;
      for (std::size_t& next = taken[id]; next < outbox[id].size(); ++next) {
        const Result<> sent = match.send(id == server ? 0 : server, outbox[id][next]);
        if (sent) continue;
        EXPECT_EQ(sent.error().status, RETCON_BUFFER_FULL) << sent.error().message;
        break;
      }
    };
  }

  const std::vector<Bytes>& got(MachineId id, Delivery delivery = Delivery::reliable) {
    return inbox[{id, delivery}];
  }

  std::map<MachineId, std::vector<Bytes>> outbox;
  std::map<MachineId, std::size_t> taken;
  std::map<std::pair<MachineId, Delivery>, std::vector<Bytes>> inbox;
  bool reading = true;
};

TEST(Messages, ReliableOnesOfAnySizeArriveOnceAndInOrderBothWays) {
  Trial trial(short_match(2, bad_link));
  trial.scenario.options.ticks = 900;
  Post post(trial);
  for (const MachineId id : {server, 0}) {
    for (const std::size_t size : {1, 0, 1199, 1200, 1201, 16384, 3, 16383, 5000}) {
      post.outbox[id].push_back(message_of(size + id, size));
    }
    for (int number = 0; number < 300; ++number) {
      post.outbox[id].push_back(message_of(number + id, number % 40));
    }
  }
  trial.finish();
  EXPECT_TRUE(post.got(0) == post.outbox[server]) << post.got(0).size() << " came";
  EXPECT_TRUE(post.got(server) == post.outbox[0]) << post.got(server).size() << " came";
  EXPECT_TRUE(post.got(1).empty());
}

TEST(Messages, OneThatCannotBeSentIsRefusedAtTheCallAndJamsNothing) {
  Trial trial(short_match(3));
  trial.scenario.options.message_buffer_bytes = 3000;
  trial.scenario.incidents = {{4000, Kind::join, 2}};
  Post post(trial);
  trial.run_through(30);
  for (const Delivery delivery : {Delivery::reliable, Delivery::unreliable}) {
    const Result<> large = trial.match(0).send(server, Bytes(3001), delivery);
    ASSERT_FALSE(large);
    EXPECT_EQ(large.error().status, RETCON_INVALID_ARGUMENT);
    EXPECT_NE(large.error().message.find("3000"), std::string::npos) << large.error().message;
  }
  EXPECT_FALSE(trial.match(0).send(1, Bytes(1)));
  EXPECT_FALSE(trial.match(server).send(2, Bytes(1)));
  EXPECT_FALSE(trial.match(server).send(3, Bytes(1)));
  post.outbox[0] = {message_of(1, 3000)};
  trial.finish();
  EXPECT_TRUE(post.got(server) == post.outbox[0]);
}

TEST(Messages, AReaderThatFallsBehindHoldsItsSenderBackAndLosesNothing) {
  Trial trial(short_match(1, typical_link));
  trial.scenario.options.ticks = 600;
  trial.scenario.options.message_buffer_bytes = 2000;
  Post post(trial);
  post.reading = false;
  for (int number = 0; number < 100; ++number) {
    for (const MachineId id : {server, 0}) post.outbox[id].push_back(message_of(number + id, 100));
  }
  trial.run_through(200);
  for (const MachineId id : {server, 0}) {
    EXPECT_GE(post.taken[id], 15U);
    EXPECT_LE(post.taken[id], 50U);
  }
  post.reading = true;
  trial.finish();
  EXPECT_TRUE(post.got(0) == post.outbox[server]);
  EXPECT_TRUE(post.got(server) == post.outbox[0]);
  trial.expect_true_predictions(settled_tick);
}

// Sends 60 unreliable messages, every third of them larger than a packet. Returns how many came.
std::size_t count_unreliable(const Impairment& link, MachineId from, MachineId to) {
  Trial trial(short_match(1, link));
  Post post(trial);
  std::set<Bytes> sent;
  for (int number = 0; number < 60; ++number) {
    trial.run_through(60 + 4 * number);
    const Bytes message = message_of(number, number % 3 == 0 ? 3000 : 20);
    EXPECT_TRUE(trial.match(from).send(to, message, Delivery::unreliable));
    sent.insert(message);
  }
  trial.finish();
  for (const Bytes& message : post.got(to, Delivery::unreliable)) {
    EXPECT_EQ(sent.erase(message), 1U) << "a message came twice, or damaged";
  }
  EXPECT_TRUE(post.got(to).empty());
  return 60 - sent.size();
}

TEST(Messages, UnreliableOnesArriveWholeOrNotAtAllAndAtMostOnce) {
  for (const auto& [from, to] : {std::pair{0, server}, std::pair{server, 0}}) {
    EXPECT_EQ(count_unreliable(steady_link, from, to), 60U);
    const std::size_t through_loss = count_unreliable(bad_link, from, to);
    EXPECT_GE(through_loss, 30U);
    EXPECT_LT(through_loss, 60U);
  }
}

TEST(Messages, ANewClientInASeatGetsNoneOfTheOldOnes) {
  Trial trial(short_match());
  trial.scenario.options.timeout_ms = 1000;
  Post post(trial);
  trial.run_through(30);
  trial.happen_now({.kind = Kind::kill, .machine = 0});
  ASSERT_TRUE(trial.match(server).send(0, message_of(1, 5000)));
  trial.run_through(120);
  trial.happen_now({.kind = Kind::rejoin, .machine = 0});
  trial.run_through(200);
  post.outbox[server] = {message_of(2, 10)};
  trial.finish();
  EXPECT_TRUE(post.got(0) == post.outbox[server]);
}

}  // namespace
}  // namespace retcon::test
