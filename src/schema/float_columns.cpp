#include "schema/float_columns.hpp"

#include <array>
#include <cstring>
#include <limits>

#include "base/simd.hpp"

#if HWY_HAVE_FLOAT64

HWY_BEFORE_NAMESPACE();
namespace retcon::core {
namespace {
namespace float_kernel {

using namespace simd;  // NOLINT(google-build-using-namespace): all here is made of its operations

constexpr CappedTag<double, 2> reals;
constexpr Rebind<std::int32_t, decltype(reals)> wholes;
constexpr std::size_t width = MaxLanes(reals);
using Reals = Vec<decltype(reals)>;
using Wholes = Vec<decltype(wholes)>;

HWY_INLINE Wholes nearest_wholes(Reals values) {
  return DemoteTo(wholes, values + CopySignToAbs(Set(reals, 0.5), values));
}

// The structs of one vector: one or two.
template <class T>
class Neighbours {
 public:
  HWY_INLINE Neighbours(const FloatColumn& column, std::size_t slot)
      : column_(column), slot_(slot) {}

  [[nodiscard]] HWY_INLINE bool are_there() const {
    return slot_ + width <= column_.slots.size() && column_.slots[slot_].entity != 0 &&
           column_.slots[slot_ + width - 1].entity != 0;
  }

  [[nodiscard]] HWY_INLINE Reals load(std::size_t index) const {
    T first;
    T last;
    std::memcpy(&first, at(0, index), sizeof first);
    std::memcpy(&last, at(width - 1, index), sizeof last);
    return InsertLane(Set(reals, double{first}), width - 1, double{last});
  }

  HWY_INLINE void store(std::size_t index, Reals values) const {
    const auto first = static_cast<T>(GetLane(values));
    const auto last = static_cast<T>(ExtractLane(values, width - 1));
    std::memcpy(at(0, index), &first, sizeof first);
    std::memcpy(at(width - 1, index), &last, sizeof last);
  }

  HWY_INLINE void encode(std::size_t index, Wholes steps) const {
    if (column_.lanes == nullptr) return;
    const auto lowest = static_cast<std::uint32_t>(column_.lowest);
    std::uint32_t* const lane = column_.lanes + slot_ * column_.stride_lanes + index;
    lane[0] = GetLane(steps) - lowest;
    lane[(width - 1) * column_.stride_lanes] = ExtractLane(steps, width - 1) - lowest;
  }

 private:
  [[nodiscard]] HWY_INLINE std::byte* at(std::size_t which, std::size_t index) const {
    return column_.first + (slot_ + which) * column_.stride_bytes + index * sizeof(T);
  }

  const FloatColumn& column_;
  std::size_t slot_;
};

// These two work on a copy of the column, which no store to a struct can then be thought to change.
template <class T>
std::size_t on_grid(const FloatColumn& given, std::size_t slot) {
  const FloatColumn column = given;
  const Reals scale = Set(reals, column.steps_per_unit);
  const Reals lowest = Set(reals, static_cast<double>(HWY_MAX(column.lowest, INT32_MIN)));
  const Reals highest = Set(reals, static_cast<double>(HWY_MIN(column.highest, INT32_MAX)));
  for (;; slot += width) {
    const Neighbours<T> structs(column, slot);
    if (!structs.are_there()) return slot;
    for (std::size_t i = 0; i < column.count; ++i) {
      const Reals exact = structs.load(i) * scale;
      if (!AllTrue(reals, And(Gt(exact, lowest), Lt(exact, highest)))) return slot;
    }
    for (std::size_t i = 0; i < column.count; ++i) {
      const Wholes steps = nearest_wholes(structs.load(i) * scale);
      structs.store(i, PromoteTo(reals, steps) / scale);
      structs.encode(i, steps);
    }
  }
}

template <class T>
std::size_t of_rotations(const FloatColumn& given, std::size_t slot) {
  const FloatColumn column = given;
  const Reals unit = Set(reals, column.steps_per_unit);
  const Reals one = unit * unit;
  const Reals least = Set(reals, std::numeric_limits<double>::min());
  const Reals most = Set(reals, std::numeric_limits<double>::max());
  for (;; slot += width) {
    const Neighbours<T> structs(column, slot);
    if (!structs.are_there()) return slot;
    const Reals x = structs.load(0);
    const Reals y = structs.load(1);
    const Reals z = structs.load(2);
    const Reals w = structs.load(3);
    const Reals squares = x * x + y * y + z * z + w * w;
    if (!AllTrue(reals, And(Gt(squares, least), Lt(squares, most)))) return slot;

    const Reals scale = IfThenElse(Lt(w, Zero(reals)), Neg(unit), unit) / (Sqrt(squares) + Abs(w));
    const std::array<Wholes, 3> steps{nearest_wholes(x * scale), nearest_wholes(y * scale),
                                      nearest_wholes(z * scale)};
    Reals length = Zero(reals);
    for (const Wholes& along : steps) length += PromoteTo(reals, along) * PromoteTo(reals, along);
    if (!AllFalse(reals, Gt(length, one))) return slot;

    for (std::size_t i = 0; i < 3; ++i) {
      const Reals along = PromoteTo(reals, steps[i]);
      structs.store(i, (along + along) * unit / (one + length));
      structs.encode(i, steps[i]);
    }
    structs.store(3, (one - length) / (one + length));
  }
}

}  // namespace float_kernel
}  // namespace
}  // namespace retcon::core
HWY_AFTER_NAMESPACE();

namespace retcon::core {

std::size_t settle_grid_column(const FloatColumn& column, std::size_t slot) {
  return column.is_single ? float_kernel::on_grid<float>(column, slot)
                          : float_kernel::on_grid<double>(column, slot);
}

std::size_t settle_rotation_column(const FloatColumn& column, std::size_t slot) {
  return column.is_single ? float_kernel::of_rotations<float>(column, slot)
                          : float_kernel::of_rotations<double>(column, slot);
}

}  // namespace retcon::core

#else

namespace retcon::core {

std::size_t settle_grid_column(const FloatColumn& /*column*/, std::size_t slot) { return slot; }
std::size_t settle_rotation_column(const FloatColumn& /*column*/, std::size_t slot) { return slot; }

}  // namespace retcon::core

#endif
