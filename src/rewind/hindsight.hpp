#pragma once

#include "rewind/eras.hpp"
#include "rewind/past.hpp"
#include "snapshot/feed.hpp"
#include "view/sampler.hpp"

namespace retcon::core {

// The server's answer to where an entity was: as one client drew it, if that is near enough to the
// truth. Both come from the snapshots that were captured for sending.
class Hindsight {
 public:
  Hindsight(const Schema& schema, const Captures& captures, const Sampler& sampler, int every_ticks,
            Memory& memory);

  // The newest snapshot is of state `tick`.
  void note_capture(Tick tick) { extent_ = {captures_.newest(), tick, extent_.every_ticks}; }

  // As in Past. `feed` is the shooter's, or null for a player on this machine.
  const BoxTree* index(const Vantage& vantage, const Table& present, std::uint32_t type);
  bool recall(const Vantage& vantage, const Feed* feed, const Table& present, std::uint32_t type,
              std::uint32_t slot, std::byte* out, Remarks& remarks) const;
  // Whether interest let that client know of the slot.
  [[nodiscard]] bool was_shown(const Feed& feed, std::uint32_t type, std::uint32_t slot,
                               Fine time) const;

 private:
  bool recall_truth(const Vantage& vantage, const Table& present, std::uint32_t type,
                    std::uint32_t slot, std::byte* out) const;
  [[nodiscard]] bool may_have_missed(const Feed& feed, std::uint32_t type, std::uint32_t slot,
                                     Fine time) const;
  [[nodiscard]] bool is_credible(std::uint32_t type, const std::byte* claimed,
                                 const std::byte* truth, Fine key_age) const;

  const Schema& schema_;
  const Captures& captures_;
  const Sampler& sampler_;
  Extent extent_;
  Eras eras_;
  std::byte* scratch_;
  std::byte* other_scratch_;
};

}  // namespace retcon::core
