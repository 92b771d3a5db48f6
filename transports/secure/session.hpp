// What a gate knows of one seat.
#pragma once

#include <cstdint>
#include <optional>

#include "cipher.hpp"

namespace retcon::secure {

// Before any time that a caller may give.
inline constexpr std::int64_t long_ago_us = -(std::int64_t{1} << 62) - (std::int64_t{1} << 40);

struct Seat {
  std::uint64_t room = 0;
  retcon_machine machine = 0;

  bool operator==(const Seat&) const = default;
};

// A handshake that this end has begun.
struct Call {
  KeyPair keys;
  Secret secret;
  std::optional<Ticket> ticket = {};
  std::optional<Cookie> cookie = {};
  std::int64_t challenged_us = long_ago_us;
  std::int64_t hello_us = long_ago_us;
  int hellos = 0;
  bool challenged_from_address = false;
  bool committed = false;       // the cookie has gone out, so the other end may have new keys
  bool took_last_turn = false;  // the latest datagram gave way to a hello
};

// One that it has answered, kept in case the welcome is lost.
struct Answer {
  PublicKey caller_key;
  Welcome welcome;
};

struct Session {
  retcon_address address{};
  Slot remote_slot = 0;
  std::uint64_t user = 0;
  std::optional<std::int64_t> issued_unix_s = {};  // of the token that the other end showed
  std::int64_t expires_unix_s = 0;
  bool by_shared_key = false;
  std::optional<Cipher> cipher = {};
  std::optional<Call> call = {};
  std::optional<Answer> answer = {};
  std::int64_t heard_at_address_us = long_ago_us;
  std::optional<std::int64_t> unanswered_since_us = {};

  // Resetting an optional would leave its bytes behind.
  void end_call() {
    if (call) wipe(*call);
    call.reset();
  }
  void clear() {
    wipe(*this);
    *this = {};
  }
};

}  // namespace retcon::secure
