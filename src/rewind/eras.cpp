#include "rewind/eras.hpp"

#include <limits>
#include <utility>

#include "view/blend.hpp"

namespace retcon::core {
namespace {

constexpr int eras_per_second = 8;
// A client that loses the snapshots after a teleport goes on aiming at the old place for this many.
constexpr std::int64_t lingering_snapshots = 3;

bool teleports_between(const Sheet& sheet, const std::uint32_t* row, const std::uint32_t* other) {
  return std::ranges::any_of(sheet.groups, [&](const Sheet::Group& group) {
    return group.field != nullptr && group.field->is(RETCON_FIELD_TELEPORTS) &&
           !std::equal(row + group.first, row + group.end, other + group.first);
  });
}

}  // namespace

Eras::Eras(const Schema& schema, const Captures& captures, int every_ticks, Memory& memory)
    : schema_(schema),
      captures_(captures),
      every_ticks_(every_ticks),
      era_snapshots_(std::max(1, schema.tick_rate() / eras_per_second / every_ticks)),
      shelves_(memory.take<Shelf>(schema.types().size())),
      scratch_(memory.take<std::byte>(schema.largest_entity_bytes()).data()) {
  for (std::size_t type = 0; type < shelves_.size(); ++type) {
    const Schema::Type& described = schema.types()[type];
    if (!described.is_rewound || !described.is_hittable()) continue;
    shelves_[type].ring =
        memory.take<Era>(described.compensation_window / fine_of(era_snapshots_ * every_ticks) + 2);
    for (Era& era : shelves_[type].ring) era.tree = BoxTree(described.slots, memory);
    if (every_ticks > 1) shelves_[type].recent.tree = BoxTree(described.slots, memory);
  }
}

const BoxTree& Eras::tree(std::uint32_t type, Fine time) {
  const std::int64_t before = time / fine_of(every_ticks_);
  const std::int64_t number = before / era_snapshots_;
  Era& era = shelves_[type].ring[number % std::ssize(shelves_[type].ring)];
  const std::int64_t first = number * era_snapshots_;
  if (era.first != first || era.last < std::min(before + 1, captures_.newest())) {
    era.first = first;
    era.last = std::min(first + era_snapshots_, captures_.newest());
    survey(type, era);
  }
  return era.tree;
}

const BoxTree& Eras::recent_tree(std::uint32_t type, const Table& present, Fine now) {
  Era& era = shelves_[type].recent;
  if (std::exchange(shelves_[type].recent_at, now) == now) return era.tree;
  era.last = captures_.newest();
  era.tree.clear();
  for (std::uint32_t slot = 0; slot < *present.used; ++slot) {
    if (present.slots[slot].entity != 0)
      add_slot(captures_.sheets().entities(type), slot, era.last, present.at(slot), era);
  }
  era.tree.build();
  return era.tree;
}

void Eras::survey(std::uint32_t type, Era& era) const {
  const Sheet& sheet = captures_.sheets().entities(type);
  const std::int64_t first = std::max(era.first, oldest());
  era.tree.clear();
  for (const std::uint32_t block : captures_.used_blocks()) {
    const Block& where = captures_.sheets().block(block);
    if (where.sheet != &sheet) continue;
    SlotMask occupied = 0;
    for (std::int64_t snapshot = first; snapshot <= era.last; ++snapshot)
      occupied |= captures_.cover(snapshot, block).shown;
    for (const int bit : IdSet(occupied))
      add_slot(sheet, where.first_slot + bit, first, nullptr, era);
  }
  era.tree.build();
}

void Eras::add_slot(const Sheet& sheet, std::uint32_t slot, std::int64_t first,
                    const std::byte* live, Era& era) const {
  const Schema::Type& type = schema_.types()[sheet.type];
  const Frames& frames = captures_.frames();
  const std::uint32_t lane =
      std::ranges::find(sheet.groups, type.position, &Sheet::Group::field)->first;
  constexpr double far = std::numeric_limits<double>::infinity();
  Vec3 low{far, far, far};
  Vec3 high = -low;
  const auto include = [&](const std::byte* entity) {
    const Vec3 at = position_of(type, entity);
    low = {std::min(low.x, at.x), std::min(low.y, at.y), std::min(low.z, at.z)};
    high = {std::max(high.x, at.x), std::max(high.y, at.y), std::max(high.z, at.z)};
  };
  if (live != nullptr) include(live);
  // The receipt for such a shot must say that the pose was replaced, so the search must find it.
  const std::int64_t earlier = std::max(first - lingering_snapshots, oldest());
  const bool has_jumped =
      teleports_between(sheet, frames.row(earlier, sheet, slot), frames.row(first, sheet, slot));
  for (std::int64_t snapshot = has_jumped ? earlier : first; snapshot <= era.last; ++snapshot) {
    if ((captures_.cover(snapshot, sheet.block_of(slot)).shown & sheet.bit_of(slot)) == 0) continue;
    type.position->codec.decode(frames.row(snapshot, sheet, slot) + lane, scratch_);
    include(scratch_);
  }
  // Whatever a client claims, the pose that is tested is this near to the truth.
  const double reach = type.rules.hit_radius + type.rules.claim_tolerance;
  era.tree.add(slot, low - Vec3{reach, reach, reach}, high + Vec3{reach, reach, reach});
}

}  // namespace retcon::core
