// Gates in memory, whose packets a test carries by hand.
#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <cstdint>
#include <cstring>
#include <tuple>
#include <vector>

#include "retcon/secure.hpp"

namespace retcon::secure_test {

extern std::atomic<std::size_t> allocations;

using Bytes = std::vector<std::uint8_t>;

inline constexpr Key studio_key{{1, 2, 3}};
inline constexpr Key other_key{{4, 5, 6}};
inline constexpr std::int64_t issue_s = 1'800'000'000;
inline const Bytes greeting{'h', 'e', 'l', 'l', 'o', ' ', 't', 'h', 'e', 'r', 'e'};

inline retcon_address at(std::uint32_t place) {
  retcon_address address{};
  std::memcpy(address.bytes, &place, sizeof place);
  return address;
}

inline std::uint32_t place_of(const retcon_address& address) {
  std::uint32_t place = 0;
  std::memcpy(&place, address.bytes, sizeof place);
  return place;
}

inline Token token_for(std::uint64_t room, retcon_machine machine,
                       std::int64_t issued_s = issue_s) {
  return issue_token(studio_key, {room, machine, 77, issued_s, issued_s + 30}).value();
}

struct Sent {
  Bytes bytes;  // empty if there was nothing
  std::uint32_t from = 0;
  std::uint32_t to = 0;
};

struct Heard : Gate::Arrival {
  Bytes datagram;
  Sent answer;
};

struct End {
  Gate gate;
  std::uint32_t place;
  Gate::Session session = 0;  // the latest that it made or opened
  std::int64_t now_us = 0;
  std::int64_t unix_s = issue_s;

  [[nodiscard]] Sent sent(const Gate::Packet& packet) const {
    return {{packet.bytes, packet.bytes + packet.size}, place, place_of(packet.to)};
  }

  Sent seal(const Bytes& datagram = greeting) {
    Gate::Packet packet{};
    gate.seal(session, datagram, now_us, packet);
    return sent(packet);
  }

  Heard take(const Sent& packet) { return take_from(packet.from, packet); }
  Heard take_from(std::uint32_t from, const Sent& packet) {
    Heard heard{gate.receive(at(from), packet.bytes, now_us, unix_s)};
    heard.datagram.assign(heard.data, heard.data + heard.size);
    if (heard.reply != nullptr) heard.answer = sent(*heard.reply);
    if (heard.verdict == RETCON_GATE_OPENED) session = heard.session;
    return heard;
  }
};

inline constexpr std::uint32_t host_place = 1000;

inline End host(int max_sessions = 4, const Key& key = studio_key) {
  return {Gate::create({.max_sessions = max_sessions, .token_key = &key}).value(), host_place};
}

inline End guest(const Token& token, std::uint32_t place = 1) {
  End end{Gate::create({.max_sessions = 1}).value(), place};
  end.session = end.gate.connect(RETCON_SERVER, at(host_place), &token).value();
  return end;
}

// Machine m is at place m.
inline End peer(retcon_machine machine, const Key& key = studio_key, std::uint64_t seed = 0) {
  return {Gate::create(
              {.max_sessions = 2, .machine = machine, .shared_key = &key, .insecure_seed = seed})
              .value(),
          static_cast<std::uint32_t>(machine)};
}

inline End calling(End end, retcon_machine other) {
  end.session = end.gate.connect(other, at(other)).value();
  return end;
}

// Carries a packet and the replies to it. Returns them all.
inline std::vector<Sent> converse(End& first, End& second, Sent packet) {
  std::vector<Sent> packets;
  while (!packet.bytes.empty()) {
    packets.push_back(packet);
    packet = (packets.size() % 2 == 1 ? second : first).take(packet).answer;
  }
  return packets;
}

inline std::vector<Sent> shake(End& caller, End& answerer) {
  return converse(caller, answerer, caller.seal());
}

inline bool carries(End& from, End& to) {
  const Sent packet = from.seal();
  return packet.to == to.place && to.take(packet).datagram == greeting;
}

inline bool talk(End& a, End& b) { return carries(a, b) && carries(b, a); }

inline void pass_ms(std::int64_t ms, End& a, End& b) {
  a.now_us += ms * 1000;
  b.now_us += ms * 1000;
}

}  // namespace retcon::secure_test
