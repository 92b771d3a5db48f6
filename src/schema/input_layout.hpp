#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <span>

#include "retcon/retcon.h"

namespace retcon::core {

// An input is kept as the game's own struct, in whole words, with its undeclared bytes zeroed.
// So inputs compare and copy by words, and a step reads them in place.
using InputWord = std::uint64_t;
// Among peers a request follows the struct.
struct alignas(64) InputValue
    : std::array<InputWord, 2 * RETCON_MAX_INPUT_BYTES / sizeof(InputWord)> {};

// One scalar of an input, or half of a 64-bit one.
struct Lane {
  std::uint8_t window;  // offset of four bytes that hold it and lie within the input's words
  std::uint8_t shift;
  std::uint8_t bits;
  std::uint8_t index_bits;  // enough to number those
  std::uint32_t mask;

  [[nodiscard]] std::uint32_t get(const InputWord* input) const {
    std::uint32_t bytes;
    std::memcpy(&bytes, reinterpret_cast<const std::uint8_t*>(input) + window, sizeof bytes);
    return bytes >> shift & mask;
  }

  // Exclusive-or, so that setting a lane needs no mask.
  void toggle(InputWord* input, std::uint32_t change) const {
    std::uint8_t* at = reinterpret_cast<std::uint8_t*>(input) + window;
    std::uint32_t bytes;
    std::memcpy(&bytes, at, sizeof bytes);
    bytes ^= change << shift;
    std::memcpy(at, &bytes, sizeof bytes);
  }
};

class InputLayout {
 public:
  static constexpr std::uint32_t rider_header_bytes = 16;

  // `has_riders`: the game's requests travel in its inputs, as lanes that only `lanes` has.
  InputLayout(const retcon_game& game, bool has_riders);

  [[nodiscard]] int words() const { return words_; }
  [[nodiscard]] std::uint32_t size_bytes() const { return size_bytes_; }
  [[nodiscard]] std::uint32_t stride_bytes() const {
    return static_cast<std::uint32_t>(words_ * sizeof(InputWord));
  }
  [[nodiscard]] std::uint32_t rider_offset() const { return (size_bytes_ + 3) / 4 * 4; }
  [[nodiscard]] std::uint32_t rider_bytes() const { return rider_bytes_; }
  [[nodiscard]] std::span<const Lane> lanes() const { return {lanes_.data(), lane_count_}; }

  void copy_declared(const InputWord* from, InputWord* to) const { copy(from, declared_, to); }
  // Leaves the momentary fields zero.
  void copy_held(const InputWord* from, InputWord* to) const { copy(from, held_, to); }
  // Puts back into `input` each momentary field that is zero there and set in `earlier`.
  void keep_momentary(const InputValue& earlier, InputValue& input) const;

  [[nodiscard]] bool pulls_trigger(const InputWord* input) const {
    return has_any(input, triggers_);
  }
  // One that is momentary.
  [[nodiscard]] bool taps_trigger(const InputWord* input) const {
    return has_any(input, tapped_triggers_);
  }

  // Most inputs are one word, for which this costs no loop.
  template <class Call>
  void for_each_word(Call call) const {
    call(0);
    if (words_ == 1) [[likely]]
      return;
    for (int i = 1; i < words_; ++i) call(i);
  }

 private:
  struct Extent {
    std::uint8_t offset;
    std::uint8_t size;
  };

  void copy(const InputWord* from, const InputValue& mask, InputWord* to) const {
    for_each_word([&](int i) { to[i] = from[i] & mask[i]; });
  }
  [[nodiscard]] bool has_any(const InputWord* input, const InputValue& mask) const {
    InputWord found = 0;
    for_each_word([&](int i) { found |= input[i] & mask[i]; });
    return found != 0;
  }
  void add_field(const retcon_field& field);

  InputValue declared_{};
  InputValue held_{};
  InputValue triggers_{};
  InputValue tapped_triggers_{};
  std::uint32_t size_bytes_;
  std::uint32_t rider_bytes_;
  int words_;
  std::size_t lane_count_ = 0;
  std::size_t momentary_count_ = 0;
  std::array<Lane, RETCON_MAX_INPUT_BYTES + RETCON_MAX_INPUT_BYTES / 4> lanes_{};
  std::array<Extent, RETCON_MAX_INPUT_BYTES> momentary_{};
};

}  // namespace retcon::core
