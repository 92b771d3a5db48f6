#include <gmock/gmock.h>

#include <vector>

#include "retcon/testkit/report.hpp"

namespace retcon::testkit {
namespace {

using testing::HasSubstr;

MachineReport finished(MachineId id, std::uint64_t hash, const std::vector<int>& absent = {},
                       Role role = Role::player) {
  MachineReport machine{.id = id,
                        .role = role,
                        .ending = Ending::finished,
                        .stats = {.confirmed_tick = 99, .confirmed_hash = hash}};
  for (const int player : absent) {
    machine.events.push_back({.kind = EventKind::left, .tick = 50, .player = player});
  }
  return machine;
}

MachineReport ended(MachineId id, Ending ending, Role role = Role::player) {
  return {.id = id, .role = role, .ending = ending};
}

std::string verdict(const std::vector<MachineReport>& machines, const Options& options = {}) {
  return find_problem(machines, options).value_or("ok");
}

TEST(Verdict, MachinesThatCountEachOtherAsPresentMustAgree) {
  EXPECT_EQ(verdict({finished(0, 5), finished(1, 5), finished(server, 0, {}, Role::server)}), "ok");
  EXPECT_THAT(verdict({finished(0, 5), finished(1, 6)}), HasSubstr("different states"));
  EXPECT_THAT(verdict({finished(0, 5, {2}), finished(1, 6)}), HasSubstr("different states"));
  MachineReport early = finished(1, 5);
  early.stats.confirmed_tick = 98;
  EXPECT_THAT(verdict({finished(0, 5), early}), HasSubstr("different ticks"));
}

TEST(Verdict, MachinesThatPartedMayDiffer) {
  EXPECT_EQ(verdict({finished(0, 5, {1}), finished(1, 6, {0})}), "ok");
  EXPECT_EQ(
      verdict({finished(0, 5, {2}), finished(1, 6)}, {.players = 3, .player_machines = {0, 0, 1}}),
      "ok");
}

TEST(Verdict, GoingUncomparedExcusesADifferenceOnlyIfSomeoneLeft) {
  const auto uncompared = [](MachineReport machine) {
    machine.events.push_back({.kind = EventKind::uncompared, .machine = 1});
    return verdict({machine, finished(1, 6)}, {.players = 3});
  };
  EXPECT_EQ(uncompared(finished(0, 5, {2})), "ok");
  EXPECT_THAT(uncompared(finished(0, 5)), HasSubstr("different states"));
}

TEST(Verdict, ASpectatorMustAgreeWithTheSideThatItWatched) {
  const auto after_split = [](std::uint64_t hash) {
    return verdict(
        {finished(0, 5, {1}), finished(1, 6, {0}), finished(2, hash, {1}, Role::spectator)});
  };
  EXPECT_EQ(after_split(5), "ok");
  EXPECT_THAT(after_split(6), HasSubstr("machine 0 and machine 2"));
}

TEST(Verdict, ADesyncFailsEvenIfTheStatesEndEqual) {
  MachineReport machine = finished(0, 5);
  machine.events.push_back({.kind = EventKind::desync, .tick = 42, .machine = 1});
  EXPECT_THAT(verdict({machine, finished(1, 5)}), HasSubstr("tick 42"));
}

TEST(Verdict, SomePlayerMustFinishUnlessAllQuit) {
  EXPECT_EQ(verdict({ended(0, Ending::killed), ended(1, Ending::left),
                     ended(2, Ending::dropped, Role::spectator)}),
            "ok");
  EXPECT_EQ(verdict({finished(0, 5, {1}), ended(1, Ending::dropped)}), "ok");
  EXPECT_THAT(verdict({ended(0, Ending::killed), ended(1, Ending::dropped)}),
              HasSubstr("no player finished"));
  EXPECT_THAT(verdict({finished(0, 5), ended(1, Ending::unfinished)}),
              HasSubstr("machine 1 did not finish"));
}

TEST(Verdict, AServerAndItsClientsNeedOnlyFinishAtTheSameTick) {
  const Options served{.mode = Mode::server};
  const MachineReport host = finished(server, 7, {}, Role::server);
  EXPECT_EQ(verdict({finished(0, 5), finished(1, 6), host}, served), "ok");
  EXPECT_EQ(verdict({ended(0, Ending::dropped), ended(1, Ending::left), host}, served), "ok");
  MachineReport early = finished(0, 7);
  early.stats.confirmed_tick = 98;
  EXPECT_THAT(verdict({early, ended(1, Ending::killed), host}, served),
              HasSubstr("machine 0 and the server finished at different ticks"));
  EXPECT_THAT(
      verdict({ended(0, Ending::dropped), ended(server, Ending::killed, Role::server)}, served),
      HasSubstr("no player finished"));
}

}  // namespace
}  // namespace retcon::testkit
