#include "schema/input_layout.hpp"

#include <algorithm>

#include "base/memory.hpp"
#include "schema/payloads.hpp"
#include "schema/scalar.hpp"
#include "wire/bits.hpp"

namespace retcon::core {
namespace {

static_assert(InputLayout::rider_header_bytes + RETCON_MAX_REQUEST_BYTES <= RETCON_MAX_INPUT_BYTES);

std::uint32_t rider_bytes_of(const retcon_game& game) {
  std::uint32_t bytes = 0;
  for (std::uint32_t i = 0; i < game.request_type_count; ++i) {
    const auto lanes =
        static_cast<std::uint32_t>(encoded_bits(read_request_type(game, i)) + 31) / 32;
    bytes = std::max(bytes, InputLayout::rider_header_bytes + 4 * lanes);
  }
  return bytes;
}

}  // namespace

InputLayout::InputLayout(const retcon_game& game, bool has_riders)
    : size_bytes_(game.input_size),
      rider_bytes_(has_riders ? rider_bytes_of(game) : 0),
      words_(static_cast<int>(round_up(rider_offset() + rider_bytes_, sizeof(InputWord)) /
                              sizeof(InputWord))) {
  for (std::uint32_t i = 0; i < game.input_field_count; ++i) {
    add_field(read_field(game.input_fields, i));
  }
  for (std::uint32_t at = 0; at < rider_bytes_; at += 4)
    lanes_[lane_count_++] = {static_cast<std::uint8_t>(rider_offset() + at), 0, 32, 5, ~0U};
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
                    static_cast<std::uint8_t>(bits), static_cast<std::uint8_t>(width_of(bits - 1)),
                    static_cast<std::uint32_t>(low_bits(bits))};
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
