// All of a packet but its number, its inputs and its tag.
#pragma once

#include <array>
#include <cstdint>

#include "link/greeting.hpp"
#include "link/link.hpp"
#include "pacing/auto_delay.hpp"
#include "pacing/time_sync.hpp"
#include "replicate/audit.hpp"
#include "replicate/roster.hpp"

namespace retcon::core {

// What two machines that step the game tell each other now and then. A relay passes it on unread.
struct Note {
  Machine other = 0;  // through a relay: whom it is for, then whom it is from
  bool has_lead = false;
  Lead::Report lead = 0;
  // How often the sender has taken a state in place of its own, and has heard that the receiver
  // has.
  std::int64_t revision = 0;
  std::int64_t heard_revision = 0;
  Claim claim;
};

enum class Farewell : std::uint8_t {
  leaving,   // the sender goes
  dropped,   // the sender plays on without the receiver
  expelled,  // the peers have agreed to
  gave_up    // the sender's handshake has failed
};

// How often a client has had to correct some fields, since it last said.
struct CorrectionReport {
  static constexpr int count_bits = 3;
  static constexpr int corrections_bits = 10;

  struct Item {
    std::int64_t field;  // its number among those that telemetry is kept for
    std::int64_t corrections;
  };

  std::size_t count = 0;
  std::array<Item, (1 << count_bits) - 1> items;
};

struct Packet {
  enum Part : std::uint16_t {
    echo_part = 1 << 0,
    notes_part = 1 << 1,
    // The rest are rare, and share one bit when none is there.
    distance_part = 1 << 2,
    lobby_part = 1 << 3,  // the sender has not started
    roster_part = 1 << 4,
    farewell_part = 1 << 5,
    done_flag = 1 << 6,        // the sender needs nothing more
    heard_done_flag = 1 << 7,  // it knows that the receiver needs nothing more
    no_inputs_flag = 1 << 8,
    corrections_part = 1 << 9,
    welcome_part = 1 << 10,  // the match has started without the receiver
    plea_part = 1 << 11,     // the sender asks to be let in
    errand_part = 1 << 12
  };
  static constexpr int common_parts = 2;
  static constexpr int rare_parts = 11;
  static constexpr int note_count_bits = 4;
  static constexpr int max_notes = (1 << note_count_bits) - 1;
  // Even in a dispute, notes leave most of a packet to the inputs.
  static constexpr int max_disputed_notes = 2;

  [[nodiscard]] bool has(Part part) const { return (parts & part) != 0; }
  [[nodiscard]] bool has_rare_parts() const { return parts >> common_parts != 0; }
  void add(Part part) { parts |= part; }
  void clear() {
    parts = note_count = disputed_notes = 0;
    refused_term = term_count;
  }

  [[nodiscard]] bool has_room_for_note(bool disputed) const {
    return note_count < max_notes && (!disputed || disputed_notes < max_disputed_notes);
  }
  [[nodiscard]] bool has_room_for_errand() const {
    return disputed_notes == 0 && !has(roster_part);
  }
  Note& add_note(bool disputed) {
    add(notes_part);
    disputed_notes += disputed ? 1 : 0;
    return notes[note_count++];
  }

  int parts = 0;
  Link::Echo echo;
  Distance distance;  // from a relay to the furthest player other than the receiver
  bool ready = false;
  bool counting_down = false;
  Micros start_in_us = 0;
  Farewell farewell = Farewell::leaving;
  Term refused_term = term_count;  // why the sender gave up; term_count for a timeout
  CorrectionReport corrections;
  RosterReport roster;
  // For the players of roster.gone: where the inputs passed on begin, or `never`.
  std::array<Tick, RETCON_MAX_PLAYERS> forward_from;
  int note_count = 0;
  int disputed_notes = 0;
  std::array<Note, max_notes> notes;
  Standing standing;  // of a welcome or a plea
  bool is_over = false;
  Errand errand;
};

// `relayed` says that notes name a machine.
void write_parts(BitWriter& writer, const Packet& packet, const Seating& seating, bool relayed);
void read_parts(BitReader& reader, Packet& packet, const Seating& seating, bool relayed);
// The same, for server mode, where a packet seldom has a part other than an echo.
void write_server_parts(BitWriter& writer, const Packet& packet, const Seating& seating);
void read_server_parts(BitReader& reader, Packet& packet, const Seating& seating);

// For a packet without any. `first_byte` is the one that its parts would start in, at the lowest
// bit.
constexpr bool has_parts(std::uint8_t first_byte) { return (first_byte & 1) != 0; }
inline void write_no_parts(BitWriter& writer) { writer.flag(false); }
inline void read_no_parts(BitReader& reader) { reader.read(1); }

}  // namespace retcon::core
