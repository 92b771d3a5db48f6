#pragma once

#include "base/types.hpp"
#include "timeline/region_digest.hpp"
#include "timeline/undo_log.hpp"

namespace retcon::core {

// The recent states of one region: a shadow copy of the newest, and a log that leads back from it.
//
// Changes that do not fit in the log are left out of the shadow too, which is then *behind*. No
// state is lost by that, as long as no further step runs.
class RegionHistory {
 public:
  RegionHistory() = default;
  RegionHistory(const retcon_region& region, int depth_ticks, bool forced, Memory& memory);

  [[nodiscard]] std::span<std::byte> live() const { return live_; }
  [[nodiscard]] bool local() const { return local_; }
  [[nodiscard]] std::size_t digest_words() const;
  [[nodiscard]] std::size_t bytes_per_word() const;
  [[nodiscard]] std::size_t declared_change_bytes() const { return declared_change_bytes_; }
  [[nodiscard]] std::size_t last_change_bytes() const { return last_change_bytes_; }
  // What is reserved only because rollbacks are forced.
  [[nodiscard]] std::uint64_t spare_bytes() const { return spare_bytes_; }
  [[nodiscard]] bool may_fill() const { return may_fill_; }
  // After make_room: the states that are needed take more than was declared.
  [[nodiscard]] bool past_declared() const { return is_behind() || !fits(0); }

  // History describes these.
  void note_step() {
    is_current_ = is_saved_ = false;
    has_begun_ = true;
  }
  void save(Tick tick);
  void restore(Tick tick);
  bool make_room(Tick final, Tick live);
  void forget();
  void reset();
  std::uint64_t hash(Tick tick, bool is_live);
  void write_digest(Tick tick, bool is_live, std::uint64_t* words);
  void copy(Tick tick, bool is_live, std::byte* out) const;
  // The first run of such bytes, or none. From then on they count as told.
  std::span<std::byte> find_untold();
  void stop_listening();

 private:
  static constexpr Tick no_save = -1;

  [[nodiscard]] std::size_t slot_of(Tick tick) const {
    return static_cast<std::size_t>(static_cast<std::uint64_t>(tick) % positions_.size());
  }
  [[nodiscard]] std::byte* shadow_of(BlockId block) const {
    return shadow_ + block * region_block_bytes;
  }
  // It is not while another match of the same game listens.
  [[nodiscard]] bool is_told() const {
    return changes_ != nullptr && changes_->listener == &changed_;
  }
  [[nodiscard]] bool is_behind() const { return unstored_ > 0; }
  [[nodiscard]] bool fits(std::size_t blocks) const {
    return log_.end() - oldest_needed_ + blocks <= declared_entries_;
  }
  // While the shadow is behind, the newest save is only in the live region.
  [[nodiscard]] bool is_only_live(Tick tick) const {
    return is_behind() && is_saved_ && tick == newest_save_;
  }
  // Brings the digest up to the live state, and the shadow too if there is room.
  void catch_up();
  void take_whole();
  // Calls `bool settles(BlockId)` once for each block in which the live region differs from the
  // shadow. One that it does not make equal is kept for the next time.
  template <class Settles>
  void visit_changes(Settles settles);
  bool store(BlockId block);
  void put_back(BlockId block, const std::byte* bytes);
  void listen();
  const std::uint64_t* sums(Tick tick, bool is_live);

  std::span<std::byte> live_;
  retcon_changes* changes_ = nullptr;
  bool local_ = false;
  bool forced_ = false;
  bool may_fill_ = false;
  std::size_t declared_change_bytes_ = 0;
  std::uint64_t declared_entries_ = 0;
  std::uint64_t spare_bytes_ = 0;

  std::byte* shadow_ = nullptr;  // null if the region is neither saved nor hashed
  BlockSet changed_;             // where the live region may differ from the shadow
  std::size_t unstored_ = 0;     // the first of those, which found no room in the log
  RegionDigest digest_;
  UndoLog log_;
  std::span<UndoLog::Position> positions_;  // the log's end at each save
  UndoLog::Position oldest_needed_ = 0;
  Tick newest_save_ = no_save;  // of those that may still be asked for
  std::size_t last_change_bytes_ = 0;

  bool has_begun_ = false;   // until then, the game may write without telling
  bool has_shadow_ = false;  // that was taken since it began
  bool is_saved_ = false;    // the live state is the newest save
  bool is_current_ = false;  // catch_up has seen the last step
};

}  // namespace retcon::core
