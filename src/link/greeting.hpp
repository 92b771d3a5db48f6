// The datagram that opens a link.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "base/message.hpp"
#include "schema/fingerprint.hpp"
#include "wire/bits.hpp"

namespace retcon::core {

inline constexpr std::int64_t wire_version = 1;

// What two machines must agree on.
enum Term : std::uint8_t {
  term_wire_version,
  term_game_name,
  term_game_version,
  term_game_settings,
  term_input_schema,
  term_state_schema,
  term_tick_rate,
  term_mode,
  term_players,
  term_seating,
  term_spectators,
  term_start_tick,
  term_ticks,
  term_host,               // only where there is one: 0 without migration, else Reign::lineage
  term_snapshot_interval,  // these two only in server mode
  term_message_buffer,
  term_count
};
using Terms = std::array<std::int64_t, term_count>;

// `term_count` if there is none.
Term first_difference(const Terms& ours, const Terms& theirs);
inline bool is_of_schema(Term term) {
  return term == term_input_schema || term == term_state_schema;
}
const char* name_of_term(Term term);
// Names the first difference, which there must be.
Message compare_terms(const Terms& ours, const Terms& theirs, Machine other);

struct Greeting {
  Machine from = 0;
  Machine to = 0;
  std::uint64_t nonce = 0;
  std::uint64_t echo = 0;  // the last nonce heard from `to`, or 0
  std::uint32_t count = 0;
  bool settled = false;  // the sender has accepted or refused `to`, and needs no answer
  Terms terms{};         // of another wire version, only that is read
  // Of the sender's declaration. Only for a proven address whose schema differs, as it is large.
  std::size_t outline_size = 0;
  std::array<std::uint16_t, Outline::max_parts> outline{};
};

inline bool is_greeting(std::span<const std::uint8_t> datagram) { return datagram[0] == 'R'; }
// Returns the size.
int write_greeting(const Greeting& greeting, PacketBuffer& packet);
std::optional<Greeting> read_greeting(const PacketBuffer& packet, int size);

}  // namespace retcon::core
