#include "schema/field_codec.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numbers>

#include "schema/float_columns.hpp"
#include "schema/scalar.hpp"
#include "wire/bits.hpp"

namespace retcon::core {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;
// Past this, a float no longer says where in its turn an angle is.
constexpr double largest_angle = 1e9;

template <class T>
T load(const std::byte* field, std::uint32_t index) {
  T value;
  std::memcpy(&value, field + std::size_t{index} * sizeof(T), sizeof value);
  return value;
}

template <class T>
void store(std::byte* field, std::uint32_t index, T value) {
  std::memcpy(field + std::size_t{index} * sizeof(T), &value, sizeof value);
}

std::int64_t nearest(double value) {
  return static_cast<std::int64_t>(value + std::copysign(0.5, value));
}

template <class Call>
void with_float(retcon_scalar scalar, Call call) {
  scalar == RETCON_F32 ? call(float{}) : call(double{});
}

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

}  // namespace

FieldCodec::FieldCodec(const retcon_field& field, Floats floats)
    : settles_(true),
      scalar_(field.scalar),
      offset_(field.offset),
      count_(field.count),
      size_bytes_(static_cast<std::uint32_t>(size_of(field))) {
  const double turn_precision = field.precision > 0 ? field.precision : default_turn_precision;
  if (field.kind == RETCON_KIND_TEXT || field.kind == RETCON_KIND_BYTES) {
    settles_ = field.kind == RETCON_KIND_TEXT;
    form_ = settles_ ? Form::text : Form::bytes;
    has_distance_ = false;
    return;
  }
  if (field.kind == RETCON_KIND_ANGLE) {
    form_ = Form::angle;
    max_code_ = std::bit_ceil<std::uint64_t>(nearest(std::numbers::pi / turn_precision + 0.5)) - 1;
    steps_per_unit_ = static_cast<double>(max_code_ + 1) / full_turn;
  } else if (field.kind == RETCON_KIND_QUATERNION) {
    form_ = Form::quaternion;
    // Half a step off on each of three axes turns by at most 4 * sqrt(3) / 2 steps.
    lowest_ = -nearest(3.5 / turn_precision + 0.5);
    max_code_ = -2 * lowest_;
    steps_per_unit_ = static_cast<double>(-lowest_);
  } else if (!is_float()) {
    set_integer_range(field);
  } else if (field.precision > 0) {
    set_grid(field);
  } else {
    form_ = Form::exact_float;
    max_code_ = ~std::uint64_t{0} >> (scalar_ == RETCON_F32 ? 32 : 0);
    const double largest = floats == Floats::finite ? std::numeric_limits<float>::max()
                                                    : std::numeric_limits<double>::infinity();
    low_ = has_range(field) ? field.low : -largest;
    high_ = has_range(field) ? field.high : largest;
    settles_ = has_range(field) || floats != Floats::any;
  }
  code_bits_ = std::max(1, width_of(max_code_));
}

void FieldCodec::set_integer_range(const retcon_field& field) {
  form_ = Form::integer;
  has_distance_ = field.kind != RETCON_KIND_REFERENCE;
  settles_ = has_range(field);
  if (settles_) {
    lowest_ = static_cast<std::int64_t>(field.low);
    max_code_ = static_cast<std::int64_t>(field.high) - lowest_;
    return;
  }
  with_scalar(scalar_, [&]<class T>(T /*type*/) {
    if constexpr (std::is_integral_v<T>) {
      lowest_ = static_cast<std::int64_t>(+std::numeric_limits<T>::min());
      max_code_ = scalar_ == RETCON_BOOL ? 1 : ~std::uint64_t{0} >> (64 - 8 * sizeof(T));
    }
  });
}

void FieldCodec::set_grid(const retcon_field& field) {
  form_ = Form::grid;
  steps_per_unit_ = 1 / field.precision;
  const Grid grid = grid_of(field);
  lowest_ = grid.lowest;
  max_code_ = grid.highest - grid.lowest;
  low_ = has_range(field) ? field.low : static_cast<double>(grid.lowest) * field.precision;
  high_ = has_range(field) ? field.high : static_cast<double>(grid.highest) * field.precision;
  // What rounds to a value in range is no fault, in a float of either size.
  low_ -= field.precision / 2 + std::abs(low_) * std::numeric_limits<float>::epsilon();
  high_ += field.precision / 2 + std::abs(high_) * std::numeric_limits<float>::epsilon();
}

std::uint32_t FieldCodec::lanes() const {
  if (form_ == Form::quaternion) return 3;
  if (form_ >= Form::text) return (size_bytes_ + 3) / 4;
  return code_bits_ > 32 ? 2 * count_ : count_;
}

int FieldCodec::lane_bits(std::uint32_t lane) const {
  if (form_ >= Form::text) return 8 * static_cast<int>(std::min(4U, size_bytes_ - 4 * lane));
  if (code_bits_ <= 32) return code_bits_;
  return lane % 2 == 0 ? 32 : code_bits_ - 32;
}

std::uint32_t FieldCodec::blank(std::uint32_t lane) const {
  const std::uint64_t code =
      lowest_ > 0 ? 0 : std::min(-static_cast<std::uint64_t>(lowest_), max_code_);
  return static_cast<std::uint32_t>(code_bits_ > 32 && lane % 2 == 1 ? code >> 32 : code);
}

template <class T>
T FieldCodec::clamp_exact(T value, std::optional<double>& fault) const {
  const auto low = static_cast<T>(low_);
  const auto high = static_cast<T>(high_);
  if (value >= low && value <= high) [[likely]]
    return value;
  fault = value;
  return std::clamp(std::isnan(value) ? T{0} : value, low, high);
}

std::uint64_t FieldCodec::clamp_to_grid(double value, std::optional<double>& fault) const {
  const std::int64_t code = nearest(clamp_exact(value, fault) * steps_per_unit_) - lowest_;
  return std::clamp<std::int64_t>(code, 0, static_cast<std::int64_t>(max_code_));
}

template <class T>
std::uint64_t FieldCodec::code_of(T value, std::optional<double>& fault) const {
  if constexpr (std::is_integral_v<T>) {
    const std::uint64_t code = static_cast<std::uint64_t>(+value) - lowest_;
    if (code <= max_code_) return code;
    fault = static_cast<double>(value);
    return value < static_cast<T>(lowest_) ? 0 : max_code_;
  } else {
    if (form_ == Form::grid) return clamp_to_grid(value, fault);
    if (form_ == Form::exact_float) return std::bit_cast<BitsOf<T>>(clamp_exact(value, fault));
    if (std::abs(value) < largest_angle) return nearest(value * steps_per_unit_) & max_code_;
    fault = value;
    return 0;
  }
}

template <class T>
T FieldCodec::value_of(std::uint64_t code) const {
  code = std::min(code, max_code_);
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(code + lowest_);
  } else {
    if (form_ == Form::exact_float) {
      std::optional<double> ignored;
      return clamp_exact(std::bit_cast<T>(static_cast<BitsOf<T>>(code)), ignored);
    }
    const bool is_negative_angle = form_ == Form::angle && code > max_code_ / 2;
    const auto steps = static_cast<std::int64_t>(code + (is_negative_angle ? ~max_code_ : lowest_));
    // Dividing gives the float nearest to a decimal, which multiplying by 0.001 does not.
    return static_cast<T>(static_cast<double>(steps) / steps_per_unit_);
  }
}

// A rotation is sent as the stereographic projection of its quaternion. That changes smoothly but
// for one jump in a turn, where dropping the largest component has four.
template <class T>
void FieldCodec::encode_rotation(const std::byte* owner, std::uint32_t* lanes,
                                 std::optional<double>& fault) const {
  std::array<double, 4> q{};
  double squares = 0;
  for (std::uint32_t i = 0; i < 4; ++i) {
    q[i] = load<T>(owner + offset_, i);
    squares += q[i] * q[i];
  }
  if (!std::isnormal(squares)) [[unlikely]] {
    if (!std::isfinite(squares)) fault = squares;
    std::fill_n(lanes, 3, blank(0));
    return;
  }
  const double scale =
      (q[3] < 0 ? -steps_per_unit_ : steps_per_unit_) / (std::sqrt(squares) + std::abs(q[3]));
  std::array<std::int64_t, 3> steps{};
  std::int64_t length = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    steps[i] = nearest(q[i] * scale);
    length += steps[i] * steps[i];
  }
  for (std::size_t i = 0; i < 3; ++i) {
    // Outside the unit ball w is negative, and settling again would move the value again.
    if (length > lowest_ * lowest_) steps[i] = static_cast<std::int64_t>(q[i] * scale);
    lanes[i] = static_cast<std::uint32_t>(steps[i] - lowest_);
  }
}

template <class T>
void FieldCodec::decode_rotation(const std::uint32_t* lanes, std::byte* owner) const {
  std::array<double, 4> q{};
  double squares = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    const auto steps = static_cast<double>(lanes[i] + lowest_);
    q[i] = 2 * steps * steps_per_unit_;
    squares += steps * steps;
  }
  const double one = steps_per_unit_ * steps_per_unit_;
  q[3] = one - squares;
  for (std::uint32_t i = 0; i < 4; ++i)
    store(owner + offset_, i, static_cast<T>(q[i] / (one + squares)));
}

std::optional<double> FieldCodec::settle_text(std::byte* owner) const {
  std::byte* const text = owner + offset_;
  std::byte* const last = text + size_bytes_ - 1;
  std::byte* const end = std::find(text, last, std::byte{0});
  const bool fits = *end == std::byte{0};
  std::fill(end, last + 1, std::byte{0});
  return fits ? std::nullopt : std::optional<double>(size_bytes_);
}

[[gnu::flatten, gnu::noinline]] std::optional<double> FieldCodec::settle(std::byte* owner) const {
  if (form_ == Form::text) return settle_text(owner);
  std::optional<double> fault;
  if (form_ == Form::quaternion) {
    with_float(scalar_, [&]<class T>(T /*type*/) {
      std::array<std::uint32_t, 3> lanes{};
      encode_rotation<T>(owner, lanes.data(), fault);
      decode_rotation<T>(lanes.data(), owner);
    });
  } else if (form_ != Form::bytes) {
    with_scalar(scalar_, [&]<class T>(T /*type*/) {
      for (std::uint32_t i = 0; i < count_; ++i) {
        store(owner + offset_, i, value_of<T>(code_of(load<T>(owner + offset_, i), fault)));
      }
    });
  }
  return fault;
}

std::optional<FieldCodec::Fault> FieldCodec::settle_each(Structs structs, std::size_t first,
                                                         Rows rows) const {
  const bool is_on_grid = form_ == Form::grid && code_bits_ <= 32;
  const FloatColumn column{structs.slots, structs.data + offset_,
                           structs.size,  scalar_ == RETCON_F32,
                           count_,        steps_per_unit_,
                           lowest_,       static_cast<std::int64_t>(lowest_ + max_code_),
                           rows.lanes,    rows.stride};
  for (std::size_t slot = first; slot < structs.slots.size(); ++slot) {
    if (structs.slots[slot].entity == 0) continue;
    if (is_on_grid) slot = settle_grid_column(column, slot);
    if (is_quaternion()) slot = settle_rotation_column(column, slot);
    if (slot == structs.slots.size() || structs.slots[slot].entity == 0) continue;
    std::byte* const owner = structs.data + slot * structs.size;
    const std::optional<double> fault = settles_ ? settle(owner) : std::nullopt;
    if (rows.lanes != nullptr) encode(owner, rows.lanes + slot * rows.stride);
    if (fault) return Fault{slot, *fault};
  }
  return std::nullopt;
}

[[gnu::flatten, gnu::noinline]] void FieldCodec::encode(const std::byte* owner,
                                                        std::uint32_t* lanes) const {
  std::optional<double> ignored;
  if (form_ == Form::quaternion) {
    return with_float(scalar_,
                      [&]<class T>(T /*type*/) { encode_rotation<T>(owner, lanes, ignored); });
  }
  if (form_ >= Form::text) {
    lanes[(size_bytes_ - 1) / 4] = 0;
    std::memcpy(lanes, owner + offset_, size_bytes_);
    return;
  }
  with_scalar(scalar_, [&]<class T>(T /*type*/) {
    for (std::uint32_t i = 0; i < count_; ++i) {
      const std::uint64_t code = code_of(load<T>(owner + offset_, i), ignored);
      *lanes++ = static_cast<std::uint32_t>(code);
      if (code_bits_ > 32) *lanes++ = static_cast<std::uint32_t>(code >> 32);
    }
  });
}

void FieldCodec::decode(const std::uint32_t* lanes, std::byte* owner) const {
  if (form_ == Form::quaternion)
    return with_float(scalar_, [&]<class T>(T /*type*/) { decode_rotation<T>(lanes, owner); });
  if (form_ >= Form::text) {
    std::memcpy(owner + offset_, lanes, size_bytes_);
    if (form_ == Form::text) settle_text(owner);
    return;
  }
  with_scalar(scalar_, [&]<class T>(T /*type*/) {
    for (std::uint32_t i = 0; i < count_; ++i) {
      std::uint64_t code = *lanes++;
      if (code_bits_ > 32) code |= std::uint64_t{*lanes++} << 32;
      store(owner + offset_, i, value_of<T>(code));
    }
  });
}

double FieldCodec::number(const std::byte* owner, std::uint32_t index) const {
  double value = 0;
  with_scalar(scalar_, [&]<class T>(T /*type*/) {
    value = static_cast<double>(load<T>(owner + offset_, index));
  });
  return value;
}

void FieldCodec::show(std::byte* owner, std::uint32_t index, double value) const {
  if (std::isnan(value)) return;
  with_scalar(scalar_, [&]<class T>(T /*type*/) {
    const auto lowest = static_cast<double>(lowest_);
    const double highest = lowest + static_cast<double>(max_code_);
    if constexpr (std::is_integral_v<T>) {
      // A 64-bit integer's own limits are not doubles.
      constexpr double largest = 9e18;
      value = std::clamp(value, std::max(lowest, -largest), std::min(highest, largest));
      store(owner + offset_, index, static_cast<T>(nearest(value)));
    } else {
      if (form_ == Form::grid) {
        value = std::clamp(value, lowest / steps_per_unit_, highest / steps_per_unit_);
      } else if (form_ == Form::exact_float) {
        value = std::clamp(value, low_, high_);
      }
      store(owner + offset_, index, static_cast<T>(value));
    }
  });
}

double FieldCodec::distance(const std::byte* owner, const std::byte* other) const {
  if (std::memcmp(owner + offset_, other + offset_, size_bytes_) == 0) return 0;
  if (!has_distance_) return 1;
  double apart = 0;
  double opposed = 0;
  for (std::uint32_t i = 0; i < count_; ++i) {
    const double a = number(owner, i);
    const double b = number(other, i);
    double gap = a == b ? 0 : std::abs(a - b);
    if (form_ == Form::angle) gap = std::min(gap, full_turn - gap);
    apart += gap * gap;
    opposed += (a + b) * (a + b);
  }
  // Two 64-bit integers can differ and be the same double.
  if (form_ == Form::integer) return std::max(1.0, std::sqrt(apart));
  if (form_ != Form::quaternion) return std::sqrt(apart);
  // The angle is 4 asin(chord / 2), and this series is within 1% of that.
  const double chord_squared = std::min(apart, opposed);
  return 2 * std::sqrt(chord_squared) * (1 + chord_squared * (1.0 / 24 + chord_squared * 3 / 640));
}

}  // namespace retcon::core
