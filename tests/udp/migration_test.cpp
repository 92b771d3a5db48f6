// Clients that were given only the host's address find each other when it goes.
#include "fixture.hpp"
#include "retcon/secure.hpp"

namespace retcon::udp_test {
namespace {

void play_through_a_change_of_host(Mode mode, const std::optional<Key>& key) {
  Options options = quick_options(3);
  options.mode = mode;
  options.tick_rate = 200;
  options.timeout_ms = 500;
  options.host_migration = true;
  Table table;
  Machine& host = table.add(server, options);
  for (MachineId id = 0; id < options.players; ++id) table.add(id, options).add_peer(host);
  for (Machine& machine : table.machines) {
    if (key) must(machine.udp->use_shared_key(*key, machine.id));
  }
  table.run_until([&] { return host.match.stats().confirmed_tick > 100; });
  host.udp.reset();
  table.run_to_end();

  table.machines.pop_front();
  const Match& first = table.machines.front().match;
  EXPECT_NE(first.stats().host, server);
  for (const Machine& machine : table.machines) {
    EXPECT_EQ(machine.match.phase(), Phase::finished);
    EXPECT_EQ(machine.match.stats().host, first.stats().host);
    EXPECT_EQ(machine.state(), mode == Mode::relay ? offline_state(options) : state_of(first));
  }
}

TEST(UdpMigration, OfARelay) { play_through_a_change_of_host(Mode::relay, {}); }
TEST(UdpMigration, OfAServer) { play_through_a_change_of_host(Mode::server, {}); }
TEST(UdpMigration, UnderASharedKey) {
  play_through_a_change_of_host(Mode::server, must(generate_key()));
}

}  // namespace
}  // namespace retcon::udp_test
