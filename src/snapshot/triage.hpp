#pragma once

#include <span>

#include "snapshot/budget.hpp"
#include "snapshot/packer.hpp"

namespace retcon::core {

// Spends a budget on the entities that are most wrong on that client, and have been for longest.
class Triage {
 public:
  Triage(const Schema& schema, const Captures& captures, double snapshots_per_second, bool needed,
         Memory& memory);

  // Narrows the covers of the feed's current snapshot, and tells the packer of the blocks that are
  // then not worth sending.
  void choose(Machine client, const Feed& feed, Budget& budget, Packer& packer);

 private:
  struct Candidate {
    float score;
    float error;
    std::uint32_t block;
    std::uint32_t slot;
  };

  void weigh_block(std::uint32_t block, const Feed& feed, Budget& budget);
  // It has a new occupant or controller, which a version of the consensus fields waits for.
  [[nodiscard]] bool is_awaited(const Sheet& sheet, const std::uint32_t* row,
                                const std::uint32_t* sent) const;
  [[nodiscard]] float error_of(const Sheet& sheet, const std::uint32_t* row,
                               const std::uint32_t* sent) const;
  void send(const Candidate& candidate, const Feed& feed, Budget& budget);

  const Schema& schema_;
  const Captures& captures_;
  float patience_snapshots_;
  std::span<Candidate> candidates_;
  std::span<SlotMask> vital_;  // for each block
  std::span<bool> has_news_;
  std::span<std::byte> now_;
  std::span<std::byte> before_;
  std::size_t count_ = 0;
  std::size_t vital_count_ = 0;
  float largest_error_ = 0;
};

}  // namespace retcon::core
