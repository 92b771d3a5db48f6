#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "retcon/retcon.h"

namespace retcon::core {

// Turns one field of a struct into whole numbers of up to 32 bits, its lanes, and back. It uses
// basic arithmetic alone, so every platform gets the same numbers.
class FieldCodec {
 public:
  // What becomes of a float that has neither range nor precision.
  enum class Floats : std::uint8_t { any, no_nan, finite };

  static constexpr double default_turn_precision = 0.25 * 3.141592653589793 / 180;

  FieldCodec() = default;
  // `field` has passed its checks.
  FieldCodec(const retcon_field& field, Floats floats);

  [[nodiscard]] retcon_scalar scalar() const { return scalar_; }
  [[nodiscard]] std::uint32_t offset() const { return offset_; }
  [[nodiscard]] std::uint32_t size_bytes() const { return size_bytes_; }
  [[nodiscard]] std::uint32_t count() const { return count_; }
  [[nodiscard]] bool is_float() const { return scalar_ == RETCON_F32 || scalar_ == RETCON_F64; }
  [[nodiscard]] bool is_angle() const { return form_ == Form::angle; }
  [[nodiscard]] bool is_quaternion() const { return form_ == Form::quaternion; }

  [[nodiscard]] std::uint32_t lanes() const;
  [[nodiscard]] int lane_bits(std::uint32_t lane) const;
  // What the lane holds for a field that is zero, or as near as its range allows.
  [[nodiscard]] std::uint32_t blank(std::uint32_t lane) const;

  // Whether `settle` can change a value.
  [[nodiscard]] bool settles() const { return settles_; }
  // Moves the field to the nearest value that can be sent. Returns one that was out of range.
  std::optional<double> settle(std::byte* owner) const;

  // The structs of one type, of which those in free slots are passed over.
  struct Structs {
    std::span<const retcon_slot> slots;
    std::byte* data;
    std::size_t size;
  };
  // Where the lanes of the first go, or null; and how far on those of each next one do.
  struct Rows {
    std::uint32_t* lanes = nullptr;
    std::size_t stride = 0;
  };
  struct Fault {
    std::size_t slot;
    double value;
  };
  // Settles and encodes those from slot `first` on. It stops after one that was out of range.
  [[nodiscard]] std::optional<Fault> settle_each(Structs structs, std::size_t first,
                                                 Rows rows) const;

  void encode(const std::byte* owner, std::uint32_t* lanes) const;
  // Whatever the lanes hold, the result is in range.
  void decode(const std::uint32_t* lanes, std::byte* owner) const;

  // In the field's own unit. It is 1 between two values that have no distance, such as names.
  [[nodiscard]] double distance(const std::byte* owner, const std::byte* other) const;
  [[nodiscard]] double number(const std::byte* owner, std::uint32_t index) const;
  // For a value that is only shown: it is kept in range, but not on the grid. A NaN changes
  // nothing.
  void show(std::byte* owner, std::uint32_t index, double value) const;

 private:
  enum class Form : std::uint8_t { integer, exact_float, grid, angle, quaternion, text, bytes };

  void set_integer_range(const retcon_field& field);
  void set_grid(const retcon_field& field);

  template <class T>
  std::uint64_t code_of(T value, std::optional<double>& fault) const;
  template <class T>
  T value_of(std::uint64_t code) const;
  template <class T>
  T clamp_exact(T value, std::optional<double>& fault) const;
  [[nodiscard]] std::uint64_t clamp_to_grid(double value, std::optional<double>& fault) const;

  template <class T>
  void encode_rotation(const std::byte* owner, std::uint32_t* lanes,
                       std::optional<double>& fault) const;
  template <class T>
  void decode_rotation(const std::uint32_t* lanes, std::byte* owner) const;
  std::optional<double> settle_text(std::byte* owner) const;

  Form form_ = Form::bytes;
  bool settles_ = false;
  bool has_distance_ = true;
  int code_bits_ = 32;
  retcon_scalar scalar_ = 0;
  std::uint32_t offset_ = 0;
  std::uint32_t count_ = 0;
  std::uint32_t size_bytes_ = 0;
  std::int64_t lowest_ = 0;  // the integer, or the step of the grid, that has code 0
  std::uint64_t max_code_ = 0;
  double steps_per_unit_ = 0;
  double low_ = 0;  // a float outside these is a fault
  double high_ = 0;
};

}  // namespace retcon::core
