// Keys, tokens and gates for C++. It needs neither exceptions nor RTTI. Link retcon::secure.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "retcon/result.hpp"
#include "retcon/secure.h"

namespace retcon {

// The C function of the same name in secure.h describes each call.
using Key = retcon_key;
using Token = retcon_token;
using Claims = retcon_claims;

inline Result<Key> generate_key() { return detail::produced<Key>(retcon_key_generate); }

inline Result<Token> issue_token(const Key& key, const Claims& claims) {
  return detail::produced<Token>(retcon_token_issue, &key, &claims);
}

inline Result<Claims> read_token(const Token& token) {
  return detail::produced<Claims>(retcon_token_read, &token);
}

class Gate {
 public:
  using Session = retcon_session;
  using Packet = retcon_packet;
  using Arrival = retcon_gate_arrival;

  // It fills in `struct_size`.
  static Result<Gate> create(retcon_gate_options options) {
    options.struct_size = sizeof options;
    return detail::produced<retcon_gate*>(retcon_gate_create, &options).map([](retcon_gate* made) {
      return Gate(made);
    });
  }

  Result<Session> connect(retcon_machine machine, const retcon_address& address,
                          const Token* token = nullptr) {
    return detail::produced<Session>(retcon_gate_connect, handle(), machine, &address, token);
  }

  [[nodiscard]] Session find(std::uint64_t room, retcon_machine machine) const {
    return retcon_gate_find(handle(), room, machine);
  }
  void close(Session session) { retcon_gate_close(handle(), session); }

  bool seal(Session session, std::span<const std::uint8_t> datagram, std::int64_t now_us,
            Packet& packet) {
    return retcon_gate_seal(handle(), session, datagram.data(), datagram.size(), now_us, &packet);
  }

  Arrival receive(const retcon_address& from, std::span<const std::uint8_t> packet,
                  std::int64_t now_us, std::int64_t unix_s) {
    return *retcon_gate_receive(handle(), &from, packet.data(), packet.size(), now_us, unix_s);
  }

  // For the C API. The Gate keeps ownership.
  [[nodiscard]] retcon_gate* handle() const { return gate_.get(); }

 private:
  struct Destroy {
    void operator()(retcon_gate* gate) const { retcon_gate_destroy(gate); }
  };

  explicit Gate(retcon_gate* gate) : gate_(gate) {}

  std::unique_ptr<retcon_gate, Destroy> gate_;
};

}  // namespace retcon
