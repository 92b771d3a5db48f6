#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "feed.hpp"

namespace retcon::ggpo {

// A GGPO spectator knows only its host's address. Its host tells it the rest of a match's options.
struct Invitation {
  // The mark, whose last byte is a version, and then one byte for each number below, but
  // four for the timeout, lowest first.
  static constexpr std::array<std::uint8_t, 5> mark{'R', 'T', 'G', 'I', 1};
  using Bytes = std::array<std::uint8_t, mark.size() + 4 + GGPO_MAX_PLAYERS + 4>;

  [[nodiscard]] Bytes write() const {
    Bytes bytes{};
    auto next = std::ranges::copy(mark, bytes.begin()).out;
    for (const int number : {players, host, seat, seating.is_swapped ? 1 : 0})
      *next++ = static_cast<std::uint8_t>(number);
    for (const int machine : seating.machines) *next++ = static_cast<std::uint8_t>(machine);
    for (const int shift : {0, 8, 16, 24}) *next++ = static_cast<std::uint8_t>(timeout_ms >> shift);
    return bytes;
  }

  // Creating the match checks the seating further.
  static std::optional<Invitation> read(std::span<const std::uint8_t> bytes) {
    if (bytes.size() != Bytes().size() || !std::ranges::equal(bytes.first(mark.size()), mark))
      return {};
    const std::span numbers = bytes.subspan(mark.size());
    Invitation invitation{numbers[0], numbers[1], numbers[2], {.is_swapped = numbers[3] != 0}};
    std::ranges::copy(numbers.subspan(4, GGPO_MAX_PLAYERS), invitation.seating.machines.begin());
    for (int i = 0; i < 4; ++i) invitation.timeout_ms |= numbers.last(4)[i] << (8 * i);
    if (invitation.timeout_ms < 0 || (invitation.seating.is_swapped && invitation.players != 2))
      return {};
    const retcon_machine last_player = std::ranges::max(invitation.seating.machines);
    if (invitation.host > last_player || invitation.seat <= last_player) return {};
    return invitation;
  }

  int players;
  retcon_machine host;
  retcon_machine seat;
  Seating seating;
  int timeout_ms;  // the host's
};

}  // namespace retcon::ggpo
