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
  // The mark, whose last byte is a version, and then one byte for each number below.
  static constexpr std::array<std::uint8_t, 5> mark{'R', 'T', 'G', 'I', 1};
  using Bytes = std::array<std::uint8_t, mark.size() + 3 + GGPO_MAX_PLAYERS>;

  [[nodiscard]] Bytes write() const {
    Bytes bytes{};
    auto next = std::ranges::copy(mark, bytes.begin()).out;
    for (const int number : {players, host, seat}) *next++ = static_cast<std::uint8_t>(number);
    for (const int machine : seating) *next++ = static_cast<std::uint8_t>(machine);
    return bytes;
  }

  // Creating the match checks the seating further.
  static std::optional<Invitation> read(std::span<const std::uint8_t> bytes) {
    if (bytes.size() != Bytes().size() || !std::ranges::equal(bytes.first(mark.size()), mark))
      return {};
    const std::span numbers = bytes.subspan(mark.size());
    Invitation invitation{numbers[0], numbers[1], numbers[2]};
    std::ranges::copy(numbers.subspan(3), invitation.seating.begin());
    const retcon_machine last_player = std::ranges::max(invitation.seating);
    if (invitation.host > last_player || invitation.seat <= last_player) return {};
    return invitation;
  }

  int players;
  retcon_machine host;
  retcon_machine seat;
  Seating seating;
};

}  // namespace retcon::ggpo
