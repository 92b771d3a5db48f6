#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>

namespace retcon::ggpo {

// GGPO never compares players' numbers, so each of two machines may take its own player for the
// first. Until they meet, each says which machine it is, and in a clash the higher lot gives way.
struct Claim {
  // The mark, whose last byte is a version, and then the machine and the lot.
  static constexpr std::array<std::uint8_t, 5> mark{'R', 'T', 'G', 'C', 1};
  using Lot = std::array<std::uint8_t, 4>;
  using Bytes = std::array<std::uint8_t, mark.size() + 1 + sizeof(Lot)>;

  [[nodiscard]] Bytes write() const {
    Bytes bytes{};
    auto next = std::ranges::copy(mark, bytes.begin()).out;
    *next++ = static_cast<std::uint8_t>(machine);
    std::ranges::copy(lot, next);
    return bytes;
  }

  static std::optional<Claim> read(std::span<const std::uint8_t> bytes) {
    if (bytes.size() != Bytes().size() || !std::ranges::equal(bytes.first(mark.size()), mark))
      return {};
    Claim claim{bytes[mark.size()]};
    std::ranges::copy(bytes.last(sizeof(Lot)), claim.lot.begin());
    return claim;
  }

  int machine;
  Lot lot;
};

}  // namespace retcon::ggpo
