// Effects, requests and consensus fields together: as a player meets them, under random faults,
// with damaged packets, and over UDP. RETCON_CHAOS_SEEDS=first-last and RETCON_HOSTILE_SEEDS=N run
// more matches.

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "../forgery.hpp"
#include "retcon/udp.hpp"
#include "trial.hpp"

namespace retcon::test {
namespace {

// ---- What a player sees ----

TEST(APlayer, WhoseSkillIsRejectedGetsTheButtonBackAndLosesNothing) {
  constexpr int silenced = 3;
  Trial trial(short_match(Mode::server));
  trial.switches.skill.cooldown_ms = 5000;
  trial.judge = [](Turn& turn, const Given& given) {
    if (turn.machine == server) return Ruling{Outcome::rejected, silenced};
    turn.world.find<Hero>(given.target)->hp -= 30;
    turn.emit(Cue::flame, 1, turn.by(0));
    turn.emit(Cue::thud, 2, turn.by(0));
    turn.emit(Cue::number, 3, turn.by(0));
    return Ruling{};
  };
  trial.on_frame = [](MachineId /*id*/, Match& match) {
    for (const View& shown : {match.state(), match.view()}) {
      for (auto hero : shown.each<Hero>()) ASSERT_TRUE(hero->hp == 100 && hero->score == 0);
    }
  };
  trial.run_through(settled_tick);
  Match& client = trial.match(0);
  const Asked& request = trial.ask(0, client.view().controlled_by<Hero>(1).id());
  EXPECT_FALSE(client.readiness<Skill>().ready());
  trial.run_through(settled_tick + 2);
  EXPECT_EQ(client.state().controlled_by<Hero>(0)->casts, 1);
  EXPECT_EQ(trial.story(0, 1), "start");
  EXPECT_EQ(trial.story(0, 2), "start");

  EXPECT_EQ(trial.await(request).reason, silenced);
  EXPECT_TRUE(client.readiness<Skill>().ready());
  trial.finish();
  EXPECT_EQ(client.state().controlled_by<Hero>(0)->casts, 0);
  EXPECT_EQ(trial.story(0, 1), "start cancel");
  EXPECT_EQ(trial.story(0, 2), "start") << "the sound ends by itself";
  EXPECT_EQ(trial.story(0, 3), "");
  EXPECT_TRUE(trial.logs[1].told.empty());
}

// What both clients drew of player 0's hero, while the server did something to it at one tick.
struct Drawing {
  explicit Drawing(const std::function<void(Hero&)>& change) {
    trial.scenario.machines = {{.id = 0, .frame_rate = 144}, {.id = 1, .frame_rate = 144}};
    trial.scenario.options.snapshot_every_ticks = 3;
    trial.on_step = [&change](Turn& turn) {
      if (turn.machine == server && turn.tick == 150) change(*turn.world.controlled_by<Hero>(0));
    };
    trial.run_through(settled_tick);
    trial.on_frame = [this](MachineId id, Match& match) {
      const bool heard = match.stats().confirmed_tick >= 150;
      (heard ? after : before)[id].push_back(*match.view().controlled_by<Hero>(0));
    };
    trial.finish();
  }

  Trial trial{short_match(Mode::server)};
  std::map<MachineId, std::vector<Hero>> before;  // it heard
  std::map<MachineId, std::vector<Hero>> after;
};

TEST(APlayer, WhoseHealthDiffersFromThePredictionSeesItSetAtOnce) {
  Drawing drawing([](Hero& hero) { hero.hp = 60; });
  for (const MachineId id : {0, 1}) {
    EXPECT_EQ(drawing.before[id].back().hp, 100);
    ASSERT_FALSE(drawing.after[id].empty());
    for (const Hero& drawn : drawing.after[id]) ASSERT_EQ(drawn.hp, 60);
  }
}

TEST(APlayer, WhosePositionIsALittleWrongSeesItGlide) {
  Drawing drawing([](Hero& hero) { hero.x = 0.5; });
  double last = drawing.before[0].back().x;
  EXPECT_EQ(last, 0);
  for (const Hero& drawn : drawing.after[0]) {
    ASSERT_TRUE(drawn.x >= last && drawn.x < last + 0.06) << last << " to " << drawn.x;
    last = drawn.x;
  }
  EXPECT_EQ(last, 0.5);
  EXPECT_EQ(drawing.trial.events(0, EventKind::corrected).size(), 1U);
  EXPECT_TRUE(drawing.trial.events(0, EventKind::snapped).empty());
}

TEST(APlayer, WhosePositionIsFarWrongSeesItSnap) {
  Drawing drawing([](Hero& hero) { hero.x = 5; });
  EXPECT_EQ(drawing.before[0].back().x, 0);
  for (const Hero& drawn : drawing.after[0]) ASSERT_EQ(drawn.x, 5);
  EXPECT_EQ(drawing.trial.events(0, EventKind::snapped).size(), 1U);
}

TEST(APlayer, OnACongestedLinkLosesDecorationWhileScoresAndButtonsCarryOn) {
  Trial trial(short_match(Mode::server));
  trial.scenario.options.ticks = 1200;
  trial.switches.chests = 100;
  trial.on_step = [](Turn& turn) {
    const auto value = static_cast<int>(turn.tick);
    if (turn.tick % 2 == 0) turn.emit(Cue::spark, value, turn.by(turn.tick % 4 == 0 ? 0 : 1));
    if (turn.tick % 20 == 1) turn.emit(Cue::number, value, turn.by(1));
    if (turn.machine != server) return;
    turn.trade_gold(1);
    Random random(turn.tick);
    for (auto chest : turn.world.each<Chest>()) chest->x = random.unit() * 1000;
  };
  trial.run_through(60);
  const std::int64_t bytes = trial.stats(0).received_bytes;
  trial.run_for(1000);
  EXPECT_FALSE(trial.match(0).congested());
  const double kbps = static_cast<double>(trial.stats(0).received_bytes - bytes) * 8 / 1000;
  ASSERT_TRUE(trial.sim().set_link({.rtt_ms = 100, .kbps = kbps / 4}));

  trial.run_through(270, server);
  while (trial.stats(server).tick < 420) {
    ASSERT_TRUE(trial.match(0).congested() && trial.match(server).link_stats(0)->congested);
    const Asked& request = trial.ask(0);
    EXPECT_EQ(trial.match(0).readiness<Skill>().pending, 1);
    EXPECT_TRUE(trial.await(request).accepted());
    EXPECT_LT(request.answer->when.ms - request.when.ms, 450);
    EXPECT_LT(trial.stats(server).tick - trial.stats(0).consensus_tick, 20);
  }
  ASSERT_TRUE(trial.sim().set_link(steady_link));
  trial.finish();

  for (int tick = 280; tick < 420; tick += 4) {
    ASSERT_EQ(trial.story(0, tick), "start confirm") << "its own sparks stay local";
    ASSERT_EQ(trial.story(0, tick + 2), "");
  }
  for (int tick = 1; tick < 1200; tick += 20) ASSERT_EQ(trial.story(0, tick), "start") << tick;
  EXPECT_EQ(trial.story(0, 102), "start confirm");
  EXPECT_EQ(trial.story(0, 1190), "start confirm");
  EXPECT_GT(trial.stats(server).withheld_effects, 70);
  EXPECT_EQ(trial.stats(0).lost_effects, 0);
  EXPECT_FALSE(trial.events(0, EventKind::congested).empty());
  EXPECT_FALSE(trial.events(0, EventKind::relieved).empty());
  trial.expect_nothing_left_playing(0);
}

// ---- A game that uses everything ----

void play_everything(Turn& turn) {
  turn.trade_gold(turn.step.input(0).guard ? 3 : 1);
  for (auto hero : turn.world.each<Hero>()) {
    if (turn.machine == server && turn.tick % 23 == 0) hero->x += stride;
    Random random(turn.tick, static_cast<std::uint64_t>((hero->x + 4096) / stride));
    if (!random.chance(0.2)) continue;
    turn.emit(static_cast<Cue>(random.between(0, 2)), static_cast<int>(random.between(0, 2)),
              turn.by(hero.controller()), hero->x);
  }
  Random random(turn.tick, 2);
  for (auto prop : turn.world.each<Prop>()) {
    const auto player = static_cast<int>(random.between(0, turn.step.players() - 1));
    if (random.chance(0.01)) turn.world.set_controller(prop.id(), player);
    if (random.chance(0.02) && turn.step.present(player)) turn.world.delegate(prop.id(), player);
    if (random.chance(0.005) && turn.world.despawn(prop.id())) turn.world.spawn(Prop{});
  }
}

// Its players ask at random, sometimes about a prop.
void set_up_everything(Trial& trial) {
  trial.switches.chests = 12;
  trial.switches.props = 2;
  trial.switches.skill.cooldown_ms = 200;
  trial.script = bot_input;
  trial.on_step = play_everything;
  trial.judge = [](Turn& turn, const Given& given) {
    if (turn.step.input(0).guard && given.power > 5) return Ruling{Outcome::rejected, 1};
    turn.emit(Cue::flame, 10 + given.power, turn.by(given.player));
    return Ruling{};
  };
  trial.on_frame = [&trial, random = Random(trial.scenario.seed, 3)](MachineId id,
                                                                     Match& match) mutable {
    for (int player = 0; player < trial.scenario.options.players; ++player) {
      if (testkit::machine_of_player(trial.scenario.options, player) != id) continue;
      if (!random.chance(0.08)) continue;
      const EntityId target = random.chance(0.2) ? match.view().first<Prop>().id() : 0;
      const auto power = static_cast<int>(random.between(0, max_power));
      random.chance(0.5) ? trial.try_to_ask<Skill>(player, target, power)
                         : trial.try_to_ask<Trade>(player, target, power);
    }
  };
}

int accepted_requests(const Trial& trial) {
  return static_cast<int>(std::ranges::count_if(trial.asked, [](const Asked& request) {
    return request.answer && request.answer->accepted();
  }));
}

// ---- Random faults ----

template <class T>
T pick(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[random.between(0, std::ssize(choices) - 1)];
}

void add_incident(Random& random, Scenario& scenario) {
  const Options& options = scenario.options;
  const std::vector<MachineId> all = testkit::machines_of(options);
  const bool star = all.back() == server;
  const MachineId machine = all[random.between(0, std::ssize(all) - (star ? 2 : 1))];
  const MachineId player = options.player_machines[random.between(0, options.players - 1)];
  const double at_ms = 2500 + random.unit() * 2500;
  const double length_ms = 1 + random.unit() * 1.5 * options.timeout_ms;
  auto& incidents = scenario.incidents;
  const Kind kind = pick(
      random, {Kind::cut, Kind::cut, Kind::kill, Kind::leave, Kind::freeze, Kind::set_input_delay});
  if (kind == Kind::cut) {
    Incident cut{at_ms, kind, machine, star ? server : player};
    if (random.chance(0.5)) std::swap(cut.machine, cut.to);
    if (cut.machine == cut.to) return;
    incidents.push_back(cut);
    incidents.push_back({at_ms + length_ms, Kind::heal, cut.machine, cut.to});
  } else if (kind == Kind::freeze) {
    const MachineId frozen = star && random.chance(0.3) ? server : machine;
    incidents.push_back({.at_ms = at_ms, .kind = kind, .machine = frozen, .for_ms = length_ms});
  } else if (kind == Kind::set_input_delay) {
    const auto ticks = static_cast<int>(random.between(0, 12));
    incidents.push_back({.at_ms = at_ms, .kind = kind, .machine = player, .ticks = ticks});
  } else {
    incidents.push_back({at_ms, kind, machine});
    if (options.mode == Mode::server && random.chance(0.7)) {
      incidents.push_back({at_ms + length_ms / 2, Kind::rejoin, machine});
    }
  }
}

Scenario random_scenario(Random& random, std::uint64_t seed) {
  Scenario scenario{.seed = seed};
  Options& options = scenario.options;
  options.mode = pick(random, {Mode::peers, Mode::peers, Mode::lockstep, Mode::relay, Mode::server,
                               Mode::server, Mode::server, Mode::server});
  const bool served = options.mode == Mode::server;
  options.player_machines = pick<std::vector<MachineId>>(random, {{0, 1}, {0, 1, 2}, {0, 1, 1}});
  if (served && random.chance(0.2)) options.player_machines.push_back(server);
  options.players = static_cast<int>(options.player_machines.size());
  options.spectators = pick(random, {0, 0, 1});
  options.tick_rate = pick(random, {30, 60});
  options.start_tick = pick(random, {Tick{0}, Tick{65500}, Tick{1} << 40});
  options.ticks = random.between(4 * options.tick_rate, 6 * options.tick_rate);
  options.input_delay_ticks = pick(random, {0, 0, 3, automatic});
  options.max_prediction_ticks = pick(random, {automatic, automatic, 6, 40});
  options.max_steps_per_update = pick(random, {0, 0, 5});
  options.timeout_ms = pick(random, {1000, 2000});
  options.connect_timeout_ms = 5000;
  if (served) {
    options.snapshot_every_ticks = pick(random, {1, 1, 2, 5});
    options.client_bytes_per_second = pick(random, {0, 0, 6000});
  }
  scenario.link = {.rtt_ms = random.unit() * 250,
                   .jitter_ms = random.unit() * 40,
                   .loss = pick(random, {0.0, 0.05, 0.25}),
                   .duplicate = pick(random, {0.0, 0.1}),
                   .kbps = pick(random, {0.0, 0.0, 0.0, 80.0})};
  for (const MachineId id : testkit::machines_of(options)) {
    scenario.machines.push_back({.id = id,
                                 .clock_rate = 0.99 + random.unit() * 0.02,
                                 .start_ms = random.unit() * 300,
                                 .frame_rate = pick(random, {0.0, 0.0, 30.0, 100.0})});
    if (served && id != server && random.chance(0.2)) {
      scenario.incidents.push_back({random.unit() * 1900, Kind::join, id});
    }
  }
  for (auto count = random.between(0, 4); count > 0; --count) add_incident(random, scenario);
  return scenario;
}

// A client may have come late or gone early. In between it must have missed nothing.
void expect_a_stretch_of_the_truth(Trial& trial, MachineId id) {
  trial.expect_nothing_left_playing(id);
  const std::vector<Emitted> real = trial.truth(id);
  const std::vector<Emitted> believed = trial.proven(id);
  EXPECT_TRUE(std::ranges::includes(real, believed)) << "it believed a false effect";
  if (believed.empty()) return;
  const Tick last = trial.fate(id) == Fate::finished ? real.back().tick : believed.back().tick - 1;
  const auto within = [&](const Emitted& one) {
    return one.tick > believed.front().tick && one.tick <= last;
  };
  EXPECT_EQ(std::ranges::count_if(believed, within), std::ranges::count_if(real, within));
}

struct Tally {
  int accepted = 0;
  int false_starts = 0;
};

void check_chaos(std::uint64_t seed, Tally& tally) {
  SCOPED_TRACE("replay with RETCON_CHAOS_SEEDS=" + std::to_string(seed) + "-" +
               std::to_string(seed));
  Random random(seed);
  Trial trial(random_scenario(random, seed));
  set_up_everything(trial);
  trial.by_tasks = random.chance(0.3);
  trial.switches.hides_odd_gold = random.chance(0.3);
  trial.switches.hero.prediction = pick(random, {Predict::own, Predict::own, Predict::all});
  trial.switches.flame.slack_ticks = pick(random, {0, 0, 2, 10});
  trial.switches.thud.slack_ticks = pick(random, {0, 0, 5});
  trial.switches.trade = {.timeout_ms = pick(random, {150, 2000}), .predicted = random.chance(0.5)};
  trial.sim().run();

  trial.expect_true_answers();
  for (const MachineId id : trial.machines()) {
    SCOPED_TRACE(testing::Message() << describe(trial.scenario.options.mode) << ", machine " << id);
    if (trial.fate(id) == Fate::killed) continue;
    EXPECT_GT(trial.match(id).phase(), Phase::running);
    EXPECT_TRUE(trial.events(id, EventKind::desync).empty());
    EXPECT_EQ(trial.stats(id).lost_effects, 0);
    if (trial.scenario.options.mode == Mode::server && id != server) {
      expect_a_stretch_of_the_truth(trial, id);
      EXPECT_TRUE(trial.fate(id) != Fate::finished ||
                  trial.stats(id).consensus_tick == trial.books.rbegin()->first);
    } else {
      trial.expect_true_effects(id);
    }
    tally.false_starts += trial.false_starts(id, Cue::flame);
  }
  tally.accepted += accepted_requests(trial);
}

TEST(CorrectionChaos, EffectsAnswersAndConsensusStayTrueWhateverGoesWrong) {
  const char* chosen = std::getenv("RETCON_CHAOS_SEEDS");
  const std::string range = chosen != nullptr ? chosen : "1-24";
  const std::uint64_t last = std::stoull(range.substr(range.find('-') + 1));
  Tally tally;
  for (std::uint64_t seed = std::stoull(range); seed <= last; ++seed) check_chaos(seed, tally);
  EXPECT_TRUE(chosen != nullptr || (tally.accepted > 300 && tally.false_starts > 300));
}

// ---- Packets with a valid tag and damaged contents ----

// Keeps the first bit, as a farewell there would end the test early.
void damage(Octets& body, Random& random) {
  if (random.chance(0.1)) body.resize(random.between(1, 200), random.chance(0.5) ? 0xFF : 0);
  if (body.empty()) return;
  for (auto flips = random.between(1, random.chance(0.1) ? 60 : 3); flips > 0; --flips) {
    const auto bit = random.between(1, std::ssize(body) * 8 - 1);
    body[bit / 8] ^= static_cast<std::uint8_t>(1 << bit % 8);
  }
}

// Trial checks the ranges of effects, requests and answers.
void play_with_damage(Trial& trial, MachineId from, MachineId to) {
  set_up_everything(trial);
  trial.scenario.options.timeout_ms = 1000;
  Tagger tagger;
  Random random(trial.scenario.seed);
  trial.loses = [&](MachineId sender, MachineId receiver, auto bytes) {
    if (tagger.overhear(sender, receiver, bytes) || sender != from || receiver != to) return false;
    if (trial.stats(0).tick < 30 || (bytes[0] & 3) != 0 || random.chance(0.5)) return false;
    Octets body = body_of(bytes);
    damage(body, random);
    EXPECT_TRUE(trial.sim().inject(from, to, tagger.packet(from, to, number_of(bytes), body)));
    for (const View& shown : {trial.match(to).state(), trial.match(to).view()}) {
      for (const Entry& entry : book_of(shown)) {
        EXPECT_TRUE(entry.amount >= 0 && entry.amount <= (entry.chest ? max_gold : max_value));
        EXPECT_TRUE(entry.controller >= no_player && entry.controller < 2);
      }
    }
    return true;
  };
  trial.sim().run_until(20000);
  EXPECT_GT(trial.stats(to).invalid_packets, 0);
}

std::uint64_t hostile_seeds() {
  const char* wanted = std::getenv("RETCON_HOSTILE_SEEDS");
  return wanted != nullptr ? std::stoull(wanted) : 2;
}

TEST(HostilePackets, OnOneClientsLinkLeaveTheOtherClientItsEffectsAndAnswers) {
  for (std::uint64_t seed = 1; seed <= hostile_seeds(); ++seed) {
    for (const bool upward : {true, false}) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << (upward ? ", upward" : ", downward"));
      Trial trial(short_match(Mode::server));
      trial.scenario.seed = seed;
      trial.misled = {1};
      play_with_damage(trial, upward ? 1 : server, upward ? server : 1);
      EXPECT_EQ(trial.fate(server), Fate::finished);
      EXPECT_EQ(trial.fate(0), Fate::finished);
      trial.expect_true_effects(0);
      trial.expect_true_answers();
    }
  }
}

TEST(HostilePackets, FromAPeerGiveTheStepOnlyRequestsThatAreInRange) {
  int invented = 0;
  for (std::uint64_t seed = 1; seed <= 6 * hostile_seeds(); ++seed) {
    SCOPED_TRACE(seed);
    Trial trial(short_match(Mode::peers));
    set_up_everything(trial);
    trial.scenario.seed = seed;
    trial.scenario.options.timeout_ms = 1000;
    trial.misled = {0, 1};
    std::array<std::uint64_t, 2> nonces{};
    std::uint64_t number = 0;
    Random random(seed);
    // Tagger frames packets as a server does, and a peer's number is shorter.
    trial.loses = [&](MachineId from, MachineId /*to*/, auto bytes) {
      if (bytes[0] == 'R') std::memcpy(&nonces[from], &bytes[9], 8);
      if (bytes[0] == 'R' || from == 0 || ++number < 30 || bytes[0] == 2) return false;
      Octets packet(bytes.begin() + 1, bytes.end() - 3);
      if (random.chance(0.5)) damage(packet, random);
      packet.insert(packet.begin(), bytes[0]);
      const std::uint64_t key = XXH3_64bits_withSeed(&nonces[1], 8, nonces[0]);
      const std::uint64_t tag = tag_of(packet, key + number);
      for (const int shift : {0, 8, 16}) packet.push_back(static_cast<std::uint8_t>(tag >> shift));
      return trial.sim().inject(1, 0, packet).has_value();
    };
    // A peer that lies can stall the match for as long as it is heard.
    trial.sim().run_until(8000);
    trial.happen_now({.kind = Kind::kill, .machine = 1});
    trial.sim().run();
    EXPECT_FALSE(trial.match(0).active());
    for (const auto& [id, request] : trial.logs[0].asked) EXPECT_TRUE(request->answer);
    for (const auto& [tick, pass] : trial.logs[0].passes) {
      for (const Given& given : pass.given)
        invented += int{given.serial >= std::ssize(trial.asked)};
    }
  }
  EXPECT_GT(invented, 0);
}

// ---- Real sockets ----

TEST(OverUdp, EffectsAnswersAndConsensusStayTrue) {
  Trial trial(short_match(Mode::server));
  set_up_everything(trial);
  Options options = trial.scenario.options;
  options.awaited_machines = {0, 1};
  std::map<MachineId, std::pair<Match, Udp>> machines;
  for (const MachineId id : {server, 0, 1}) {
    options.machine = id;
    Result<Match> match = trial.create_match(options);
    Result<Udp> udp = Udp::open("127.0.0.1:0");
    ASSERT_TRUE(match && udp);
    if (id != server) {
      const std::uint16_t port = machines.at(server).second.port();
      ASSERT_TRUE(udp->add_peer(server, "127.0.0.1:" + std::to_string(port)));
    }
    machines.try_emplace(id, std::move(*match), std::move(*udp));
  }
  // The clock is made up, so that a slow computer changes nothing.
  const auto active = [](const auto& machine) { return machine.second.first.active(); };
  for (std::int64_t now_us = 0; std::ranges::any_of(machines, active); now_us += 16667) {
    ASSERT_LT(now_us, 60'000'000);
    for (auto& [id, machine] : machines) {
      auto& [match, udp] = machine;
      udp.receive(match, now_us);
      ASSERT_TRUE(match.update(now_us));
      trial.note_frame(id, match);
      udp.send(match);
    }
  }
  trial.expect_true_answers();
  EXPECT_GT(accepted_requests(trial), 15);
  for (const auto& [id, machine] : machines) {
    EXPECT_EQ(machine.first.phase(), Phase::finished);
    EXPECT_GT(trial.proven(id).size(), 50U);
    trial.expect_true_effects(id);
  }
}

}  // namespace
}  // namespace retcon::test
