#include "geometry/box_tree.hpp"

#include <cmath>
#include <limits>

namespace retcon::core {
namespace {

// Bounds past this are infinite, and centres stop at it, so that their sums stay finite.
constexpr float farthest_bound = 1e30F;

// A float below `value`, by at most a few of its last places.
float float_below(double value) {
  if (!(value > -farthest_bound)) return -std::numeric_limits<float>::infinity();
  const double finite = std::min<double>(value, farthest_bound);
  return static_cast<float>(finite - (std::abs(finite) * 0x1p-23 + 1e-30));
}

std::array<double, 3> by_axis(Vec3 vector) { return {vector.x, vector.y, vector.z}; }

}  // namespace

float BoxTree::Node::centre(int axis) const {
  return (std::max(low[axis], -farthest_bound) + std::min(high[axis], farthest_bound)) / 2;
}

BoxTree::Probe::Probe(Vec3 from, Vec3 path, Vec3 half_extent) {
  // Far more than rounding can lose, here or in the exact test that follows a visit.
  const double slack = 1e-9 * (1 + length(from) + length(path) + length(half_extent));
  const Vec3 reach = half_extent + Vec3{slack, slack, slack};
  low_ = by_axis(from - reach);
  high_ = by_axis(from + reach);
  per_unit_ = by_axis(path);
  // Not infinity, whose product with 0 is a NaN.
  for (double& step : per_unit_) step = std::abs(step) > 1e-100 ? 1 / step : 1e100;
}

BoxTree::BoxTree(std::uint32_t capacity, Memory& memory)
    : nodes_(memory.take<Node>(std::uint64_t{capacity} * 2)) {}

void BoxTree::clear() {
  count_ = 0;
  root_ = no_node;
}

void BoxTree::add(std::uint32_t item, Vec3 low, Vec3 high) {
  if (count_ == capacity()) return;
  root_ = no_node;
  nodes_[count_++] = {{float_below(low.x), float_below(low.y), float_below(low.z)},
                      {-float_below(-high.x), -float_below(-high.y), -float_below(-high.z)},
                      {item, 0}};
}

void BoxTree::build() { root_ = count_ == 0 ? no_node : join(0, count_); }

// Parts two or more leaves across their widest axis, and returns where the second part starts.
std::uint32_t BoxTree::split(std::uint32_t first, std::uint32_t end) {
  const std::span<Node> leaves = nodes_.subspan(first, end - first);
  int axis = 0;
  float widest = -1;
  float middle = 0;
  for (int candidate = 0; candidate < 3; ++candidate) {
    float least = farthest_bound;
    float most = -farthest_bound;
    for (const Node& leaf : leaves) {
      const float centre = leaf.centre(candidate);
      least = std::min(least, centre);
      most = std::max(most, centre);
    }
    if (most - least > widest) {
      axis = candidate;
      widest = most - least;
      middle = (least + most) / 2;
    }
  }

  // Swapping every leaf costs less than a branch that cannot be predicted.
  std::size_t below = 0;
  for (Node& leaf : leaves) {
    const bool is_below = leaf.centre(axis) < middle;
    std::swap(leaf, leaves[below]);
    below += is_below ? 1 : 0;
  }
  if (std::min(below, leaves.size() - below) < (leaves.size() + 7) / 8) {
    below = leaves.size() / 2;
    std::nth_element(
        leaves.begin(), leaves.begin() + below, leaves.end(), [axis](const Node& a, const Node& b) {
          return std::pair(a.centre(axis), a.item()) < std::pair(b.centre(axis), b.item());
        });
  }
  return first + static_cast<std::uint32_t>(below);
}

// Makes a tree of those leaves, and returns its root.
std::uint32_t BoxTree::join(std::uint32_t first, std::uint32_t end) {
  if (end - first == 1) return first;
  const std::uint32_t middle = split(first, end);
  const auto index = static_cast<std::uint32_t>(capacity() + middle);
  Node& branch = nodes_[index];
  branch.children = {join(first, middle), join(middle, end)};
  const Node& left = nodes_[branch.children[0]];
  const Node& right = nodes_[branch.children[1]];
  for (int axis = 0; axis < 3; ++axis) {
    branch.low[axis] = std::min(left.low[axis], right.low[axis]);
    branch.high[axis] = std::max(left.high[axis], right.high[axis]);
  }
  return index;
}

}  // namespace retcon::core
