#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>

#include "wire/bits.hpp"

namespace retcon::core {

// Which of the latest numbered things have arrived, and the report of that to their sender.
class Receipts {
 public:
  static constexpr std::int64_t window = 1024;

  void add(std::int64_t number) {
    for (std::int64_t fresh = std::max(newest_ + 1, number - window); fresh < number; ++fresh) {
      arrived_[fresh % window] = false;
    }
    newest_ = std::max(newest_, number);
    if (number > newest_ - window) arrived_[number % window] = true;
  }

  [[nodiscard]] std::int64_t newest() const { return newest_; }
  [[nodiscard]] bool has(std::int64_t number) const {
    return number >= 0 && number <= newest_ && number > newest_ - window &&
           arrived_[number % window];
  }

  // Bit n: the one n before the newest has arrived.
  [[nodiscard]] std::uint64_t latest(int count) const {
    std::uint64_t arrived = 0;
    for (int behind = 0; behind < count; ++behind)
      arrived |= std::uint64_t{has(newest_ - behind)} << behind;
    return arrived;
  }

  // Alternate runs of arrived and missing, from the newest back to `oldest`.
  void write_runs(BitWriter& writer, std::int64_t oldest) const {
    oldest = std::max(oldest, newest_ - window + 1);
    std::int64_t next = newest_;
    for (int runs = 1;; ++runs) {
      const std::int64_t top = next;
      while (next >= oldest && has(next)) --next;
      writer.write_gamma(top - next - 1);
      const std::int64_t gap_top = next;
      while (next >= oldest && !has(next)) --next;
      const bool more = next >= oldest && runs < max_runs;
      writer.flag(more);
      if (!more) return;
      writer.write_gamma(gap_top - next - 1);
    }
  }

  // Calls `arrived` with the first and last number of each run. `newest` is the sender's of the
  // report.
  template <class Call>
  static void read_runs(BitReader& reader, std::int64_t newest, Call arrived) {
    const std::int64_t oldest = std::max<std::int64_t>(0, newest - window + 1);
    for (std::int64_t next = newest;; next -= reader.read_gamma() + 1) {
      const std::int64_t last = next - reader.read_gamma();
      reader.require(last >= oldest);
      if (!reader.ok()) return;
      arrived(last, next);
      next = last - 1;
      if (reader.read(1) == 0) return;
    }
  }

 private:
  // Which bounds a report at about 130 bytes.
  static constexpr int max_runs = 64;

  std::int64_t newest_ = -1;
  std::bitset<window> arrived_;
};

}  // namespace retcon::core
