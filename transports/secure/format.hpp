// Packets and tokens, byte for byte. No struct here has padding, so each is read by copying it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <type_traits>

#include "retcon/secure.h"

namespace retcon::secure {

using View = std::span<const std::uint8_t>;
template <std::size_t Size>
using Bytes = std::array<std::uint8_t, Size>;
using Secret = Bytes<32>;
using PublicKey = Bytes<32>;
using Tag = Bytes<16>;

// The low `Size` bytes of a number, the lowest first.
template <class T, std::size_t Size = sizeof(T)>
struct Little {
  Bytes<Size> bytes{};

  Little() = default;
  Little(T value) {
    for (std::size_t i = 0; i < Size; ++i) {
      bytes[i] = static_cast<std::uint8_t>(static_cast<std::uint64_t>(value) >> 8 * i);
    }
  }
  operator T() const {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < Size; ++i) value |= std::uint64_t{bytes[i]} << 8 * i;
    return static_cast<T>(value);
  }
};

template <class T>
View view_of(const T& value) {
  static_assert(std::has_unique_object_representations_v<T>);
  return {reinterpret_cast<const std::uint8_t*>(&value), sizeof value};
}

// All but its last member, the tag.
template <class T>
View tagged_part_of(const T& packet) {
  return view_of(packet).first(sizeof packet - sizeof packet.tag);
}

template <class T>
std::optional<T> parse(View bytes) {
  if (bytes.size() != sizeof(T)) return std::nullopt;
  T value;
  std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
  return value;
}

// ---- Tokens ----

inline constexpr Bytes<4> token_magic{'R', 'T', 'C', 'T'};
inline constexpr std::uint8_t token_version = 1;

struct Grant {
  Little<std::uint64_t> room;
  Little<retcon_machine> machine;
  Little<std::uint64_t> user;
  Little<std::int64_t> issued_unix_s;
  Secret secret;
};

// The part of a token that its holder shows, and only the server can read.
struct Ticket {
  Little<std::int64_t> expires_unix_s;
  Bytes<24> nonce;
  Bytes<sizeof(Grant) + sizeof(Tag)> sealed_grant;
};

struct TokenLayout {
  Bytes<4> magic = token_magic;
  std::uint8_t version = token_version;
  Grant grant;
  Ticket ticket;
};
static_assert(sizeof(TokenLayout) == RETCON_TOKEN_BYTES);

// ---- Packets ----

// The high four bits are the version.
enum class Kind : std::uint8_t {
  key_hello = 0x11,
  token_hello = 0x12,
  challenge = 0x13,
  welcome = 0x14,
  datagram = 0x15,
  probe = 0x16,
  echo = 0x17
};

// Where a gate keeps a session.
using Slot = std::uint16_t;

// Only one who receives at an address can have its cookie.
struct Cookie {
  Little<std::int64_t> stamp_us;
  Tag tag;
};

struct Introduction {
  Little<Slot> sender_slot;
  PublicKey public_key;
  Cookie cookie;  // zeros at first
};

struct KeyHello {
  Kind kind = Kind::key_hello;
  Introduction introduction;
  Little<retcon_machine> from;
  Little<retcon_machine> to;
  Tag tag;
};

struct TokenHello {
  Kind kind = Kind::token_hello;
  Introduction introduction;
  Ticket ticket;
  Tag tag;
};

struct Challenge {
  Kind kind = Kind::challenge;
  Little<Slot> slot;
  Cookie cookie;
  Tag tag;
};

struct Welcome {
  Kind kind = Kind::welcome;
  Little<Slot> slot;
  Little<Slot> sender_slot;
  PublicKey public_key;
  Tag tag;
};

// Of a datagram or an echo. The encrypted bytes and a tag follow.
struct Header {
  Kind kind;
  Little<Slot> slot;
  Little<std::uint64_t, 3> sequence;
};
static_assert(sizeof(Header) + sizeof(Tag) == RETCON_SEAL_BYTES);

// Asks the other end of a session to echo `proof`, which only its new address is told.
using PathProof = Bytes<8>;
struct Probe {
  Kind kind = Kind::probe;
  Little<Slot> slot;
  PathProof proof;
  Bytes<12> tag;
};

// No reply to an unproven address is longer than what it answers.
static_assert(sizeof(Challenge) <= sizeof(KeyHello) && sizeof(Welcome) <= sizeof(KeyHello));
static_assert(sizeof(KeyHello) <= sizeof(TokenHello));
static_assert(sizeof(Probe) <= RETCON_SEAL_BYTES + 1);

template <class T>
void write(const T& message, const retcon_address& to, retcon_packet& packet) {
  packet.to = to;
  packet.size = sizeof message;
  std::memcpy(packet.bytes, &message, sizeof message);
}

}  // namespace retcon::secure
