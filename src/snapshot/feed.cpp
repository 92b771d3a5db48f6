#include "snapshot/feed.hpp"

#include <bit>
#include <utility>

#include "base/prefetch.hpp"
#include "wire/masks.hpp"

namespace retcon::core {
namespace {

// One for each block of each frame. But the players' blocks seldom change, and so go together.
std::uint64_t runs_within(const Sheets& sheets, int frames) {
  const std::uint64_t blocks =
      sheets.blocks() - sheets.players().blocks_for(sheets.players().slots);
  return std::bit_ceil((blocks + 1) * frames);
}

}  // namespace

Feed::Feed(const Captures& captures, int baseline_depth, Selective selective, bool traced,
           Memory& memory)
    : captures_(captures),
      selective_until_(selective == Selective::always ? never : -never),
      usable_(low_bits(baseline_depth - spare_frames) & ~Ages{1}),
      carriers_(memory.take<Carrier>(traced ? captures.frames().entries() : 0)),
      acked_(memory.take<Ages>(captures.sheets().blocks())),
      // At most one packet for each run, among those that hold only messages.
      packets_(memory.take<Sent>(
          std::clamp<std::uint64_t>(runs_within(captures.sheets(), baseline_depth),
                                    Receipts::window / 2, 4 * Receipts::window))),
      runs_(memory.take<Run>(runs_within(captures.sheets(), baseline_depth))),
      covers_(memory.take<Cover>(selective != Selective::not_at_all ? captures.frames().entries()
                                                                    : 0)) {}

void Feed::clear() {
  std::ranges::fill(acked_, 0);
  std::ranges::fill(covers_, Cover{});
  std::ranges::fill(carriers_, Carrier{});
  std::ranges::fill(packets_, Sent{});
  current_ = newest_acked_ = -1;
  last_sequence_ = 0;
  awaited_ = streak_ = wholly_acked_ = partly_acked_ = 0;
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
  const std::int64_t passed = snapshot - std::exchange(current_, snapshot);
  wholly_acked_ = passed <= max_baseline_age ? wholly_acked_ << passed : 0;
  if (partly_acked_ != 0) age_blocks(passed);
}

void Feed::age_blocks(std::int64_t passed) {
  // With so many newer snapshots that came whole, the others would never serve as baselines.
  constexpr int enough = 12;
  const Ages newer = wholly_acked_ >> (passed & 63) & low_bits(newest_of(partly_acked_));
  const Ages scale = passed <= max_baseline_age && count_of(newer) < enough ? Ages{1} << passed : 0;
  partly_acked_ *= scale;
  Ages* const acked = acked_.data();
  for (const std::uint32_t block : captures_.used_blocks()) acked[block] *= scale;
}

void Feed::pass_to(std::int64_t sequence) {
  const std::int64_t passed = sequence - std::exchange(last_sequence_, sequence);
  awaited_ = (passed < 64 ? awaited_ << passed : 0) | 1;
}

void Feed::add_whole_packet(std::int64_t sequence) {
  if (sequence != last_sequence_ + 1 || current_ != streak_snapshot_ + 1) end_streak();
  pass_to(sequence);
  streak_ = streak_ << 1 | 1;
  streak_snapshot_ = current_;
  if (carriers_.empty()) return;
  for (const std::uint32_t block : captures_.used_blocks()) trace(block, 1);
}

void Feed::end_streak() {
  for (const int behind : IdSet(awaited_ & std::exchange(streak_, 0))) {
    const std::int64_t sequence = last_sequence_ - behind;
    packets_[sequence & (packets_.size() - 1)] = {sequence, streak_snapshot_ - behind, {whole_run}};
  }
}

void Feed::begin_packet(std::int64_t sequence) {
  if (streak_ != 0) end_streak();
  pass_to(sequence);
  packets_[sequence & (packets_.size() - 1)] = {sequence, current_, {}, run_count_, run_count_};
  prefetch(&packets_[(sequence + 8) & (packets_.size() - 1)]);
}

void Feed::add_blocks(std::uint32_t first, std::uint32_t count) {
  if (!carriers_.empty()) trace(first, count);
  Sent& sent = packets_[last_sequence_ & (packets_.size() - 1)];
  if (sent.run.count == 0) sent.run.first = first;
  if (sent.run.first + sent.run.count == first) {
    sent.run.count += count;
    return;
  }
  runs_[run_count_++ & (runs_.size() - 1)] = {first, count};
  sent.end_run = run_count_;
}

void Feed::trace(std::uint32_t first, std::uint32_t count) {
  const Carrier carrier{static_cast<std::uint32_t>(current_ + 1),
                        static_cast<std::uint32_t>(last_sequence_)};
  std::fill_n(&carriers_[captures_.frames().entry(current_, first)], count, carrier);
}

void Feed::acknowledge_run(std::int64_t first, std::int64_t last) {
  for (last = std::min(last, last_sequence_); last >= first; last -= 32)
    acknowledge_some(last,
                     low_bits(static_cast<int>(std::min<std::int64_t>(last - first + 1, 32))));
}

// Each packet is reported several times, so the recent ones are looked up only once.
void Feed::acknowledge_some(std::int64_t newest, std::uint64_t arrived) {
  const std::int64_t behind = last_sequence_ - newest;
  if (behind < 0) return;
  const std::uint64_t recent = behind < 64 ? arrived << behind : 0;
  const std::uint64_t older = behind < 64 ? arrived ^ recent >> behind : arrived;
  const std::uint64_t fresh = awaited_ & recent;
  awaited_ ^= fresh;
  // A streak ends with the current snapshot.
  wholly_acked_ |= fresh & streak_;
  if (wholly_acked_ != 0)
    newest_acked_ = std::max(newest_acked_, current_ - newest_of(wholly_acked_));
  for (const int index : IdSet(fresh & ~streak_)) acknowledge(last_sequence_ - index);
  for (const int index : IdSet(older)) acknowledge(newest - index);
}

void Feed::acknowledge(std::int64_t sequence) {
  Sent& sent = packets_[sequence & (packets_.size() - 1)];
  if (sent.sequence != sequence || sequence < 0) return;
  sent.sequence = -1;
  newest_acked_ = std::max(newest_acked_, sent.snapshot);
  if (current_ - sent.snapshot > max_baseline_age) return;
  const Ages age = Ages{1} << (current_ - sent.snapshot);
  if (sent.run.first == whole_run) {
    wholly_acked_ |= age;
  } else if (run_count_ - sent.first_run <= runs_.size()) {
    partly_acked_ |= age;
    acknowledge(sent.run, age);
    for (std::uint32_t number = sent.first_run; number != sent.end_run; ++number)
      acknowledge(runs_[number & (runs_.size() - 1)], age);
  }
}

}  // namespace retcon::core
