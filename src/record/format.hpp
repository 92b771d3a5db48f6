// The parts of a recording's file. docs/recordings.md has the whole format.
#pragma once

#include <array>

#include "record/key_frame.hpp"
#include "retcon/recording.h"
#include "schema/fingerprint.hpp"

namespace retcon::core {

// The first byte and the line ending show a transfer that took the file for text.
inline constexpr std::array<std::uint8_t, 8> recording_magic{0x89, 'R',  'C',  'O',
                                                             'N',  '\r', '\n', 0x1A};
inline constexpr std::size_t preamble_bytes = recording_magic.size() + sizeof(std::uint32_t);

// It is followed by `packed_bytes`: a Zstandard frame, and then zeros if that is very short.
struct Chunk {
  enum class Kind : std::uint32_t { heading = 1, key, changes, ticks, log, end };

  // So that a small file cannot ask for much memory or time.
  static constexpr std::uint32_t max_ratio = 256;
  // A chunk of ticks or changes ends with the tick that takes it past this.
  static constexpr std::size_t full_bytes = 64 << 10;
  static constexpr std::size_t max_heading_bytes = 2 << 20;
  static constexpr std::size_t max_log_bytes = 256 << 10;
  static constexpr std::size_t max_tick_bytes = 1 << 28;

  void seal(Bytes packed);
  [[nodiscard]] bool is_sealed() const;
  [[nodiscard]] bool seals(Bytes packed) const;
  [[nodiscard]] Tick end() const { return first + count; }

  Kind kind;
  std::uint32_t count;  // of ticks; in the last chunk, the match's phase
  Tick first;
  std::uint32_t raw_bytes;
  std::uint32_t packed_bytes;
  std::uint32_t packed_checksum;
  std::uint32_t checksum;  // of the members above
};
static_assert(sizeof(Chunk) == 32);

// What the first chunk says of the match. The catalogue follows it.
struct Heading {
  const char* game;
  std::uint32_t game_version;
  std::uint64_t game_settings;
  Fingerprint fingerprint;
  const char* notes;
  retcon_mode mode;
  Machine machine;
  int players;
  int tick_rate;
  retcon_tick start_tick;
  retcon_tick ticks;  // or 0
  int prediction_ticks;
  int snapshot_every_ticks;
};

template <class Stream, class Message>
void describe_heading(Stream& stream, Message& heading) {
  stream.text(heading.game, RETCON_MAX_NAME_BYTES);
  stream.number(heading.game_version, heading.game_settings);
  stream.raw(heading.fingerprint.input, heading.fingerprint.state);
  stream.text(heading.notes, RETCON_MAX_NOTES_BYTES);
  stream.number(heading.mode, heading.machine, heading.players, heading.tick_rate,
                heading.start_tick, heading.ticks, heading.prediction_ticks,
                heading.snapshot_every_ticks);
  const auto within = [&](std::int64_t value, std::int64_t low, std::int64_t high) {
    stream.require(value >= low && value <= high);
  };
  within(heading.mode, RETCON_MODE_PEERS, RETCON_MODE_SERVER);
  within(heading.machine, RETCON_SERVER, RETCON_MAX_CLIENTS);
  within(heading.players, 1,
         heading.mode == RETCON_MODE_SERVER ? RETCON_MAX_CLIENTS : RETCON_MAX_PLAYERS);
  within(heading.tick_rate, 1, RETCON_MAX_TICK_RATE);
  within(heading.start_tick, 0, RETCON_MAX_TICK);
  within(heading.ticks, 0, RETCON_MAX_TICK);
  within(heading.prediction_ticks, 0, RETCON_MAX_PREDICTION_TICKS);
  within(heading.snapshot_every_ticks, 1, RETCON_MAX_PREDICTION_TICKS);
}

// Empty if both are of the same game. The two names say whose each is.
Message compare_games(const Heading& first, const char* first_name, const Heading& other,
                      const char* other_name);

}  // namespace retcon::core
