#include "snapshot/feed.hpp"

#include <bit>

namespace retcon::core {

Feed::Feed(const Captures& captures, int baseline_depth, Selective selective, bool traced,
           Memory& memory)
    : captures_(captures),
      selective_until_(selective == Selective::always ? never : -never),
      usable_(low_bits(baseline_depth - spare_frames) & ~Ages{1}),
      acked_(memory.take<Ages>(captures.sheets().blocks())),
      covers_(
          memory.take<Cover>(selective != Selective::not_at_all ? captures.frames().entries() : 0)),
      carriers_(memory.take<Carrier>(traced ? captures.frames().entries() : 0)),
      // At most one packet for each block of each frame, among those that hold only messages.
      packets_(
          memory.take<Sent>(std::clamp<std::uint64_t>(std::bit_ceil(acked_.size() * baseline_depth),
                                                      Receipts::window / 2, 4 * Receipts::window))),
      runs_(memory.take<Run>(std::bit_ceil(acked_.size() * baseline_depth))) {}

void Feed::clear() {
  std::ranges::fill(acked_, 0);
  std::ranges::fill(covers_, Cover{});
  std::ranges::fill(carriers_, Carrier{});
  std::ranges::fill(packets_, Sent{});
  current_ = newest_acked_ = -1;
}

void Feed::select() {
  const int depth = captures_.frames().depth();
  for (int snapshot = 0; !selective() && snapshot < depth; ++snapshot) {
    for (const std::uint32_t block : captures_.used_blocks())
      own_cover(snapshot, block) = captures_.cover(snapshot, block);
  }
  selective_until_ = std::max(selective_until_, captures_.newest() + depth);
}

void Feed::advance(std::int64_t snapshot) {
  if (current_ < 0) first_ = snapshot;
  const std::int64_t passed = snapshot - current_;
  for (const std::uint32_t block : captures_.used_blocks()) {
    acked_[block] = passed <= max_baseline_age ? acked_[block] << passed : 0;
  }
  current_ = snapshot;
}

void Feed::begin_packet(std::int64_t sequence) {
  last_sequence_ = sequence;
  open_ = &packets_[sequence & (packets_.size() - 1)];
  *open_ = {sequence, current_, run_count_, run_count_};
}

void Feed::add_block(std::uint32_t block) {
  if (!carriers_.empty()) {
    carriers_[captures_.frames().entry(current_, block)] = {
        static_cast<std::uint32_t>(current_ + 1), static_cast<std::uint32_t>(last_sequence_)};
  }
  Run& last = runs_[(run_count_ - 1) & (runs_.size() - 1)];
  if (run_count_ > open_->first_run && last.first + last.count == block) {
    ++last.count;
  } else {
    runs_[run_count_++ & (runs_.size() - 1)] = {block, 1};
    open_->end_run = run_count_;
  }
}

void Feed::acknowledge(std::int64_t sequence) {
  Sent& sent = packets_[sequence & (packets_.size() - 1)];
  if (sent.sequence != sequence) return;
  sent.sequence = -1;
  newest_acked_ = std::max(newest_acked_, sent.snapshot);
  const std::int64_t age = current_ - sent.snapshot;
  if (age > max_baseline_age || run_count_ - sent.first_run > runs_.size()) return;
  for (std::uint64_t number = sent.first_run; number < sent.end_run; ++number) {
    const Run& run = runs_[number & (runs_.size() - 1)];
    for (Ages& acked : acked_.subspan(run.first, run.count)) acked |= Ages{1} << age;
  }
}

}  // namespace retcon::core
