#pragma once

#include <array>
#include <span>

#include "snapshot/drafts.hpp"
#include "snapshot/feed.hpp"
#include "snapshot/spacing.hpp"

namespace retcon::core {

// Encodes blocks, and keeps each encoding for the next client that can read it. Clients who are
// shown different parts of a block share its draft instead.
class Encoder {
 public:
  struct Encoding {
    Ages ages;
    int bits;  // 0 if the block is as in the newest baseline
    const std::uint8_t* bytes;
  };

  // `hides`: clients may be shown different things.
  Encoder(const Captures& captures, int clients, bool hides, Memory& memory);

  // Makes room, once a new snapshot has been captured. The last went to that many clients.
  void clear(int audience);
  // For the feed's current snapshot. The result lasts until the next call.
  Encoding encode(const Feed& feed, std::uint32_t block);
  // The bits that it would take with its cover as it is now.
  int measure(const Feed& feed, std::uint32_t block);

  [[nodiscard]] std::int64_t encoded_blocks() const { return encoded_blocks_; }

 private:
  struct Kept {
    Kept* next;
    int newest_age;
    std::array<Cover, 1 + used_baselines> covers;  // now, and in the baselines
    std::int64_t snapshot;
    Encoding encoding;
  };

  [[nodiscard]] static bool shows_the_same(const Kept& kept, const Feed& feed, std::uint32_t block);
  [[nodiscard]] bool shows_all(const Feed& feed, std::uint32_t block, Ages ages) const;
  [[nodiscard]] bool shares_drafts_of(std::uint32_t block) const;
  [[nodiscard]] Spacing& spacing_of(std::uint32_t block) const;
  [[gnu::noinline]] Encoding encode_and_keep(const Feed& feed, std::uint32_t block);
  // Null if the feed's rows are better predicted by themselves.
  const Draft* draft_for(const Feed& feed, std::uint32_t block, Ages ages, bool is_trial);
  [[gnu::noinline]] Encoding encode_anew(const Feed& feed, std::uint32_t block, Ages ages,
                                         const Draft* draft);
  void keep(const Feed& feed, std::uint32_t block, const Encoding& encoding);

  const Captures& captures_;
  bool hides_;
  bool is_crowded_ = false;
  Drafts drafts_;
  std::span<Spacing> spacings_;  // by sheet
  std::span<Variants<Kept>> shelves_;
  // When either is full, blocks are encoded for each client.
  std::span<Kept> kept_;
  std::span<std::uint8_t> bytes_;
  std::size_t kept_count_ = 0;
  std::size_t byte_count_ = 0;
  std::int64_t encoded_blocks_ = 0;
  std::array<Baseline, max_baseline_age>
      baselines_;  // here, so as not to be cleared for each block
  PacketBuffer scratch_{};
};

}  // namespace retcon::core
