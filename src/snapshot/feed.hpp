#pragma once

#include <span>

#include "link/receipts.hpp"
#include "snapshot/captures.hpp"
#include "snapshot/directory.hpp"

namespace retcon::core {

// What one client has been shown of each snapshot, and which blocks it has acknowledged.
class Feed {
 public:
  // A server that runs several ticks at once sends up to this many snapshots before its newest.
  static constexpr int max_backlog = 3;

  // When this client may be shown other things than the next, so that its covers are kept.
  enum class Selective : std::uint8_t { not_at_all, on_demand, always };

  // `traced`: shots will name its packets, so the carrier of each block is kept.
  Feed(const Captures& captures, int baseline_depth, Selective selective, bool traced,
       Memory& memory);
  void clear();

  [[nodiscard]] bool selective() const { return captures_.newest() < selective_until_; }
  // The newest snapshot's covers are about to be narrowed.
  void select();
  [[nodiscard]] Cover cover(std::int64_t snapshot, std::uint32_t block) const {
    return selective() ? own_cover(snapshot, block) : captures_.cover(snapshot, block);
  }
  [[nodiscard]] Cover& own_cover(std::int64_t snapshot, std::uint32_t block) const {
    return covers_[captures_.frames().entry(snapshot, block)];
  }

  // The packet that it went out in, or -1.
  [[nodiscard]] std::int64_t carrier(std::int64_t snapshot, std::uint32_t block) const {
    const Carrier& found = carriers_[captures_.frames().entry(snapshot, block)];
    if (found.snapshot != static_cast<std::uint32_t>(snapshot + 1)) return -1;
    return widen_around(found.packet, 32, last_sequence_);
  }

  // The snapshot that is being sent, or was last. Ages count back from it.
  [[nodiscard]] std::int64_t current() const { return current_; }
  void advance(std::int64_t snapshot);
  // That this client was sent.
  [[nodiscard]] std::int64_t first() const { return first_; }
  // Bit 0 is the current snapshot itself.
  [[nodiscard]] Ages acked(std::uint32_t block) const { return acked_[block]; }
  // Those that both ends still hold.
  [[nodiscard]] Ages usable(std::uint32_t block) const { return acked_[block] & usable_; }
  // The newest snapshot of which any packet has arrived, or -1.
  [[nodiscard]] std::int64_t newest_acked() const { return newest_acked_; }
  [[nodiscard]] Baseline baseline(std::uint32_t block, int age) const {
    return {age, cover(current_ - age, block), captures_.frames().rows(current_ - age, block)};
  }

  void begin_packet(std::int64_t sequence);
  void add_block(std::uint32_t block);
  void acknowledge(std::int64_t sequence);

 private:
  // Either end may be this many snapshots further on by the time that it needs a baseline.
  static constexpr int spare_frames = max_backlog + 1;

  struct Run {
    std::uint32_t first;
    std::uint32_t count;
  };

  struct Sent {
    std::int64_t sequence = -1;
    std::int64_t snapshot = 0;
    std::uint64_t first_run = 0;
    std::uint64_t end_run = 0;
  };

  // The low bits of each, the snapshot's plus one.
  struct Carrier {
    std::uint32_t snapshot;
    std::uint32_t packet;
  };

  const Captures& captures_;
  std::int64_t selective_until_;
  Ages usable_;
  std::span<Ages> acked_;
  std::span<Cover> covers_;
  std::span<Carrier> carriers_;
  // Two rings. A packet that has dropped out of either is taken as lost.
  std::span<Sent> packets_;
  std::span<Run> runs_;
  std::uint64_t run_count_ = 0;
  Sent* open_ = nullptr;
  std::int64_t last_sequence_ = 0;
  std::int64_t first_ = 0;
  std::int64_t current_ = -1;
  std::int64_t newest_acked_ = -1;
};

}  // namespace retcon::core
