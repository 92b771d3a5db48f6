#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "ggponet.h"
#include "retcon/retcon.h"

namespace retcon::ggpo {

struct Shape {
  [[nodiscard]] bool is_valid() const {
    return players >= 1 && players <= GGPO_MAX_PLAYERS && input_bytes >= 1 &&
           input_bytes <= RETCON_MAX_INPUT_BYTES;
  }

  int players;
  int input_bytes;
};

// All players' inputs for one frame, as the game takes them.
struct Inputs {
  [[nodiscard]] std::span<std::byte> of(int player, const Shape& shape) {
    return std::span(bytes).subspan(player * shape.input_bytes, shape.input_bytes);
  }

  std::array<std::byte, GGPO_MAX_PLAYERS * RETCON_MAX_INPUT_BYTES> bytes{};
  int disconnect_flags = 0;
};

}  // namespace retcon::ggpo
