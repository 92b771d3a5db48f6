#include "timeline/history.hpp"

#include <cstring>
#include <limits>

#include "base/hash.hpp"
#include "base/sized_struct.hpp"

namespace retcon::core {
namespace {

// What a save's size is until the game sets it.
constexpr std::size_t unanswered = std::numeric_limits<std::size_t>::max();

}  // namespace

History::History(const retcon_game& game, const EntityLayout& layout, int depth_ticks,
                 Memory& memory)
    : live_(take_world(layout, memory)),
      regions_(memory.take<Region>(game.region_count)),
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
  for (std::size_t i = 0; i < outlines_.size(); ++i) {
    const retcon_region region = read_sized(game.regions, i);
    regions_[i] = {static_cast<std::byte*>(region.data), region.size, copy_bytes_,
                   region.flags == RETCON_REGION_LOCAL};
    copy_bytes_ += round_up(region.size, Memory::alignment);
    const std::span name = memory.take<char>(std::strlen(region.name) + 1);
    if (!name.empty()) std::strcpy(name.data(), region.name);
    const std::size_t stripe = region.size <= 16384 ? 8 : round_up(region.size / 1024 + 1, 256);
    outlines_[i] = {name.data(),
                    {regions_[i].data, region.size},
                    regions_[i].local,
                    regions_[i].local ? 0 : (region.size + stripe - 1) / stripe,
                    stripe};
  }
  const std::uint64_t slots = depth_ticks + 1;
  if (depth_ticks > 0) copies_ = memory.take<std::byte>(slots * copy_bytes_);
  opaque_buffers_ = memory.take<std::byte>(slots * round_up(opaque_capacity_, Memory::alignment));
  memory_bytes_ = memory.requested_bytes() - taken_bytes;
}

void History::save(Tick tick) {
  std::byte* copy = copy_of(tick);
  std::memcpy(copy, live_.block, live_.layout->block_bytes());
  for (const Region& region : regions_) std::memcpy(copy + region.offset, region.data, region.size);
}

void History::restore(Tick tick) {
  const std::byte* copy = copy_of(tick);
  std::memcpy(live_.block, copy, live_.layout->block_bytes());
  for (const Region& region : regions_) std::memcpy(region.data, copy + region.offset, region.size);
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

std::uint64_t History::hash(Tick tick, bool is_live) const {
  const World state = world(tick, is_live);
  std::uint64_t hash = state.hash();
  if (entities_only_) return hash;
  for (const Region& region : regions_) {
    if (region.local) continue;
    hash = hash_bytes(is_live ? region.data : state.block + region.offset, region.size, hash);
  }
  if (game_hash_ != nullptr) return hash_value(slot(tick).game_hash, hash);
  return opaque_ ? hash_bytes(slot(tick).opaque.data, slot(tick).opaque.size, hash) : hash;
}

std::uint64_t History::foreign_hash(Tick tick, bool /*is_live*/) const {
  if (game_hash_ != nullptr) return slot(tick).game_hash;
  return opaque_ ? hash_bytes(slot(tick).opaque.data, slot(tick).opaque.size, 0) : 0;
}

void History::write_digests(Tick tick, bool is_live, std::uint64_t* words) const {
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    const std::byte* data = is_live ? regions_[i].data : copy_of(tick) + regions_[i].offset;
    const std::size_t stripe = outlines_[i].bytes_per_word;
    for (std::size_t word = 0; word < outlines_[i].digest_words; ++word, ++words) {
      const std::size_t size = std::min(stripe, regions_[i].size - word * stripe);
      *words = stripe == 8 ? 0 : hash_bytes(data + word * stripe, size, 0);
      if (stripe == 8) std::memcpy(words, data + word * stripe, size);
    }
  }
}

void History::copy_region(std::size_t region, Tick tick, bool is_live, std::byte* out) const {
  const Region& from = regions_[region];
  std::memcpy(out, is_live ? from.data : copy_of(tick) + from.offset, from.size);
}

void History::release_saves() {
  for (std::size_t index = 0; index < slots_.size(); ++index) release(index);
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
