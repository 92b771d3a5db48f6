#include "schema/input_layout.hpp"

#include <algorithm>

#include "base/memory.hpp"
#include "schema/scalar.hpp"
#include "wire/bits.hpp"

namespace retcon::core {

InputLayout::InputLayout(const retcon_game& game)
    : size_bytes_(game.input_size),
      words_(static_cast<int>(round_up(size_bytes_, sizeof(InputWord)) / sizeof(InputWord))) {
  for (std::uint32_t i = 0; i < game.input_field_count; ++i) {
    add_field(read_field(game.input_fields, i));
  }
}

void InputLayout::add_field(const retcon_field& field) {
  const bool momentary = (field.flags & RETCON_FIELD_MOMENTARY) != 0;
  const std::uint32_t scalar_bytes = size_of(field.scalar);
  const std::uint32_t lane_bytes = std::min(scalar_bytes, 4U);
  const int bits = field.scalar == RETCON_BOOL ? 1 : static_cast<int>(lane_bytes * 8);
  for (std::uint32_t at = 0; at < size_of(field); at += lane_bytes) {
    const std::uint32_t offset = field.offset + at;
    const std::uint32_t window = std::min<std::uint32_t>(offset, words_ * 8 - 4);
    const Lane lane{static_cast<std::uint8_t>(window),
                    static_cast<std::uint8_t>((offset - window) * 8),
                    static_cast<std::uint8_t>(bits), static_cast<std::uint32_t>(low_bits(bits))};
    lanes_[lane_count_++] = lane;
    lane.toggle(declared_.data(), lane.mask);
    if ((field.flags & RETCON_FIELD_TRIGGER) != 0) {
      lane.toggle(triggers_.data(), lane.mask);
      if (momentary) lane.toggle(tapped_triggers_.data(), lane.mask);
    }
    if (!momentary) {
      lane.toggle(held_.data(), lane.mask);
    } else if (at % scalar_bytes == 0) {
      momentary_[momentary_count_++] = {static_cast<std::uint8_t>(offset),
                                        static_cast<std::uint8_t>(scalar_bytes)};
    }
  }
}

void InputLayout::keep_momentary(const InputValue& earlier, InputValue& input) const {
  for (const Extent scalar : std::span(momentary_.data(), momentary_count_)) {
    std::uint8_t* now = reinterpret_cast<std::uint8_t*>(input.data()) + scalar.offset;
    if (std::all_of(now, now + scalar.size, [](std::uint8_t byte) { return byte == 0; })) {
      std::memcpy(now, reinterpret_cast<const std::uint8_t*>(earlier.data()) + scalar.offset,
                  scalar.size);
    }
  }
}

}  // namespace retcon::core
