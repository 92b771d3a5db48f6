// Messages are cut into numbered cells, so that one of any size travels in packets of any room.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>

#include "base/memory.hpp"
#include "wire/bits.hpp"

namespace retcon::core {

struct Cell {
  static constexpr std::size_t capacity = 64;
  static constexpr int max_bits = 2 + 7 + 8 * capacity;

  std::int64_t number = -1;
  Micros due_us = 0;  // when it is to be sent, or `never`
  std::uint8_t size = 0;
  bool first = false;
  bool last = false;
  std::array<std::uint8_t, capacity> bytes{};
  bool owes_repeat = false;
};

template <class Stream, class Value>
void describe_cell(Stream& stream, Value& cell) {
  stream.flag(cell.first);
  stream.flag(cell.last);
  if (cell.last) {
    stream.field(cell.size, 7);
  } else if constexpr (!std::is_const_v<Value>) {
    cell.size = Cell::capacity;
  }
  stream.require(cell.size <= Cell::capacity);
  for (std::size_t i = 0; i < cell.size && i < Cell::capacity; ++i) stream.field(cell.bytes[i], 8);
}

class CellRing {
 public:
  static constexpr std::int64_t cells_for(std::size_t bytes) {
    return static_cast<std::int64_t>(
        std::max<std::size_t>(1, round_up(bytes, Cell::capacity) / Cell::capacity));
  }

  CellRing(std::size_t bytes, Memory& memory) : cells_(memory.take<Cell>(cells_for(bytes))) {}

  [[nodiscard]] std::int64_t size() const { return std::ssize(cells_); }
  [[nodiscard]] Cell& at(std::int64_t number) const { return cells_[number % size()]; }
  [[nodiscard]] bool holds(std::int64_t number) const {
    return number >= 0 && at(number).number == number;
  }
  void clear() {
    for (Cell& cell : cells_) cell.number = -1;
  }

  // Stores a message from cell `number` on, and returns the number after it.
  std::int64_t cut(std::int64_t number, std::span<const std::uint8_t> message) {
    for (bool first = true; first || !message.empty(); first = false, ++number) {
      const std::size_t size = std::min(message.size(), Cell::capacity);
      at(number) = {number, 0, static_cast<std::uint8_t>(size), first, size == message.size()};
      std::copy_n(message.begin(), size, at(number).bytes.begin());
      message = message.subspan(size);
    }
    return number;
  }

  // The number after the message that starts at `number`, or -1 if some of it is missing.
  [[nodiscard]] std::int64_t end_of_message(std::int64_t number) const {
    for (; holds(number); ++number) {
      if (at(number).last) return number + 1;
    }
    return -1;
  }

  // `out` has room for all of the ring. Returns the size.
  std::size_t join(std::int64_t number, std::int64_t end, std::uint8_t* out) const {
    std::size_t size = 0;
    for (; number < end; ++number) {
      std::memcpy(out + size, at(number).bytes.data(), at(number).size);
      size += at(number).size;
    }
    return size;
  }

 private:
  std::span<Cell> cells_;
};

}  // namespace retcon::core
