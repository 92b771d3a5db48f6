#pragma once

#include <optional>

#include "record/format.hpp"

namespace retcon::core {

// The newest chunks of a recording, in a ring. A place counts the bytes that came before it.
class Spool {
 public:
  using Place = std::uint64_t;

  Spool(std::uint64_t bytes, Memory& memory) : ring_(memory.take<std::uint8_t>(bytes)) {}

  // The oldest chunks give way.
  void add(const Chunk& chunk, Bytes packed) {
    while (end_ - first_ + sizeof chunk + packed.size() > ring_.size()) first_ = after(first_);
    append({reinterpret_cast<const std::uint8_t*>(&chunk), sizeof chunk});
    append(packed);
  }

  [[nodiscard]] Place first() const { return first_; }
  [[nodiscard]] Place end() const { return end_; }
  [[nodiscard]] Place after(Place place) const {
    return place + sizeof(Chunk) + chunk_at(place).packed_bytes;
  }
  [[nodiscard]] Chunk chunk_at(Place place) const {
    Chunk chunk{};
    ByteWriter writer({reinterpret_cast<std::uint8_t*>(&chunk), sizeof chunk});
    copy(place, place + sizeof chunk, writer);
    return chunk;
  }

  // The bytes from `first` up to `end`, or up to where the ring turns.
  [[nodiscard]] Bytes run(Place first, Place end) const {
    const auto offset = static_cast<std::size_t>(first % ring_.size());
    return ring_.subspan(offset,
                         std::min(static_cast<std::size_t>(end - first), ring_.size() - offset));
  }
  void copy(Place first, Place end, ByteWriter& writer) const {
    for (Bytes bytes; first < end; first += bytes.size()) {
      bytes = run(first, end);
      writer.bytes(bytes.data(), bytes.size());
    }
  }

  // Where a playback can start: the last such place at or before `tick`, or else the oldest.
  [[nodiscard]] std::optional<Place> start_for(Tick tick) const {
    std::optional<Place> start;
    if (first_ == 0) start = 0;
    for (Place place = first_; place < end_; place = after(place)) {
      const Chunk chunk = chunk_at(place);
      if (chunk.kind == Chunk::Kind::key && (!start || chunk.first <= tick)) start = place;
    }
    return start;
  }

 private:
  void append(Bytes bytes) {
    while (!bytes.empty()) {
      const std::size_t size = run(end_, end_ + bytes.size()).size();
      std::memcpy(&ring_[static_cast<std::size_t>(end_ % ring_.size())], bytes.data(), size);
      end_ += size;
      bytes = bytes.subspan(size);
    }
  }

  std::span<std::uint8_t> ring_;
  Place first_ = 0;
  Place end_ = 0;
};

}  // namespace retcon::core
