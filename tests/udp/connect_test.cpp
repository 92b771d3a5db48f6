// Matches that own their sockets.
#include <gmock/gmock.h>

#include "fixture.hpp"
#include "retcon/udp_match.hpp"

namespace retcon::udp_test {
namespace {

struct Coin {
  std::int32_t value;
};

// Adds up what the players give, once each.
Game<Coin> collection() {
  Game<Coin> game("collection");
  game.input(field("value", &Coin::value).momentary());
  game.entity<Coin>("total", 1, field("value", &Coin::value));
  game.setup([](World& world) { world.spawn(Coin{}); });
  game.step([](World& world, Step<Coin>& step) {
    for (int player = 0; player < step.players(); ++player)
      world.first<Coin>()->value |= step.input(player).value;
  });
  return game;
}

// Not on 127.0.0.1, where another test could take a port between our finding and using it.
std::vector<std::string> free_addresses(int count) {
  std::vector<Udp> held;
  std::vector<std::string> addresses;
  for (int i = 0; i < count; ++i) {
    held.push_back(must(Udp::open("127.0.0.3:0")));
    addresses.push_back("127.0.0.3:" + std::to_string(held.back().port()));
  }
  return addresses;
}

// On a clock of the test's own. Each machine gives one bit, whether or not it has a player.
void expect_total(Options options, const std::vector<MachineId>& machines, int addresses,
                  int total) {
  const std::vector<std::string> places = free_addresses(addresses);
  std::vector<retcon::UdpMatch> matches;
  for (const MachineId machine : machines) {
    options.machine = machine;
    matches.push_back(must(connect(collection(), options, places)));
  }
  for (std::int64_t now_us = 0; std::ranges::any_of(matches, &Match::active); now_us += 16'667) {
    ASSERT_LT(now_us, 60'000'000);
    for (std::size_t i = 0; i < matches.size(); ++i) {
      ASSERT_TRUE(matches[i].set_input(Coin{1 << i}));
      ASSERT_FALSE(matches[i].set_input(1.5));
      matches[i].udp().receive(matches[i], now_us);
      must(matches[i].Match::update(now_us));
      matches[i].udp().send(matches[i]);
    }
  }
  for (const Match& match : matches) {
    EXPECT_EQ(match.phase(), Phase::finished);
    EXPECT_EQ(match.state().first<Coin>()->value, total);
  }
}

TEST(Connect, PeersAndASpectatorShareOneListOfAddresses) {
  expect_total({.players = 3, .ticks = 60, .spectators = 1}, {0, 1, 2, 3}, 3, 0b111);
  expect_total({.players = 3, .player_machines = {0, 1, 1}, .ticks = 60}, {0, 1}, 2, 0b11);
}

TEST(Connect, AServerAndItsClientsShareOneAddress) {
  expect_total({.mode = Mode::server, .ticks = 120}, {0, 1, server}, 1, 0b11);
}

TEST(Connect, NamesWhatIsWrong) {
  const auto fault = [](const Options& options, const std::vector<std::string>& addresses) {
    const auto match = connect(collection(), options, addresses);
    return match ? std::string() : match.error().message;
  };
  using testing::HasSubstr;
  EXPECT_THAT(fault({.players = 3}, {}),
              HasSubstr("each of the 3 machines with players, but has 0"));
  EXPECT_THAT(fault({.mode = Mode::relay}, {"a", "b"}), HasSubstr("just the server's address"));
  EXPECT_THAT(fault({.machine = 7}, {"a", "b"}), HasSubstr("machine is 7"));
  EXPECT_THAT(fault({}, {"127.0.0.1", "127.0.0.1:9"}), HasSubstr("host:port"));
  EXPECT_THAT(fault({}, {"127.0.0.1:0", "127.0.0.1"}), HasSubstr("host:port"));
}

TEST(Connect, FramesComeNoFasterThanTheirRateUntilTheMatchIsOver) {
  const Options alone{.players = 1, .tick_rate = 200, .ticks = 10};
  auto match = must(connect(collection(), alone, {"127.0.0.1:0"}));
  const std::int64_t start_us = Udp::now_us();
  std::int64_t frames = 0;
  while (match.next_frame()) {
    EXPECT_GE(Udp::now_us() - start_us, frames++ * 5000);
    must(match.update());
  }
  EXPECT_EQ(match.phase(), Phase::finished);
}

}  // namespace
}  // namespace retcon::udp_test
