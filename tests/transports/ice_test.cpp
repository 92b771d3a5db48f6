// Offers and servers. The conformance suite has the direct and relayed paths.
#include <sstream>

#include "harness.hpp"

namespace retcon::transports_test {
namespace {

std::string gather_offer(
    Ice& ice, const std::function<void()>& meanwhile = [] {}) {
  must(ice.add_peer(1));
  poll_until([&] {
    meanwhile();
    return ice.offer(1).has_value();
  });
  return *ice.offer(1);
}

// Each without its foundation, component, protocol and priority.
std::vector<std::string> candidates_in(const std::string& offer) {
  std::vector<std::string> candidates;
  std::istringstream lines(offer);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("a=candidate")) continue;
    for (int word = 0; word < 4; ++word) line.erase(0, line.find(' ') + 1);
    candidates.push_back(line);
  }
  return candidates;
}

TEST(IceOffer, HoldsTheAddressThatTheStunServerSees) {
  const Coturn coturn;
  udp_test::Tap nat{.ports = {coturn.port()}};
  Ice ice = must(Ice::open({.local_ip = "127.0.0.1", .stun_server = nat.socket.address().c_str()}));
  const std::vector<std::string> candidates = candidates_in(gather_offer(ice, [&] {
    for (const auto& [from_port, bytes] : nat.socket.receive_all()) {
      if (from_port != nat.ports[0]) nat.ports[1] = from_port;
      nat.socket.send(nat.ports[from_port == nat.ports[0] ? 1 : 0], bytes);
    }
  }));
  ASSERT_EQ(candidates.size(), 2);
  EXPECT_EQ(candidates[0], "127.0.0.1 " + std::to_string(nat.ports[1]) + " typ host");
  std::string outside = nat.socket.address();
  outside[outside.find(':')] = ' ';
  EXPECT_TRUE(candidates[1].starts_with(outside + " typ srflx")) << candidates[1];
}

TEST(IceOffer, HasNoRelayIfThePasswordIsWrong) {
  const Coturn coturn;
  retcon_ice_options options = coturn.relay_only(0);
  Ice admitted = must(Ice::open(options));
  EXPECT_EQ(candidates_in(gather_offer(admitted)).size(), 1);
  options.turn_password = "wrong";
  Ice refused = must(Ice::open(options));
  EXPECT_EQ(candidates_in(gather_offer(refused)).size(), 0);
}

TEST(IceOffer, ABadOneIsRefusedWithItsCause) {
  Ice ice = must(Ice::open({.local_ip = "127.0.0.1"}));
  const std::string offer = gather_offer(ice);
  const std::string head = offer.substr(0, offer.find("a=candidate"));
  expect_refused(ice.accept(2, offer), "as a peer first");
  expect_refused(ice.accept(1, ""), "ice-ufrag");
  expect_refused(ice.accept(1, head), "a=candidate");
  expect_refused(ice.accept(1, head + "a=candidate:1 1 UDP\n"), "a=candidate");
  expect_refused(ice.accept(1, offer + std::string(9000, '\n')), "over 8192 bytes");
  EXPECT_EQ(ice.path_to(1), Ice::Path::pending);
  EXPECT_EQ(ice.path_to(2), Ice::Path::none);
}

TEST(IceOffer, NewOnesMakeANewPath) {
  const Coturn coturn;
  Ice first = must(Ice::open(coturn.relay_only(0)));
  Ice second = must(Ice::open(coturn.relay_only(1)));
  swap_offers(first, 0, second, 1, Ice::Path::relayed);
  const std::optional<std::string> old_offer = first.offer(1);
  swap_offers(first, 0, second, 1, Ice::Path::relayed);
  EXPECT_NE(first.offer(1), old_offer);
}

// Closing must then end all the same, and leak nothing.
TEST(IceOffer, OutlivesItsTurnServer) {
  std::optional<Coturn> coturn(std::in_place);
  Ice ice = must(Ice::open(coturn->relay_only(0)));
  const std::string offer = gather_offer(ice);
  coturn.reset();
  EXPECT_EQ(ice.offer(1), offer);
}

TEST(IceOptions, ABadOneIsRefusedByName) {
  expect_refused(Ice::open({.local_ip = "127.0.0.1:1"}), "local_ip");
  expect_refused(Ice::open({.stun_server = "127.0.0.1"}), "stun_server: bad address");
  expect_refused(Ice::open({.turn_server = "127.0.0.1:1"}), "turn_user");
  expect_refused(Ice::open({.relay_only = true}), "relay_only needs turn_server");
  expect_refused(must(Ice::open({.local_ip = "127.0.0.1"})).add_peer(0), "its own peer");
}

}  // namespace
}  // namespace retcon::transports_test
