#include "snapshot/budget.hpp"

#include <algorithm>
#include <utility>

namespace retcon::core {
namespace {

constexpr int ip_and_udp_bytes = 28;
constexpr double worthwhile_packet_bytes = 200;
constexpr double receipt_share = 0.25;
constexpr Micros longest_saving_us = 200 * millisecond;
constexpr double congested_saving_us = 50 * millisecond;
constexpr double least_packet_bytes = 70;
constexpr double longest_burst_seconds = 0.075;
// A link drops most of a larger burst, and baselines would expire while that was paid for.
constexpr double longest_debt_seconds = 0.4;

}  // namespace

Budget::Budget(const Sheets& sheets, int bytes_per_second, bool may_limit, Memory& memory)
    : sheets_(sheets),
      first_rate_(bytes_per_second),
      game_rate_(bytes_per_second),
      bytes_per_second_(bytes_per_second) {
  if (!may_limit) return;
  sent_rows_ = memory.take<std::uint32_t>(sheets.frame_words());
  entries_ = memory.take<Entry>(sheets.rows());
}

void Budget::clear() {
  bytes_per_second_ = game_rate_ = first_rate_;
  link_rate_ = 0;
  bytes_ = receipt_bytes_ = 0;
  bytes_per_row_ = bytes_per_single_ = first_bytes_per_row;
  last_ = {};
  earned_us_ = -never;
  backlog_ = false;
  std::ranges::fill(sent_rows_, 0);
  std::ranges::fill(entries_, Entry{});
}

void Budget::set_link_rate(int bytes_per_second, const Feed& feed) {
  const bool was_limited = limits();
  link_rate_ = bytes_per_second;
  bytes_per_second_ = game_rate_ > 0 && link_rate_ > 0 ? std::min(game_rate_, link_rate_)
                                                       : std::max(game_rate_, link_rate_);
  if (!limits()) backlog_ = false;
  if (limits() && !was_limited) start_from(feed);
  if (is_congested()) {
    bytes_ =
        std::max(bytes_, -RETCON_MAX_DATAGRAM_BYTES - longest_debt_seconds * bytes_per_second_);
  }
}

// Nothing was noted while all was sent, so the client is taken to hold what it has acknowledged.
void Budget::start_from(const Feed& feed) {
  bytes_ = receipt_bytes_ = 0;
  last_ = {};
  earned_us_ = -never;
  std::ranges::fill(entries_, Entry{});
  for (std::uint32_t block = 0; block < sheets_.blocks(); ++block) {
    const Block& where = sheets_.block(block);
    const std::size_t lanes = where.sheet->lanes();
    std::uint32_t* sent = &sent_rows_[where.first_word];
    std::fill_n(sent, IdSet(where.slots()).size() * lanes, 0);
    if (feed.usable(block) == 0) continue;
    const Baseline held = feed.baseline(block, std::countr_zero(feed.usable(block)));
    for (const int slot : IdSet(held.cover.known))
      std::copy_n(held.rows + slot * lanes, lanes, sent + slot * lanes);
  }
}

void Budget::earn(Micros now_us, Micros span_us) {
  const double per_us = static_cast<double>(bytes_per_second_) / second;
  const double earned = static_cast<double>(now_us - std::exchange(earned_us_, now_us)) * per_us;
  receipt_bytes_ =
      std::min(receipt_bytes_ + earned * receipt_share, bytes_per_second_ * receipt_share);
  if (is_link_bound()) {
    // What is saved up leaves as a burst, and on this link a burst is a queue.
    worthwhile_bytes_ =
        std::clamp(congested_saving_us * per_us, least_packet_bytes, worthwhile_packet_bytes);
    if (earned > 0) {
      bytes_ = std::min(bytes_, worthwhile_bytes_) +
               std::min(earned, static_cast<double>(span_us) * per_us / 2);
    }
    return;
  }
  // A small budget saves for longer, or it would all go on headers.
  span_us = std::max(
      span_us, std::min(static_cast<Micros>(worthwhile_packet_bytes / per_us), longest_saving_us));
  bytes_ = std::min(bytes_ + earned, static_cast<double>(span_us) * per_us);
  worthwhile_bytes_ =
      std::min(0.9 * static_cast<double>(span_us) * per_us, worthwhile_packet_bytes);
}

// However low the budget, half of it is left for snapshots.
void Budget::spend_idle(std::size_t packet_bytes, Micros interval_us) {
  bytes_ -= std::min(static_cast<double>(packet_bytes + ip_and_udp_bytes),
                     static_cast<double>(interval_us) * bytes_per_second_ / second / 2);
}

void Budget::spend(std::size_t packet_bytes, bool on_snapshot) {
  const auto bytes = static_cast<double>(packet_bytes + ip_and_udp_bytes);
  bytes_ -= bytes;
  last_.bytes += on_snapshot ? bytes : 0;
}

void Budget::learn_costs() {
  const Spending last = std::exchange(last_, {});
  if (last.rows > 0)
    bytes_per_row_ += (last.bytes / static_cast<double>(last.rows) - bytes_per_row_) / 2;
  // A snapshot that was cut short has cost less than its blocks.
  if (last.singles == 0 || last.bytes <= last.run_bytes) return;
  const double measured = (last.bytes - last.run_bytes) / static_cast<double>(last.singles);
  bytes_per_single_ += (measured - bytes_per_single_) / 2;
}

double Budget::largest_burst() const {
  return std::max(bytes_, longest_burst_seconds * bytes_per_second_);
}

}  // namespace retcon::core
