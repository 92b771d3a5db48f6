#pragma once

#include <array>
#include <span>

#include "snapshot/feed.hpp"
#include "snapshot/spacing.hpp"

namespace retcon::core {

// Encodes blocks, and keeps each encoding for the next client that can read it. Clients on
// different links hold different baselines, so one will take slightly older ones than it could.
class Encoder {
 public:
  struct Encoding {
    Ages ages;
    int bits;  // 0 if the block is as in the newest baseline
    const std::uint8_t* bytes;
  };

  Encoder(const Captures& captures, int clients, Memory& memory);

  // Makes room, once a new snapshot has been captured.
  void clear();
  // For the feed's current snapshot. The result lasts until the next call.
  Encoding encode(const Feed& feed, std::uint32_t block);
  // The bits that it would take with its cover as it is now.
  int measure(const Feed& feed, std::uint32_t block);

  [[nodiscard]] std::int64_t encoded_blocks() const { return encoded_blocks_; }

 private:
  struct Kept {
    Encoding encoding;
    std::int64_t snapshot;
    int newest_age;
    bool has_all_baselines;
    Kept* next;
    std::array<Cover, 1 + used_baselines> covers;  // now, and in the baselines
  };

  // One block's encodings, those against the newest baselines first.
  struct Shelf {
    Kept* first = nullptr;
    int count = 0;
  };

  [[nodiscard]] static bool shows_the_same(const Kept& kept, const Feed& feed, std::uint32_t block);
  [[nodiscard]] Spacing& spacing_of(std::uint32_t block) const;
  [[gnu::noinline]] Encoding encode_and_keep(const Feed& feed, std::uint32_t block);
  Encoding encode_anew(const Feed& feed, std::uint32_t block, Ages ages);
  void keep(const Feed& feed, std::uint32_t block, const Encoding& encoding);

  const Captures& captures_;
  std::span<Spacing> spacings_;  // by sheet
  std::span<Shelf> shelves_;
  // When either is full, blocks are encoded for each client.
  std::span<Kept> kept_;
  std::span<std::uint8_t> bytes_;
  std::size_t kept_count_ = 0;
  std::size_t byte_count_ = 0;
  std::int64_t encoded_blocks_ = 0;
  PacketBuffer scratch_{};
};

}  // namespace retcon::core
