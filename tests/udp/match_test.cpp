// Whole matches, each machine on its own socket, and most in real time on a thread each.
#include "ducks.hpp"
#include "fixture.hpp"

namespace retcon::udp_test {
namespace {

class UdpMatch : public testing::TestWithParam<const char*> {
 protected:
  void seat(const Options& options) {
    if (options.mode == Mode::relay) table.add(server, options, GetParam());
    for (MachineId id = 0; id < options.players + options.spectators; ++id) {
      table.add(id, options, GetParam());
    }
    table.introduce();
  }

  void expect_to_play(const Options& options) {
    seat(options);
    table.play_in_real_time();
    table.expect_offline_result(options);
  }

  Table table;
};

TEST_P(UdpMatch, TwoMachinesAgreeWithAnOfflineRun) { expect_to_play(quick_options(2)); }

TEST_P(UdpMatch, EightMachinesAgreeWithAnOfflineRun) { expect_to_play(quick_options(8)); }

TEST_P(UdpMatch, PlayersMeetThroughARelay) {
  Options options = quick_options(3);
  options.mode = Mode::relay;
  expect_to_play(options);
}

TEST_P(UdpMatch, ASpectatorSeesTheSameMatch) {
  Options options = quick_options();
  options.spectators = 1;
  seat(options);
  // Players do not wait for a spectator, so a slow thread could miss the whole match.
  Machine& source = table.machines.front();
  Machine& spectator = table.machines.back();
  while (!source.match.link_stats(spectator.id)->connected) {
    for (Machine* machine : {&spectator, &source}) must(machine->udp->update(machine->match));
  }
  table.play_in_real_time();
  table.expect_offline_result(options);
}

TEST_P(UdpMatch, ABadLinkCausesRollbacksAndNoDisagreement) {
  const Options options = quick_options(3);
  seat(options);
  for (Machine& machine : table.machines) {
    must(machine.udp->impair({.rtt_ms = 20, .jitter_ms = 5, .loss = 0.2, .duplicate = 0.1},
                             machine.id));
  }
  table.play_in_real_time();
  table.expect_offline_result(options);
  for (const Machine& machine : table.machines) {
    EXPECT_GT(machine.match.stats().rollbacks, 0);
    EXPECT_GT(machine.match.stats().repeated_packets, 0);
  }
}

TEST_P(UdpMatch, AShotHitsWhatItsShooterSaw) {
  Options options{.mode = Mode::server, .players = 1, .snapshot_every_ticks = 3};
  for (const MachineId id : {server, 0}) {
    options.machine = id;
    table.add(id, options, GetParam()).match = must(Match::create(duck_hunt(1), options));
  }
  table.introduce();
  Match& client = table.machines.back().match;
  table.run_until([&] { return client.stats().confirmed_tick > 30; });
  const Vec3 drawn = client.view().first<Duck>()->position;
  must(client.shoot(shot_at(drawn)));

  for (Machine& machine : table.machines) {
    std::optional<Receipt> receipt;
    table.run_until([&] { return receipt || (receipt = machine.match.next_receipt()); });
    ASSERT_TRUE(receipt && receipt->hit());
    EXPECT_TRUE(receipt->tested.position == drawn);
    EXPECT_GT(receipt->present.position.x, drawn.x + 2);
  }
}

INSTANTIATE_TEST_SUITE_P(Loopback, UdpMatch, testing::Values("127.0.0.1", "[::1]"),
                         [](const auto& host) { return host.index == 0 ? "IPv4" : "IPv6"; });

}  // namespace
}  // namespace retcon::udp_test
