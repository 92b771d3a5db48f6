#include "arena/kill_cam.hpp"

#include <gtest/gtest.h>

#include <map>
#include <vector>

#include "arena/bot.hpp"
#include "arena/director.hpp"
#include "retcon/testkit/simulator.hpp"

namespace arena {
namespace {

// Bots fight, and each machine is run as the program runs it.
struct Studio {
  static constexpr int players = 4;

  struct Received {
    int victim;
    Reel reel;
    retcon::Tick at;
  };

  explicit Studio(retcon::Mode mode) {
    retcon::testkit::Scenario scenario = {.link = {.rtt_ms = 120, .jitter_ms = 15, .loss = 0.08}};
    scenario.options = {.mode = mode, .players = players, .ticks = 1200};
    if (mode == retcon::Mode::server)
      scenario.options.snapshot_every_ticks = ticks_between_snapshots;
    Director::prepare(scenario.options);
    auto simulator = retcon::testkit::Simulator::create(scenario, game()).value();
    const retcon::MachineId judge = mode == retcon::Mode::server ? retcon::server : 0;
    Director director(judge);
    std::map<int, Bot> bots;
    std::map<int, KillCam> cams;

    simulator.before_update([&](retcon::MachineId machine, retcon::Match& match) {
      if (machine == retcon::server) return;
      Bot& bot = bots.try_emplace(machine, 1, machine, Bot::top_skill).first->second;
      match.set_input(bot.play(match.view(), match.stats().tick));
    });
    simulator.after_update([&](retcon::MachineId machine, retcon::Match& match) {
      while (const auto effect = match.next_effect()) {
        if (machine == judge) director.hear(*effect);
      }
      while (const auto receipt = match.next_receipt()) {
        if (machine == judge) director.hear(*receipt);
      }
      if (machine == judge) note(match);
      auto reel = machine == judge ? director.update(match) : cams[machine].receive(match);
      if (reel) received.push_back({machine, std::move(*reel), match.stats().confirmed_tick});
    });
    const retcon::testkit::Report report = simulator.run();
    EXPECT_TRUE(report.ok) << report.problem;
  }

  void note(const retcon::Match& match) {
    const retcon::Tick tick = match.stats().tick;
    for (const auto tank : match.state().each<Tank>()) tanks[tank.controller()][tick] = *tank;
    for (const auto score : match.state().each<Score>()) scores[score.controller()][tick] = *score;
  }

  // Of the server or the first peer, by player and state.
  std::map<int, std::map<retcon::Tick, Tank>> tanks;
  std::map<int, std::map<retcon::Tick, Score>> scores;
  std::vector<Received> received;
};

// Calls back with each frame, and returns how the showing went.
template <class Look>
KillCam::Tally watch_reel(const Reel& reel, Look look) {
  KillCam cam;
  cam.start(reel);
  for (int frame = 0; frame < 600 && cam.showing() != nullptr; ++frame) {
    const auto status = cam.update(frame / 60.0);
    EXPECT_TRUE(status) << status.error().message;
    if (cam.showing() != nullptr) look(cam.showing()->match);
  }
  EXPECT_EQ(cam.showing(), nullptr);
  return cam.tally();
}

void expect_the_killers_view(Studio& studio, const Studio::Received& each) {
  const Kill& kill = each.reel.kill;
  const auto behind_ticks = std::lround(kill.behind_ms * ticks_per_second / 1000);
  int frames = 0;
  bool wrecked = false;
  const KillCam::Tally tally = watch_reel(each.reel, [&](const retcon::Match& match) {
    const retcon::Tick tick = match.stats().tick;
    const auto victim = match.view().controlled_by<Tank>(each.victim);
    const auto killer = match.view().controlled_by<Tank>(kill.killer);
    ++frames;
    wrecked = wrecked || (victim && victim->health == 0);
    if (tick < kill.tick - 60 || tick > kill.tick) return;
    // A frame lies between two ticks, and a tank drives 0.12 m in one.
    EXPECT_LT(length(killer->position - studio.tanks[kill.killer].at(tick).position), 0.3);
    EXPECT_LT(length(victim->position - studio.tanks[each.victim].at(tick - behind_ticks).position),
              0.3);
  });
  EXPECT_EQ(tally.failed, 0);
  EXPECT_TRUE(wrecked);
  EXPECT_NEAR(frames, reel_ticks_before + reel_ticks_after, 5);
}

TEST(KillCam, ShowsEachClientItsDeathsAsTheKillerSawThem) {
  Studio studio(retcon::Mode::server);
  int deaths = 0;
  for (auto& [player, scores] : studio.scores) deaths += scores.at(1050).deaths;
  ASSERT_GE(deaths, 3);
  EXPECT_EQ(std::ranges::count_if(studio.received,
                                  [](const auto& each) { return each.reel.kill.tick < 1050; }),
            deaths);

  for (const Studio::Received& each : studio.received) {
    const Kill& kill = each.reel.kill;
    SCOPED_TRACE(kill.tick);
    auto& killer = studio.scores[kill.killer];
    auto& victim = studio.scores[each.victim];
    EXPECT_GT(killer.at(kill.tick + 1).kills, killer.at(kill.tick).kills);
    EXPECT_GT(victim.at(kill.tick + 1).deaths, victim.at(kill.tick).deaths);
    EXPECT_GT(kill.behind_ms, 120);
    EXPECT_LT(each.at, kill.tick + respawn_ticks);
    expect_the_killers_view(studio, each);
  }
}

TEST(KillCam, APeerCutsItsOwnAndADamagedOneIsRefused) {
  const Studio studio(retcon::Mode::peers);
  ASSERT_FALSE(studio.received.empty());
  for (const Studio::Received& each : studio.received) {
    EXPECT_EQ(each.victim, 0);
    int health = 0;
    watch_reel(each.reel, [&](const retcon::Match& match) {
      health = match.view().controlled_by<Tank>(0)->health;
    });
    EXPECT_EQ(health, 0);
  }

  std::vector<Reel> bad(4, studio.received.front().reel);
  bad[0].clip[bad[0].clip.size() / 2] ^= std::byte{1};
  bad[1].kill.tick = -1;
  bad[2].kill.killer = 99;
  bad[3].kill.behind_ms = std::nanf("");
  KillCam cam;
  for (const Reel& reel : bad) EXPECT_FALSE(cam.start(reel));
  EXPECT_EQ(cam.tally().failed, 4);
  EXPECT_TRUE(cam.start(studio.received.front().reel));
  cam.skip();
  EXPECT_EQ(cam.showing(), nullptr);
}

TEST(KillCam, SplicesOnlyPiecesThatFollowEachOther) {
  Reel reel = {{7, 1, 2}, std::vector<std::byte>(2 * reel_piece_bytes + 1)};
  reel.clip.back() = std::byte{9};
  const auto piece = [&](int index) { return piece_of(reel, index * reel_piece_bytes); };
  ReelSplicer splicer;
  for (const int index : {1, 2, 0, 2, 0, 1, 1}) EXPECT_FALSE(splicer.add(piece(index)));
  EXPECT_FALSE(splicer.add(std::vector<std::byte>(3)));
  EXPECT_EQ(splicer.add(piece(2)).value().clip, reel.clip);

  reel.clip.resize(max_reel_bytes + 1);
  for (int index = 0; index * reel_piece_bytes < reel.clip.size(); ++index) {
    EXPECT_FALSE(splicer.add(piece(index)));
  }
}

}  // namespace
}  // namespace arena
