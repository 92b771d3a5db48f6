// What passes between a running match and a machine that comes to it late.
#pragma once

#include <algorithm>
#include <array>

#include "base/types.hpp"

namespace retcon::core {

// Who is in the match, as one machine has it.
struct Standing {
  bool operator==(const Standing&) const = default;
  // Once that machine has been let in.
  [[nodiscard]] Standing with(Machine machine) const {
    Standing next = *this;
    next.gone.remove(machine);
    ++next.stints[machine];
    return next;
  }

  IdSet gone;
  // How often each has been let in since the start, which tells one of its stays from the next.
  std::array<std::int64_t, RETCON_MAX_PLAYER_MACHINES> stints{};
};

template <class Stream, class Message>
void describe_standing(Stream& stream, Message& standing, int machines) {
  stream.field(standing.gone, machines);
  for (int machine = 0; machine < machines; ++machine) stream.number(standing.stints[machine]);
}

// A piece of a state, or a call for pieces. A relay passes it on unread.
struct Errand {
  static constexpr std::int64_t piece_bytes = 768;
  static constexpr int window_pieces = 32;

  [[nodiscard]] std::int64_t size() const {
    return std::min(piece_bytes, packed_bytes - piece * piece_bytes);
  }

  Machine other = 0;          // as in a note
  std::uint32_t attempt = 0;  // the caller's name for this transfer
  bool is_piece = false;
  std::int64_t piece = 0;  // in a call: the first that is lacking

  bool has_all = false;
  std::uint32_t held = 0;  // bit n: the caller has piece + n

  std::int64_t raw_bytes = 0;
  std::int64_t packed_bytes = 0;
  std::array<std::uint8_t, piece_bytes> bytes;
};

template <class Stream, class Message>
void describe_errand(Stream& stream, Message& errand) {
  stream.field(errand.other, 6);
  stream.field(errand.attempt, 16);
  stream.flag(errand.is_piece);
  stream.number(errand.piece);
  if (!errand.is_piece) {
    stream.flag(errand.has_all);
    return stream.field(errand.held, Errand::window_pieces);
  }
  stream.number(errand.raw_bytes);
  stream.number(errand.packed_bytes);
  const bool is_sound = errand.piece < errand.packed_bytes && errand.packed_bytes <= INT32_MAX;
  stream.require(is_sound && errand.size() > 0);
  for (std::int64_t i = 0; is_sound && i < errand.size(); ++i)
    stream.field(errand.bytes[static_cast<std::size_t>(i)], 8);
}

}  // namespace retcon::core
