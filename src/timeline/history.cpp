#include "timeline/history.hpp"

#include <algorithm>
#include <cinttypes>
#include <cstring>
#include <limits>
#include <utility>

#include "base/hash.hpp"
#include "base/sized_struct.hpp"

namespace retcon::core {
namespace {

// What a save's size is until the game sets it.
constexpr std::size_t unanswered = std::numeric_limits<std::size_t>::max();
// A history that is shallow again sooner than this is not reported again.
constexpr Tick shallow_calm_ticks = 120;

}  // namespace

History::History(const retcon_game& game, const EntityLayout& layout, int depth_ticks, bool forced,
                 Memory& memory)
    : live_(take_world(layout, memory)),
      regions_(memory.take<RegionHistory>(game.region_count)),
      outlines_(memory.take<Outline>(game.region_count)),
      slots_(memory.take<Slot>(depth_ticks + 1)),
      copy_bytes_(round_up(layout.block_bytes(), Memory::alignment)),
      entities_only_(game.region_count == 0 && !game.opaque && game.hash == nullptr),
      opaque_(game.opaque),
      opaque_capacity_(game.opaque_capacity),
      context_(game.context),
      game_hash_(game.hash),
      release_(game.release) {
  const std::uint64_t taken_bytes = memory.requested_bytes();
  std::uint64_t spare_bytes = 0;
  for (std::size_t i = 0; i < outlines_.size(); ++i) {
    const retcon_region declared = read_sized(game.regions, i);
    const RegionHistory& region = regions_[i] =
        RegionHistory(declared, depth_ticks, forced, memory);
    spare_bytes += region.spare_bytes();
    outlines_[i] = {memory.keep_text(declared.name), region.live(), region.local(),
                    region.digest_words(), region.bytes_per_word()};
  }
  const std::uint64_t slots = depth_ticks + 1;
  if (depth_ticks > 0) copies_ = memory.take<std::byte>(slots * copy_bytes_);
  opaque_buffers_ = memory.take<std::byte>(slots * round_up(opaque_capacity_, Memory::alignment));
  memory_bytes_ = memory.requested_bytes() - taken_bytes - spare_bytes;
}

void History::save(Tick tick) {
  std::memcpy(copy_of(tick), live_.block, live_.layout->block_bytes());
  if (has_regions()) [[unlikely]]
    save_regions(tick);
}

void History::save_regions(Tick tick) {
  for (RegionHistory& region : regions_) region.save(tick);
}

void History::note_rest(Tick tick) {
  for (RegionHistory& region : regions_) region.note_step();
  take_game_hash(tick);
}

void History::restore(Tick tick) {
  std::memcpy(live_.block, copy_of(tick), live_.layout->block_bytes());
  for (RegionHistory& region : regions_) region.restore(tick);
}

bool History::may_fill() const { return std::ranges::any_of(regions_, &RegionHistory::may_fill); }

bool History::make_room(Tick final, Tick live, EventQueue& events) {
  bool has_room = true;
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    RegionHistory& region = regions_[i];
    has_room = region.make_room(final, live) && has_room;
    if (!region.past_declared()) continue;
    if (live - std::exchange(shallow_tick_, live) < shallow_calm_ticks) continue;
    events.raise({.kind = RETCON_EVENT_HISTORY_SHALLOW,
                  .tick = live - 1,
                  .value = live - final,
                  .field = outlines_[i].name,
                  .amount = static_cast<double>(region.last_change_bytes())},
                 Message("region '%s' changed by %zu bytes in a tick, with %zu declared, so "
                         "prediction stops at a depth of %" PRId64,
                         outlines_[i].name, region.last_change_bytes(),
                         region.declared_change_bytes(), live - final));
  }
  return has_room;
}

void History::forget() {
  for (RegionHistory& region : regions_) region.forget();
}

void History::reset(Tick tick) {
  for (RegionHistory& region : regions_) region.reset();
  shallow_tick_ = -never;
  take_game_hash(tick);
}

std::optional<History::Untold> History::find_untold() {
  std::optional<Untold> first;
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    const std::span bytes = regions_[i].find_untold();
    if (first || bytes.empty()) continue;
    const auto offset = static_cast<std::size_t>(bytes.data() - regions_[i].live().data());
    first = Untold{i, offset, offset + bytes.size()};
  }
  return first;
}

retcon_save* History::begin_opaque_save(Tick tick) {
  const std::size_t index = index_of(tick);
  release(index);
  slots_[index].opaque = {own_buffer(index), unanswered, opaque_capacity_};
  return &slots_[index].opaque;
}

Message History::end_opaque_save(Tick tick) {
  const retcon_save& save = slot(tick).opaque;
  if (save.size == unanswered) return Message("the game did not set the size of a save");
  if (save.data == nullptr && save.size > 0) return Message("the game's save has no data");
  const bool is_ours = save.data == own_buffer(index_of(tick));
  if (is_ours && save.size > opaque_capacity_) {
    return Message("a save of %zu bytes is larger than the declared capacity of %zu", save.size,
                   opaque_capacity_);
  }
  if (!is_ours && release_ == nullptr) {
    return Message("a save in the game's own memory needs a release callback");
  }
  return {};
}

retcon_save* History::opaque_save(Tick tick) {
  // A copy, so that the game cannot spoil a save that may be loaded again.
  loading_ = slot(tick).opaque;
  return &loading_;
}

std::uint64_t History::hash(const World& world, Tick tick) const {
  const std::uint64_t hash = world.hash();
  return entities_only_ ? hash : hash_rest(tick, is_live(world), hash);
}

std::uint64_t History::hash_rest(Tick tick, bool is_live, std::uint64_t hash) const {
  for (RegionHistory& region : regions_) {
    if (!region.local()) hash = hash_value(region.hash(tick, is_live), hash);
  }
  if (game_hash_ != nullptr) return hash_value(slot(tick).game_hash, hash);
  return opaque_ ? hash_bytes(slot(tick).opaque.data, slot(tick).opaque.size, hash) : hash;
}

std::uint64_t History::foreign_hash(Tick tick, bool /*is_live*/) const {
  if (game_hash_ != nullptr) return slot(tick).game_hash;
  return opaque_ ? hash_bytes(slot(tick).opaque.data, slot(tick).opaque.size, 0) : 0;
}

void History::write_digests(Tick tick, bool is_live, std::uint64_t* words) const {
  for (RegionHistory& region : regions_) {
    if (region.local()) continue;
    region.write_digest(tick, is_live, words);
    words += region.digest_words();
  }
}

void History::copy_region(std::size_t region, Tick tick, bool is_live, std::byte* out) const {
  regions_[region].copy(tick, is_live, out);
}

void History::release_saves() {
  for (std::size_t index = 0; index < slots_.size(); ++index) release(index);
  for (RegionHistory& region : regions_) region.stop_listening();
}

std::byte* History::own_buffer(std::size_t index) const {
  if (opaque_capacity_ == 0) return nullptr;
  return opaque_buffers_.data() + index * round_up(opaque_capacity_, Memory::alignment);
}

void History::release(std::size_t index) {
  void*& data = slots_[index].opaque.data;
  if (data != nullptr && data != own_buffer(index) && release_ != nullptr) release_(context_, data);
  data = nullptr;
}

}  // namespace retcon::core
