#include "snapshot/budget.hpp"

#include <algorithm>

namespace retcon::core {
namespace {

constexpr int ip_and_udp_bytes = 28;
constexpr double worthwhile_packet_bytes = 200;
constexpr double receipt_share = 0.25;
constexpr Micros longest_saving_us = 200 * millisecond;

}  // namespace

Budget::Budget(const Sheets& sheets, int bytes_per_second, Memory& memory)
    : first_rate_(bytes_per_second), bytes_per_second_(bytes_per_second) {
  if (!limits()) return;
  sent_rows_ = memory.take<std::uint32_t>(sheets.frame_words());
  entries_ = memory.take<Entry>(sheets.rows());
}

void Budget::clear() {
  bytes_per_second_ = first_rate_;
  bytes_ = receipt_bytes_ = bytes_per_row_ = 0;
  last_rows_ = 0;
  earned_us_ = -never;
  backlog_ = false;
  std::ranges::fill(sent_rows_, 0);
  std::ranges::fill(entries_, Entry{});
}

void Budget::earn(Micros now_us, Micros span_us) {
  const double per_us = static_cast<double>(bytes_per_second_) / second;
  // A small budget saves for longer, or it would all go on headers.
  span_us = std::max(
      span_us, std::min(static_cast<Micros>(worthwhile_packet_bytes / per_us), longest_saving_us));
  bytes_ = std::min(bytes_ + static_cast<double>(now_us - earned_us_) * per_us,
                    static_cast<double>(span_us) * per_us);
  receipt_bytes_ =
      std::min(receipt_bytes_ + static_cast<double>(now_us - earned_us_) * per_us * receipt_share,
               bytes_per_second_ * receipt_share);
  earned_us_ = now_us;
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
  last_bytes_ += on_snapshot ? bytes : 0;
}

}  // namespace retcon::core
