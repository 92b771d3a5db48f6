// What every transport must do.
#include <deque>
#include <optional>

#include "harness.hpp"
#include "retcon/enet.hpp"
#include "retcon/secure.hpp"
#include "retcon/websocket.hpp"

namespace retcon::transports_test {
namespace {

struct Node {
  void send(const retcon_address& to, const Bytes& bytes) const {
    const char* failure = try_to_send(to, bytes);
    EXPECT_EQ(failure, nullptr) << failure;
  }
  [[nodiscard]] const char* try_to_send(const retcon_address& to, const Bytes& bytes) const {
    const retcon_transport& transport = driver->transport();
    return transport.send(transport.context, &to, bytes.data(), bytes.size());
  }
  [[nodiscard]] bool wait(std::int64_t timeout_us) const {
    return driver->transport().wait(driver->transport().context, timeout_us);
  }
  void receive() {
    const retcon_transport& transport = driver->transport();
    retcon_incoming incoming{};
    while (const retcon_incoming_kind kind = transport.receive(transport.context, &incoming)) {
      if (kind != RETCON_INCOMING_DATAGRAM) continue;
      last_sender = incoming.from;
      received.emplace_back(incoming.bytes, incoming.bytes + incoming.size);
    }
  }

  MachineId id = 0;
  std::optional<Driver> driver;
  std::vector<Bytes> received;
  retcon_address last_sender{};
  retcon_address hub{};     // a leaf's address for the hub
  retcon_address at_hub{};  // and the hub's for it
};

// A hub, then the leaves that know its address.
struct Star {
  std::optional<Coturn> coturn;
  std::deque<Node> nodes;
};

template <class Transport>
void join_by_address(Star& star) {
  Node& hub = star.nodes.front();
  std::string hub_address;
  for (Node& node : star.nodes) {
    Transport transport = must(Transport::open("127.0.0.1:0"));
    if (&node == &hub) {
      hub_address = "127.0.0.1:" + std::to_string(transport.port());
    } else {
      must(transport.add_peer(hub.id, hub_address));
    }
    node.driver = std::move(transport);
  }
}

void join_by_ice(Star& star) {
  const auto open = [&](MachineId id) {
    const retcon_ice_options direct{.machine = id, .local_ip = "127.0.0.1"};
    return must(Ice::open(star.coturn ? star.coturn->relay_only(id) : direct));
  };
  Node& hub = star.nodes.front();
  Ice hub_ice = open(hub.id);
  for (Node& node : star.nodes) {
    if (&node == &hub) continue;
    Ice ice = open(node.id);
    swap_offers(hub_ice, hub.id, ice, node.id,
                star.coturn ? Ice::Path::relayed : Ice::Path::direct);
    node.driver = std::move(ice);
  }
  hub.driver = std::move(hub_ice);
}

void join_by_turn(Star& star) {
  star.coturn.emplace();
  join_by_ice(star);
}

struct Kind {
  const char* name;
  void (*join)(Star&);
};

void PrintTo(const Kind& kind, std::ostream* out) { *out << kind.name; }

Bytes pattern(std::size_t size) {
  Bytes bytes(size);
  for (std::size_t i = 0; i < size; ++i) bytes[i] = static_cast<std::uint8_t>((size + i) % 251);
  return bytes;
}

class Conformance : public testing::TestWithParam<Kind> {
 protected:
  void join(std::initializer_list<MachineId> ids) {
    for (const MachineId id : ids) star.nodes.emplace_back().id = id;
    GetParam().join(star);
  }

  // Makes the connections, for tests without a match. Datagrams may be lost until then.
  void connect(std::initializer_list<MachineId> ids) {
    join(ids);
    for (Node& node : star.nodes) {
      if (&node == &hub()) continue;
      node.hub = *node.driver->address(hub().id);
      repeat_until_heard(node, node.hub, hub());
      node.at_hub = hub().last_sender;
      repeat_until_heard(hub(), node.at_hub, node);
    }
  }

  void repeat_until_heard(Node& from, const retcon_address& to, Node& listener) {
    poll_until([&] {
      from.send(to, {1});
      receive_everywhere();
      return !listener.received.empty();
    });
    // Loopback keeps the order, so no repeat is on its way once this has come.
    from.send(to, {2});
    await([&] { return listener.received.back() == Bytes{2}; });
    listener.received.clear();
  }

  void receive_everywhere() {
    for (Node& node : star.nodes) {
      if (node.driver) node.receive();
    }
  }

  void await(const std::function<bool()>& done) {
    poll_until([&] {
      receive_everywhere();
      return done();
    });
  }

  std::vector<Bytes> take(Node& node, std::size_t count) {
    await([&] { return node.received.size() >= count; });
    return std::exchange(node.received, {});
  }

  void expect_to_play(const Options& options) {
    std::vector<Match> matches;
    matches.reserve(star.nodes.size());
    for (const Node& node : star.nodes) matches.push_back(udp_test::create_match(options, node.id));
    poll_until([&] {
      for (std::size_t i = 0; i < matches.size(); ++i)
        must(star.nodes[i].driver->update(matches[i]));
      return std::none_of(matches.begin(), matches.end(), std::mem_fn(&Match::active));
    });
    for (std::size_t i = 0; i < matches.size(); ++i) {
      EXPECT_EQ(matches[i].phase(), Phase::finished);
      if (star.nodes[i].id == server) continue;
      EXPECT_EQ(udp_test::state_of(matches[i]), udp_test::offline_state(options));
    }
  }

  static Options short_match(int players) {
    Options options = udp_test::quick_options(players);
    options.ticks = 100;
    return options;
  }

  Node& hub() { return star.nodes.front(); }
  Node& leaf() { return star.nodes.back(); }

  Star star;
};

TEST_P(Conformance, DatagramsUpToTheLimitArriveWholeAndApart) {
  connect({0, 1});
  std::vector<Bytes> sent;
  for (const int size : {1, 2, 3, 20, 125, 126, 127, 576, 1199, 1200, 1200, 1200, 1200, 1}) {
    sent.push_back(pattern(size));
    leaf().send(leaf().hub, sent.back());
    hub().send(leaf().at_hub, sent.back());
  }
  EXPECT_EQ(take(hub(), sent.size()), sent);
  EXPECT_EQ(take(leaf(), sent.size()), sent);

  EXPECT_STREQ(leaf().try_to_send(leaf().hub, pattern(1201)), "the datagram is over 1200 bytes");
  leaf().send(leaf().hub, pattern(5));
  EXPECT_EQ(take(hub(), 1), std::vector<Bytes>{pattern(5)});
}

TEST_P(Conformance, PeersAreToldApartAndOneThatGoesCostsTheRestNothing) {
  connect({0, 1, 2, 3});
  const auto expect_echoes = [&] {
    for (Node& node : star.nodes) {
      if (&node == &hub() || !node.driver) continue;
      node.send(node.hub, pattern(node.id));
      const Bytes heard = take(hub(), 1).at(0);
      EXPECT_TRUE(std::ranges::equal(hub().last_sender.bytes, node.at_hub.bytes));
      hub().send(hub().last_sender, heard);
      EXPECT_EQ(take(node, 1), std::vector<Bytes>{pattern(node.id)});
    }
  };
  expect_echoes();
  leaf().driver.reset();
  // These may fail or be lost.
  for (int i = 0; i < 20; ++i) std::ignore = hub().try_to_send(leaf().at_hub, pattern(1200));
  expect_echoes();
}

TEST_P(Conformance, AWaitSleepsUntilADatagramIsReady) {
  connect({0, 1});
  int waits = 0;
  for (const auto end_us = Driver::now_us() + 100'000; Driver::now_us() < end_us; ++waits) {
    EXPECT_FALSE(hub().wait(20'000));
  }
  EXPECT_LT(waits, 50);  // or it would be spinning

  leaf().send(leaf().hub, pattern(9));
  // The test's own limit is shorter than this.
  poll_until([&] { return hub().wait(3'600'000'000); });
  hub().receive();
  EXPECT_EQ(hub().received, std::vector<Bytes>{pattern(9)});
}

TEST_P(Conformance, TwoPeersAgreeWithAnOfflineRun) {
  join({0, 1});
  expect_to_play(short_match(2));
}

TEST_P(Conformance, PlayersWithTokensAgreeThroughARelay) {
  join({server, 0, 1});
  const Key key = must(generate_key());
  must(hub().driver->admit_tokens(key, 7));
  for (const MachineId id : {0, 1}) {
    const Claims claims{.room = 7, .machine = id, .expires_unix_s = std::time(nullptr) + 3600};
    must(star.nodes[id + 1].driver->use_token(must(issue_token(key, claims))));
  }
  Options options = short_match(2);
  options.mode = Mode::relay;
  expect_to_play(options);
}

INSTANTIATE_TEST_SUITE_P(Loopback, Conformance,
                         testing::Values(Kind{"Udp", join_by_address<Udp>},
                                         Kind{"Enet", join_by_address<Enet>},
                                         Kind{"WebSocket", join_by_address<WebSocket>},
                                         Kind{"Ice", join_by_ice}, Kind{"Turn", join_by_turn}),
                         testing::PrintToStringParamName());

template <class Transport>
void expect_causes_of_refusals() {
  expect_refused(Transport::open("127.0.0.1"), "expected host:port");
  expect_refused(Transport::open("[::1]:0"), "only IPv4");
  expect_refused(Transport::open("127.0.0.1:0", 0), "max_peers");
  Transport owner = must(Transport::open("127.0.0.1:0"));
  expect_refused(Transport::open("127.0.0.1:" + std::to_string(owner.port())), "cannot listen");
  expect_refused(owner.add_peer(1, "127.0.0.1:0"), "port cannot be 0");
  expect_refused(owner.add_peer(1024, "127.0.0.1:7000"), "from 0 to 1023");
}

TEST(Transports, ABadSettingIsRefusedWithItsCause) {
  expect_causes_of_refusals<Enet>();
  expect_causes_of_refusals<WebSocket>();
  expect_refused(Driver::create({}), "needs send and receive");
}

template <class Transport>
void expect_to_dial_again() {
  std::optional<Transport> listener = must(Transport::open("127.0.0.1:0"));
  const std::string address = "127.0.0.1:" + std::to_string(listener->port());
  Transport caller = must(Transport::open("127.0.0.1:0"));
  must(caller.add_peer(0, address));
  Node from{.driver = std::move(caller)};
  for (int life = 0; life < 2; ++life) {
    Node to{.driver = life == 0 ? std::move(*listener) : must(Transport::open(address))};
    poll_until([&] {
      from.send(*from.driver->address(0), {1});
      from.receive();
      to.receive();
      return !to.received.empty();
    });
    EXPECT_EQ(to.received[0], Bytes{1});
  }
}

TEST(Transports, ABrokenConnectionIsMadeAgain) {
  expect_to_dial_again<Enet>();
  expect_to_dial_again<WebSocket>();
}

}  // namespace
}  // namespace retcon::transports_test
