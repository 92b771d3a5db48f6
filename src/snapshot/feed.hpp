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
  [[gnu::noinline]] void select();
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
  [[nodiscard]] Ages acked(std::uint32_t block) const {
    const std::int64_t lifetime =
        std::max<std::int64_t>(current_ + 1 - captures_.first_use(block), 0);
    const Ages lived = lifetime < 64 ? low_bits(static_cast<int>(lifetime)) : ~Ages{0};
    return (partly_acked_ != 0 ? wholly_acked_ | acked_[block] : wholly_acked_) & lived;
  }
  // Those in which each of these blocks has arrived, if it was in use.
  [[nodiscard]] Ages acked(std::uint32_t first, std::uint32_t count) const {
    Ages all = ~Ages{0};
    for (const Ages of_block : acked_.subspan(first, count)) all &= of_block;
    return all | wholly_acked_;
  }
  // Those that have arrived in one packet.
  [[nodiscard]] Ages wholly_acked() const { return wholly_acked_; }
  // Those that both ends still hold.
  [[nodiscard]] Ages usable(std::uint32_t block) const { return acked(block) & usable_; }
  // The newest snapshot of which any packet has arrived, or -1.
  [[nodiscard]] std::int64_t newest_acked() const { return newest_acked_; }
  [[nodiscard]] Baseline baseline(std::uint32_t block, int age) const {
    return {age, cover(current_ - age, block), captures_.frames().rows(current_ - age, block)};
  }

  // A packet that has all the blocks in use.
  void add_whole_packet(std::int64_t sequence);
  // Any other, whose blocks are then added.
  void begin_packet(std::int64_t sequence);
  void add_blocks(std::uint32_t first, std::uint32_t count);

  // The packets from `first` to `last`.
  [[gnu::noinline]] void acknowledge_run(std::int64_t first, std::int64_t last);
  // Bit n of `arrived` stands for the packet n before `newest`.
  void acknowledge_some(std::int64_t newest, std::uint64_t arrived);

 private:
  // Either end may be this many snapshots further on by the time that it needs a baseline.
  static constexpr int spare_frames = max_backlog + 1;

  struct Run {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
  };

  static constexpr std::uint32_t whole_run = UINT32_MAX;

  // Most packets have one run of blocks. The others are in `runs_`.
  struct Sent {
    std::int64_t sequence = -1;
    std::int64_t snapshot = 0;
    Run run;                      // which starts at `whole_run` if the packet has all blocks
    std::uint32_t first_run = 0;  // these two wrap
    std::uint32_t end_run = 0;
  };

  // The low bits of each, the snapshot's plus one.
  struct Carrier {
    std::uint32_t snapshot;
    std::uint32_t packet;
  };

  void pass_to(std::int64_t sequence);
  [[gnu::noinline]] void end_streak();
  [[gnu::noinline]] void age_blocks(std::int64_t passed);
  [[gnu::noinline]] void trace(std::uint32_t first, std::uint32_t count);
  [[gnu::noinline]] void acknowledge(std::int64_t sequence);
  void acknowledge(Run run, Ages age) {
    for (Ages& acked : acked_.subspan(run.first, run.count)) acked |= age;
  }

  const Captures& captures_;
  std::int64_t selective_until_;
  std::int64_t current_ = -1;
  std::int64_t newest_acked_ = -1;
  std::int64_t last_sequence_ = 0;
  // In these two, bit n is the packet n before the last. Those of the streak each have the whole of
  // the snapshot n before its last, and so need no entry in `packets_`.
  std::uint64_t awaited_ = 0;
  std::uint64_t streak_ = 0;
  std::int64_t streak_snapshot_ = -1;
  Ages usable_;
  Ages wholly_acked_ = 0;
  Ages partly_acked_ = 0;  // all that are in `acked_`
  std::span<Carrier> carriers_;
  std::span<Ages> acked_;
  std::uint32_t run_count_ = 0;
  // Two rings. A packet that has dropped out of either is taken as lost.
  std::span<Sent> packets_;
  std::span<Run> runs_;
  std::span<Cover> covers_;
  std::int64_t first_ = 0;
};

}  // namespace retcon::core
