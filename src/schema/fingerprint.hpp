#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/memory.hpp"
#include "base/message.hpp"
#include "schema/rules.hpp"

namespace retcon::core {

// Hashes of a declaration, for the handshake. Offsets and padding play no part, so the same game
// has the same fingerprint in any language and on any platform.
struct Fingerprint {
  std::uint32_t name;
  std::uint32_t settings;
  std::uint32_t input;
  std::uint32_t state;
};

// A short hash and a name for each part that the fingerprint covers, to say where two differ.
class Outline {
 public:
  static constexpr std::size_t max_parts = 480;  // as many as fit in a greeting

  Outline(const retcon_game& game, const Setting& setting, Memory& memory);

  void add(std::uint16_t hash, const Message& name);
  [[nodiscard]] std::span<const std::uint16_t> hashes() const { return hashes_; }
  // The first of ours that `theirs` does not have in its place, or null.
  [[nodiscard]] const char* first_difference(std::span<const std::uint16_t> theirs) const;

 private:
  std::size_t count_ = 0;
  std::span<std::uint16_t> hashes_;
  std::span<std::array<char, 72>> names_;
};

Fingerprint fingerprint_of(const retcon_game& game, const Setting& setting,
                           Outline* outline = nullptr);

}  // namespace retcon::core
