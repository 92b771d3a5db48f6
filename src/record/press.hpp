// Zstandard, in memory that is reserved beforehand.
#pragma once

#include "base/memory.hpp"
#include "wire/bytes.hpp"

namespace retcon::core {

class Press {
 public:
  static std::uint64_t max_packed_bytes(std::uint64_t raw_bytes);

  Press(std::uint64_t max_raw_bytes, Memory& memory);
  // Never shorter than Chunk::max_ratio allows. It lasts until the next call.
  Bytes pack(Bytes raw);

 private:
  void* context_ = nullptr;
  std::span<std::uint8_t> packed_;
};

class Unpress {
 public:
  explicit Unpress(Memory& memory);
  // Returns false unless it fills `raw` exactly.
  [[nodiscard]] bool unpack(Bytes packed, std::span<std::uint8_t> raw) const;

 private:
  void* context_ = nullptr;
};

}  // namespace retcon::core
