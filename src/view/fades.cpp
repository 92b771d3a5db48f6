#include "view/fades.hpp"

#include <array>
#include <cmath>

#include "base/hash.hpp"
#include "geometry/portable.hpp"
#include "view/blend.hpp"

namespace retcon::core {
namespace {

std::uint64_t stretch_of(const Schema::Type& type, const std::byte* entity) {
  std::uint64_t hash = 0;
  for (const Schema::Field& field : type.fields) {
    if (!field.is(RETCON_FIELD_TELEPORTS | RETCON_FIELD_LIFE)) continue;
    hash = hash_bytes(entity + field.codec.offset(), field.codec.size_bytes(), hash);
  }
  return hash;
}

// Calls `call` with each smooth field and its part of the offsets. A quaternion's is a turn, in the
// first three.
template <class Call>
void for_each_offset(const Schema::Type& type, double* offsets, Call call) {
  for (const Schema::Field& field : type.fields) {
    if (!field.is(RETCON_FIELD_SMOOTH)) continue;
    call(field, std::span(offsets, field.codec.count()));
    offsets += field.codec.count();
  }
}

Quat faded_turn(std::span<const double> offset, double share) {
  return rotation_by(Vec3{offset[0], offset[1], offset[2]} * share);
}

}  // namespace

Fade::Fade(const Fades& owner, std::uint32_t type, std::uint32_t slot)
    : owner_(owner),
      type_index_(type),
      type_(owner.schema_.types()[type]),
      head_(owner.shelves_[type].heads[slot]),
      offsets_(owner.shelves_[type].offsets.data() + std::size_t{slot} * type_.smooth_numbers) {}

bool Fade::is_of(retcon_entity entity, const std::byte* value) const {
  return head_.entity == entity && head_.stretch == stretch_of(type_, value);
}

double Fade::share_left(retcon_entity entity, const std::byte* value, std::int64_t time) const {
  if (!is_of(entity, value) || type_.rules.fade_ms == 0) return 0;
  const double constants = static_cast<double>(time - head_.since) * owner_.seconds_per_unit_ *
                           1000 / type_.rules.fade_ms;
  return constants >= 0 && constants < horizon ? decay(constants) : 0;
}

bool Fade::absorb(retcon_entity entity, const std::byte* before, const std::byte* after,
                  std::int64_t time, std::int64_t frozen_for) const {
  if (!differs_in(type_, RETCON_FIELD_SMOOTH, before, after) || is_break(type_, before, after))
    return false;
  const double left = share_left(entity, before, time - frozen_for);
  head_ = {entity, stretch_of(type_, after), time};
  if (left == 0) std::fill_n(offsets_, type_.smooth_numbers, 0);
  for_each_offset(type_, offsets_, [&](const Schema::Field& field, std::span<double> offset) {
    const FieldCodec& codec = field.codec;
    if (codec.is_quaternion()) {
      const Quat from = quaternion_of(codec, before);
      const Quat to = quaternion_of(codec, after);
      const Vec3 turn =
          turn_of(faded_turn(offset, left) * (from == to ? no_rotation : from * inverse(to)));
      std::ranges::copy(std::array{turn.x, turn.y, turn.z}, offset.begin());
      return;
    }
    for (std::uint32_t i = 0; i < offset.size(); ++i)
      offset[i] = offset[i] * left + change_of(codec, after, before, i);
  });
  return true;
}

bool Fade::snap() const {
  if (head_.entity == 0) return false;
  bool snapped = false;
  bool is_any_left = false;
  for_each_offset(type_, offsets_, [&](const Schema::Field& field, std::span<double> offset) {
    double squares = 0;
    for (const double part : offset) squares += part * part;
    if (squares == 0) return;
    if (std::sqrt(squares) <= field.snap_threshold && type_.rules.fade_ms > 0) {
      is_any_left = true;
      return;
    }
    std::ranges::fill(offset, 0);
    snapped = snapped || field.is(RETCON_FIELD_POSITION | RETCON_FIELD_ORIENTATION);
  });
  if (!is_any_left) clear();
  return snapped;
}

bool Fade::apply(retcon_entity entity, std::byte* value, std::int64_t time) const {
  if (head_.entity == 0) return false;
  const double left = share_left(entity, value, time);
  if (left != 0) add(left, value);
  return left != 0;
}

bool Fade::ease(retcon_entity entity, std::byte* value, std::int64_t time,
                std::int64_t span) const {
  const double gone = static_cast<double>(time - head_.since) / static_cast<double>(span);
  if (gone >= 1 || !is_of(entity, value)) return false;
  add(1 - gone * gone * (3 - 2 * gone), value);
  return true;
}

void Fade::add(double left, std::byte* value) const {
  if (type_.rules.constrained) std::memcpy(owner_.unmoved_.data(), value, type_.size);
  for_each_offset(type_, offsets_, [&](const Schema::Field& field, std::span<double> offset) {
    const FieldCodec& codec = field.codec;
    if (std::ranges::all_of(offset, [](double part) { return part == 0; })) return;
    if (codec.is_quaternion()) {
      return show_quaternion(codec, value,
                             normalised(faded_turn(offset, left) * quaternion_of(codec, value)));
    }
    for (std::uint32_t i = 0; i < offset.size(); ++i)
      show_number(codec, value, i, codec.number(value, i) + offset[i] * left);
  });
  if (type_.rules.constrained)
    owner_.constrain_(owner_.context_, type_index_, owner_.unmoved_.data(), value);
}

Fades::Fades(const retcon_game& game, const Schema& schema, For extent, double seconds_per_unit,
             Memory& memory)
    : schema_(schema),
      seconds_per_unit_(seconds_per_unit),
      context_(game.context),
      constrain_(game.constrain),
      unmoved_(memory.take<std::byte>(schema.largest_entity_bytes())) {
  if (extent == For::no_entity) return;
  shelves_ = memory.take<Shelf>(schema.types().size());
  for (std::size_t type = 0; type < shelves_.size(); ++type) {
    const Schema::Type& described = schema.types()[type];
    const std::uint64_t slots = extent == For::every_entity ? described.slots : 1;
    shelves_[type] = {memory.take<Fade::Head>(slots),
                      memory.take<double>(slots * described.smooth_numbers)};
  }
}

void Fades::clear() const {
  for (const Shelf& shelf : shelves_) std::ranges::fill(shelf.heads, Fade::Head{});
}

}  // namespace retcon::core
