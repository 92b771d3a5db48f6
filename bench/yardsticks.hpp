// What a motion would cost without Retcon, in bytes a snapshot. Both are worked out rather than
// sent, for a link that loses nothing, from the snapshot that is `age` before each.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <unordered_map>
#include <vector>

#include "motions.hpp"

namespace bench {

inline constexpr int ip_and_udp_bytes = 28;

class Yardsticks {
 public:
  explicit Yardsticks(const Motion& motion) {
    for (const std::vector<Pose>& poses : motion) {
      std::vector<Row>& rows = snapshots_.emplace_back();
      for (const Pose& pose : poses) rows.push_back(quantise(pose));
    }
  }

  // In the code of the room's baseline: an unchanged entity takes a bit, and each value of a
  // changed one 2, 9, 13 or 26. The first snapshots are against zero.
  [[nodiscard]] double delta_bytes(int age) const {
    double bytes = 0;
    for (int now = 0; now < std::ssize(snapshots_); ++now) {
      int bits = 0;
      for (std::size_t entity = 0; entity < snapshots_[now].size(); ++entity) {
        bits += delta_bits(snapshots_[now][entity], now < age ? Row{} : at(now - age, entity));
      }
      bytes += bits / 8.0 + ip_and_udp_bytes * std::ceil(bits / (8.0 * +RETCON_MAX_DATAGRAM_BYTES));
    }
    return bytes / static_cast<double>(snapshots_.size());
  }

  // The entropy, value by value, of what a line through two snapshots leaves. It has no headers and
  // no first state, and its statistics are those of the whole motion, known beforehand.
  [[nodiscard]] double entropy_bytes(int age) const {
    const std::size_t entities = snapshots_[0].size();
    const auto counted = static_cast<double>(snapshots_.size() - age - 1);
    double bits = 0;
    for (std::size_t value = 0; value < Row().size(); ++value) {
      std::unordered_map<std::int64_t, double> counts;
      for (int now = age + 1; now < std::ssize(snapshots_); ++now) {
        for (std::size_t entity = 0; entity < entities; ++entity) {
          const std::int64_t newest = at(now - age, entity)[value];
          const std::int64_t change = newest - at(now - age - 1, entity)[value];
          ++counts[at(now, entity)[value] - newest - age * change];
        }
      }
      for (const auto& [miss, count] : counts) {
        bits -= count * std::log2(count / counted / static_cast<double>(entities));
      }
    }
    return bits / 8 / counted;
  }

 private:
  // Millimetres, then the index of the rotation's largest part and the three others in 11 bits.
  using Row = std::array<std::int32_t, 7>;

  static Row quantise(const Pose& pose) {
    const auto nearest = [](double value) { return static_cast<std::int32_t>(std::lround(value)); };
    Row row{};
    for (int axis = 0; axis < 3; ++axis) row[axis] = nearest(1000 * pose.position[axis]);
    const auto& parts = pose.rotation;
    const auto largest = std::ranges::max_element(parts, {}, [](double x) { return std::abs(x); });
    row[3] = static_cast<std::int32_t>(largest - parts.begin());
    const double scale = std::copysign(1023 * std::numbers::sqrt2, *largest);
    for (int i = 0; i < 3; ++i) row[4 + i] = nearest(parts[i < row[3] ? i : i + 1] * scale);
    return row;
  }

  static int delta_bits(const Row& row, const Row& before) {
    if (row == before) return 1;
    int bits = 1;
    for (std::size_t value = 0; value < row.size(); ++value) {
      const std::int32_t change = row[value] - before[value];
      const std::int32_t zigzag = change < 0 ? -2 * change - 1 : 2 * change;
      bits += zigzag == 0 ? 2 : zigzag < 1 << 7 ? 9 : zigzag < 1 << 11 ? 13 : 26;
    }
    return bits;
  }

  [[nodiscard]] const Row& at(int snapshot, std::size_t entity) const {
    return snapshots_[snapshot][entity];
  }

  std::vector<std::vector<Row>> snapshots_;
};

}  // namespace bench
