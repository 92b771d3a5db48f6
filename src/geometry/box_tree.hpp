// The broad phase: finds the few items that a moving box can touch.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "base/memory.hpp"
#include "retcon/vector.hpp"

namespace retcon::core {

// Its shape follows from the items and their boxes alone, so it is the same on every platform.
class BoxTree {
 public:
  BoxTree() = default;
  // `capacity` is at most 2^31.
  BoxTree(std::uint32_t capacity, Memory& memory);

  void clear();
  // Does nothing when full. A bound may be infinite, and a NaN counts as that.
  void add(std::uint32_t item, Vec3 low, Vec3 high);
  // Sweeps find nothing between an add and this.
  void build();

  // Calls `double visit(item)` once for each item that a box touches along `path`, and perhaps for
  // some that it only just misses, the nearer of two branches first. `visit` returns the share of
  // the path that is still of interest; items at just that share are still visited.
  template <class Visit>
  void sweep(Vec3 from, Vec3 path, Vec3 half_extent, Visit visit) const {
    if (root_ == no_node) return;
    const Probe probe(from, path, half_extent);
    std::array<Reached, max_depth> waiting;
    std::size_t count = 0;
    double limit = 1;
    waiting[count++] = {root_, probe.entry(nodes_[root_])};
    while (count > 0) {
      Reached next = waiting[--count];
      while (next.share <= limit && next.node >= capacity()) {
        const auto [left, right] = nodes_[next.node].children;
        next = {left, probe.entry(nodes_[left])};
        Reached later{right, probe.entry(nodes_[right])};
        if (later.share < next.share) std::swap(next, later);
        if (later.share <= limit) waiting[count++] = later;
      }
      if (next.share <= limit) limit = std::min<double>(limit, visit(nodes_[next.node].item()));
    }
  }

 private:
  static constexpr std::uint32_t no_node = UINT32_MAX;
  // A branch has at most 7/8 of its parent's items, and (8/7)^161 > 2^31.
  static constexpr std::size_t max_depth = 162;

  struct Node {
    [[nodiscard]] std::uint32_t item() const { return children[0]; }
    [[nodiscard]] float centre(int axis) const;

    std::array<float, 3> low;
    std::array<float, 3> high;
    std::array<std::uint32_t, 2> children;
  };

  struct Reached {
    std::uint32_t node;
    double share;
  };

  class Probe {
   public:
    Probe(Vec3 from, Vec3 path, Vec3 half_extent);

    // The share of the path at which it meets the node's box: over 1 if it never does.
    [[nodiscard]] double entry(const Node& node) const {
      double enters = 0;
      double leaves = 1;
      for (int axis = 0; axis < 3; ++axis) {
        const double at_low = (node.low[axis] - high_[axis]) * per_unit_[axis];
        const double at_high = (node.high[axis] - low_[axis]) * per_unit_[axis];
        enters = std::max(enters, std::min(at_low, at_high));
        leaves = std::min(leaves, std::max(at_low, at_high));
      }
      return enters <= leaves ? enters : 2;
    }

   private:
    std::array<double, 3> low_;
    std::array<double, 3> high_;
    std::array<double, 3> per_unit_;  // the share of the path that crosses one unit
  };

  [[nodiscard]] std::size_t capacity() const { return nodes_.size() / 2; }
  std::uint32_t split(std::uint32_t first, std::uint32_t end);
  std::uint32_t join(std::uint32_t first, std::uint32_t end);

  // The leaves, then the branches. The branch that splits at leaf i is at capacity() + i.
  std::span<Node> nodes_;
  std::uint32_t count_ = 0;
  std::uint32_t root_ = no_node;
};

}  // namespace retcon::core
