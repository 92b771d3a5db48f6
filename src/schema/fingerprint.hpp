#pragma once

#include <cstdint>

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

Fingerprint fingerprint_of(const retcon_game& game, const Setting& setting);

}  // namespace retcon::core
