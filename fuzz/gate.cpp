// Tokens, handshakes and sealed packets. A script is the network among five gates, and may also
// forge with the token's secret or the shared key, from docs/security.md alone.
#include <sodium.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>
#include <string>

#include "edits.hpp"
#include "retcon/secure.hpp"

namespace retcon::fuzz {
namespace {

using Span = std::span<const std::uint8_t>;
using Secret = std::array<std::uint8_t, 32>;

// A gate's place is also its first address. The others are spare addresses.
enum Place { host, guest, second_guest, first_peer, second_peer, gates, rogue = gates, places = 8 };
enum PacketKind { key_hello = 0x11, token_hello, challenge, welcome, datagram, probe, echo };
enum Move { seal, carry, replay, tamper, wait, restart, hang_up, roam, break_in, forge, moves };

Secret keyed_hash(Span key, std::string_view label, Span first = {}, Span second = {}) {
  Octets all{static_cast<std::uint8_t>(label.size())};
  all.insert(all.end(), label.begin(), label.end());
  for (const Span part : {first, second}) all.insert(all.end(), part.begin(), part.end());
  Secret hash;
  crypto_generichash(hash.data(), hash.size(), all.data(), all.size(), key.data(), key.size());
  return hash;
}

// A new token would be random, and a run would not repeat.
template <class T>
T read_sample(const std::string& name) {
  T sample{};
  std::ifstream file(SECURE_SAMPLES + name, std::ios::binary);
  require(file.read(reinterpret_cast<char*>(&sample), sizeof sample).good(), "a sample is there");
  return sample;
}

class Gates {
 public:
  Gates(const Key& key, const Token& token)
      : key_(key), token_(token), claims_(read_token(token).value()) {
    for (int place = 0; place < gates; ++place) start(place, token);
  }

  void move(Script& script) {
    const int kind = pick(script, moves);
    const int place = pick(script, gates);
    if (kind == seal) send_datagram(place, 5 * pick(script, 256));
    if (kind == carry && carried_ < wire_.size()) deliver(Flight(wire_[carried_++]));
    if ((kind == replay || kind == tamper) && !wire_.empty()) interfere(kind, place, script);
    if (kind == wait) now_us_ += std::int64_t{1} << pick(script, 34);
    if (kind == restart) start(place, script.ConsumeBool() ? damaged_token(script) : token_);
    if (kind == hang_up) ends_[place].gate->close(ends_[place].session);
    if (kind == roam) ends_[place].address = pick(script, places);
    if (kind == break_in) open_rogue_session();
    if (kind == forge) send_rogue_packet(script);
  }

  [[nodiscard]] std::size_t taken() const { return sealed_.size() - untaken_.size(); }

 private:
  struct Flight {
    int from;
    int to;
    Octets bytes;
  };
  struct End {
    std::optional<Gate> gate;
    Gate::Session session = 0;
    int address = 0;
  };

  static retcon_address at(int place) { return {{static_cast<std::uint8_t>(place)}}; }

  void start(int place, const Token& token) {
    const bool is_peer = place >= first_peer;
    End& end = ends_[place];
    end = {Gate::create({.max_sessions = 2,
                         .machine = place,
                         .shared_key = is_peer ? &key_ : nullptr,
                         .token_key = place == host ? &key_ : nullptr,
                         .insecure_seed = ++seeds_})
               .value(),
           0, place};
    const int other = first_peer + second_peer - place;
    if (is_peer) end.session = end.gate->connect(other, at(other)).value();
    if (!is_peer && place != host)
      end.session = end.gate->connect(RETCON_SERVER, at(host), &token).value_or(0);
  }

  Token damaged_token(Script& script) const {
    Octets bytes(std::begin(token_.bytes), std::end(token_.bytes));
    edit_bytes(bytes, script);
    bytes.resize(sizeof(Token));
    Token token;
    std::ranges::copy(bytes, token.bytes);
    const Result<Claims> claims = read_token(token);
    require(claims ? claims->machine >= 0 : !claims.error().message.empty(), "a token is read");
    return token;
  }

  // Each is unlike all before it.
  Octets new_datagram(std::size_t padding) {
    Octets bytes = test::Bits().put(sealed_.size(), 16).bytes;
    bytes.resize(2 + padding, 0xA5);
    untaken_.insert(bytes);
    return sealed_.emplace_back(bytes);
  }

  void post(int from, const Gate::Packet& packet) {
    require(packet.size <= sizeof packet.bytes, "a packet fits");
    wire_.push_back({from, packet.to.bytes[0], {packet.bytes, packet.bytes + packet.size}});
  }

  void send_datagram(int place, std::size_t padding) {
    End& end = ends_[place];
    Gate::Packet packet;
    if (end.gate->seal(end.session, new_datagram(padding), now_us_, packet))
      post(end.address, packet);
  }

  // Returns whether there was a reply, which is then the last on the wire.
  bool deliver(const Flight& flight) {
    const auto end = std::ranges::find(ends_, flight.to, &End::address);
    if (end == ends_.end()) return false;
    const Octets bytes = flight.bytes;  // with no spare capacity to hide a read past its end
    const Gate::Arrival arrival = end->gate->receive(at(flight.from), bytes, now_us_,
                                                     claims_.issued_unix_s + now_us_ / 1'000'000);
    if (arrival.verdict >= RETCON_GATE_MALFORMED)
      require(arrival.session == 0 && arrival.reply == nullptr, "a dropped packet has no effect");
    if (arrival.verdict == RETCON_GATE_DATAGRAM) {
      require(untaken_.erase({arrival.data, arrival.data + arrival.size}) == 1,
              "a datagram is one that was sealed, and is taken once");
    }
    if (arrival.verdict == RETCON_GATE_OPENED) end->session = arrival.session;
    if (arrival.session != 0 && end == ends_.begin() + host) {
      require(arrival.room == claims_.room && arrival.machine == claims_.machine &&
                  arrival.user == claims_.user,
              "a token opens only its own seat");
    }
    if (arrival.reply == nullptr) return false;
    // Those two are answered at the session's own address.
    require(arrival.reply->size <= bytes.size() || bytes[0] == challenge || bytes[0] == probe,
            "no reply to an unproven address is longer than its cause");
    post(flight.to, *arrival.reply);
    return true;
  }

  void interfere(int kind, int place, Script& script) {
    Flight flight = wire_[wire_.size() - 1 - pick(script, 256) % wire_.size()];
    const int detour = pick(script, 2 * places + 1);
    if (detour == 2 * places) flight.to = ends_[place].address;
    if (detour < places) flight.from = detour;
    if (kind == tamper) {
      edit_bytes(flight.bytes, script);
      if (script.ConsumeBool()) mend_tag(flight);
    }
    deliver(flight);
  }

  [[nodiscard]] Secret secret_for(const Flight& flight) const {
    if (flight.from != host && flight.to != host) return keyed_hash(key_.bytes, "shared");
    Secret secret;
    std::copy_n(token_.bytes + 33, secret.size(), secret.begin());
    return secret;
  }

  void mend_tag(Flight& flight) const {
    Octets& bytes = flight.bytes;
    if (bytes.size() <= 16) return;
    const Span tagged = Span(bytes).first(bytes.size() - 16);
    Secret tag = keyed_hash(secret_for(flight), "hello", tagged);
    for (const Flight& call : wire_) {
      if (bytes[0] <= token_hello || call.from != flight.to || call.bytes[0] > token_hello)
        continue;
      tag = keyed_hash(secret_for(flight), "reply", Span(call.bytes).subspan(3, 32), tagged);
    }
    std::copy_n(tag.begin(), 16, bytes.end() - 16);
  }

  // A handshake by hand, as the token's holder, gives the key to seal anything.
  void open_rogue_session() {
    Secret public_key;
    Secret secret_key;
    crypto_kx_seed_keypair(public_key.data(), secret_key.data(),
                           Secret{static_cast<std::uint8_t>(++seeds_), 1}.data());
    Flight hello{rogue, host, Octets(183)};
    hello.bytes[0] = token_hello;
    std::ranges::copy(public_key, &hello.bytes[3]);
    std::copy(token_.bytes + 65, std::end(token_.bytes), &hello.bytes[59]);
    for (const int expected : {challenge, welcome}) {
      mend_tag(hello);
      if (!deliver(hello) || wire_.back().bytes[0] != expected) return;
      std::copy_n(&wire_.back().bytes[3], 24, &hello.bytes[35]);
    }
    const Octets& reply = wire_.back().bytes;
    Secret to_host;
    Secret from_host;
    if (crypto_kx_client_session_keys(from_host.data(), to_host.data(), public_key.data(),
                                      secret_key.data(), &reply[5]) != 0)
      return;
    rogue_key_ = keyed_hash(secret_for(hello), "packets", to_host);
    rogue_slot_ = reply[3] | reply[4] << 8;
  }

  void send_rogue_packet(Script& script) {
    const bool is_echo = script.ConsumeBool();
    rogue_sequence_ += edgy_number(script);
    Octets content = new_datagram(pick(script, 256) * (is_echo ? 1 : 5));
    if (is_echo && !wire_.empty() && wire_.back().bytes[0] == probe)
      content.assign(&wire_.back().bytes[3], &wire_.back().bytes[11]);
    test::Bits header;
    header.put(is_echo ? echo : datagram, 8).put(rogue_slot_, 16).put(rogue_sequence_, 24);
    Octets packet = header.bytes;
    packet.resize(content.size() + RETCON_SEAL_BYTES);
    const Octets nonce = test::Bits().put(0, 32).put(rogue_sequence_, 64).bytes;
    crypto_aead_chacha20poly1305_ietf_encrypt(&packet[6], nullptr, content.data(), content.size(),
                                              header.bytes.data(), 6, nullptr, nonce.data(),
                                              rogue_key_.data());
    deliver({rogue + pick(script, 2), host, packet});
  }

  Key key_;
  Token token_;
  Claims claims_;
  std::array<End, gates> ends_;
  std::uint64_t seeds_ = 0;
  std::int64_t now_us_ = 0;
  std::vector<Flight> wire_;
  std::size_t carried_ = 0;
  std::vector<Octets> sealed_;
  std::set<Octets> untaken_;
  Secret rogue_key_{};
  int rogue_slot_ = 0;
  std::uint64_t rogue_sequence_ = 0;
};

// A handshake and a datagram, and another from a new address.
Octets conversation(std::uint8_t caller) {
  Octets script;
  const auto talk = [&](int packets) {
    script.insert(script.end(), {seal, caller, 1});
    for (; packets > 0; --packets) script.insert(script.end(), {carry, 0});
  };
  talk(4);
  talk(1);
  script.insert(script.end(), {wait, 0, 19, roam, caller, places - 1});
  talk(3);
  return script;
}

}  // namespace

Target gate_target() {
  const auto play = [key = read_sample<Key>("sample.key"),
                     token = read_sample<Token>("version-1.token")](Script& script) {
    Gates network(key, token);
    for (int left = 100; left > 0 && script.remaining_bytes() > 0; --left) network.move(script);
    return network.taken();
  };
  std::vector<Octets> seeds{
      conversation(guest), conversation(first_peer), {break_in, 0, forge, 0, 0, 0, 0, 1, 0}};
  for (Octets& seed : seeds) {
    std::ranges::reverse(seed);
    Script script(seed.data(), seed.size());
    require(play(script) > 0, "each seed gets a datagram through");
  }
  return {play, seeds};
}

}  // namespace retcon::fuzz
