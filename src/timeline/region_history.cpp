#include "timeline/region_history.hpp"

#include "timeline/block_compare.hpp"

namespace retcon::core {
namespace {

constexpr std::size_t digest_word_bytes = sizeof(std::uint64_t);
// Up to this size a region is its own digest.
constexpr std::size_t verbatim_bytes = RegionDigest::max_stripes * digest_word_bytes;

}  // namespace

RegionHistory::RegionHistory(const retcon_region& region, int depth_ticks, bool forced,
                             Memory& memory)
    : live_(static_cast<std::byte*>(region.data), region.size),
      changes_(region.changes),
      local_(region.flags == RETCON_REGION_LOCAL),
      forced_(forced),
      declared_change_bytes_(region.change_bytes_per_tick) {
  if (local_ && depth_ticks == 0) return;
  const std::size_t blocks = blocks_in(region.size);
  const std::uint64_t depth = depth_ticks;
  declared_entries_ = depth * blocks;
  if (declared_change_bytes_ > 0) {
    declared_entries_ = depth * std::min(blocks, blocks_in(declared_change_bytes_));
  }
  const std::uint64_t entries = forced ? depth * blocks : declared_entries_;
  may_fill_ = entries < depth * blocks;
  spare_bytes_ = (entries - declared_entries_) * UndoLog::entry_bytes;

  shadow_ = memory.take<std::byte>(blocks * region_block_bytes).data();
  changed_ = BlockSet(live_, memory);
  log_ = UndoLog(entries, memory);
  positions_ = memory.take<UndoLog::Position>(depth + 1);
  if (!local_) digest_ = RegionDigest(blocks, depth_ticks + 1, memory);
}

std::size_t RegionHistory::bytes_per_word() const {
  return local_ || live_.size() <= verbatim_bytes ? digest_word_bytes : digest_.stripe_bytes();
}

std::size_t RegionHistory::digest_words() const {
  return local_ ? 0 : (live_.size() + bytes_per_word() - 1) / bytes_per_word();
}

template <class Settles>
void RegionHistory::visit_changes(Settles settles) {
  const std::span listed = changed_.list();
  changed_.filter([&](std::size_t place) {
    if (place + prefetch_blocks < listed.size()) {
      prefetch_block(live_.data(), listed[place + prefetch_blocks]);
      prefetch_block(shadow_, listed[place + prefetch_blocks]);
    }
    // An unstored block is in the digest already, so it counts even if it has changed back.
    const BlockId block = listed[place];
    return (place < unstored_ || block_differs(live_, shadow_, block)) && !settles(block);
  });
  if (!is_told()) {
    const std::size_t count = blocks_in(live_.size());
    for (BlockId block = 0; (block = next_differing(live_, shadow_, block)) < count; ++block) {
      if (!changed_.has(block) && !settles(block)) changed_.add(block);
    }
    listen();
  }
  unstored_ = changed_.list().size();
}

void RegionHistory::save(Tick tick) {
  has_begun_ = is_saved_ = true;
  if (!has_shadow_) is_current_ = false;
  catch_up();
  newest_save_ = tick;
  positions_[slot_of(tick)] = log_.end();
  if (!local_) digest_.save(slot_of(tick));
}

void RegionHistory::restore(Tick tick) {
  if (is_only_live(tick)) return;
  // The game may have written since the last step, as a query of a physics world does.
  visit_changes([this](BlockId block) {
    put_back(block, shadow_of(block));
    return true;
  });

  const UndoLog::Position position = positions_[slot_of(tick)];
  log_.walk_back(position, [this](BlockId block, const std::byte* bytes, BlockId soon) {
    prefetch_block(live_.data(), soon);
    prefetch_block(shadow_, soon);
    std::memcpy(shadow_of(block), bytes, region_block_bytes);
    put_back(block, bytes);
  });
  log_.cut_back(position);
  oldest_needed_ = std::min(oldest_needed_, position);
  newest_save_ = tick;
  is_current_ = is_saved_ = true;
}

void RegionHistory::put_back(BlockId block, const std::byte* bytes) {
  const std::span to = bytes_of(live_, block);
  copy_block(bytes, to);
  if (!local_) digest_.update(block, to);
}

bool RegionHistory::make_room(Tick final, Tick live) {
  if (newest_save_ == no_save && !is_behind()) return true;
  oldest_needed_ = final < live ? positions_[slot_of(final)] : log_.end();
  // With no state to lead back to, changes need not be logged.
  if (final == live && (!is_saved_ || is_behind()) && !forced_) newest_save_ = no_save;
  if (is_behind() && (final == live || fits(unstored_))) {
    is_current_ = false;
    if (is_saved_) {
      save(live);
    } else {
      catch_up();
    }
  }
  return !is_behind();
}

void RegionHistory::forget() {
  newest_save_ = no_save;
  oldest_needed_ = log_.end();
  is_current_ = is_saved_ = false;
}

void RegionHistory::reset() {
  forget();
  has_begun_ = has_shadow_ = false;
}

void RegionHistory::catch_up() {
  if (is_current_) return;
  is_current_ = true;
  if (!has_shadow_) return take_whole();

  last_change_bytes_ = 0;
  visit_changes([this](BlockId block) { return store(block); });
}

bool RegionHistory::store(BlockId block) {
  const std::span bytes = bytes_of(live_, block);
  last_change_bytes_ += region_block_bytes;
  if (!local_) digest_.update(block, bytes);
  if (newest_save_ != no_save) {
    if (may_fill_ && !fits(1)) return false;
    log_.push(block, shadow_of(block));
  }
  copy_block(bytes.data(), {shadow_of(block), bytes.size()});
  return true;
}

void RegionHistory::take_whole() {
  std::memcpy(shadow_, live_.data(), live_.size());
  for (BlockId block = 0; !local_ && block < blocks_in(live_.size()); ++block) {
    digest_.update(block, bytes_of(live_, block));
  }
  changed_.clear();
  unstored_ = 0;
  has_shadow_ = has_begun_;
  listen();
}

const std::uint64_t* RegionHistory::sums(Tick tick, bool is_live) {
  if (!is_live) return digest_.saved(slot_of(tick));
  catch_up();
  return digest_.live();
}

std::uint64_t RegionHistory::hash(Tick tick, bool is_live) { return sums(tick, is_live)[0]; }

void RegionHistory::write_digest(Tick tick, bool is_live, std::uint64_t* words) {
  if (live_.size() > verbatim_bytes) {
    std::copy_n(sums(tick, is_live) + 1, digest_.stripes(), words);
    return;
  }
  words[digest_words() - 1] = 0;
  copy(tick, is_live, reinterpret_cast<std::byte*>(words));
}

void RegionHistory::copy(Tick tick, bool is_live, std::byte* out) const {
  const bool is_in_place = is_live || is_only_live(tick);
  std::memcpy(out, is_in_place ? live_.data() : shadow_, live_.size());
  if (is_in_place) return;
  log_.walk_back(positions_[slot_of(tick)], [&](BlockId block, const std::byte* bytes, BlockId) {
    copy_block(bytes, bytes_of({out, live_.size()}, block));
  });
}

std::span<std::byte> RegionHistory::find_untold() {
  if (!has_shadow_ || !is_told()) return {};
  const std::size_t told = changed_.list().size();
  const std::size_t count = blocks_in(live_.size());
  for (BlockId block = 0; (block = next_differing(live_, shadow_, block)) < count; ++block) {
    changed_.add(block);
  }
  const std::span untold = changed_.list().subspan(told);
  if (untold.empty()) return {};

  std::size_t run = 1;
  while (run < untold.size() && untold[run] == untold[0] + run) ++run;
  std::size_t first = untold[0] * region_block_bytes;
  std::size_t end = std::min(live_.size(), first + run * region_block_bytes);
  while (live_[first] == shadow_[first]) ++first;
  while (live_[end - 1] == shadow_[end - 1]) --end;
  return live_.subspan(first, end - first);
}

void RegionHistory::listen() {
  if (changes_ != nullptr) changes_->listener = &changed_;
}

void RegionHistory::stop_listening() {
  if (is_told()) changes_->listener = nullptr;
}

}  // namespace retcon::core
