#pragma once

#include <span>

#include "snapshot/budget.hpp"
#include "snapshot/packer.hpp"

namespace retcon::core {

// Spends a budget on the entities that are most wrong on that client, and have been for longest.
//
// A row that is sent alone, and seldom, costs many times its share of a block whose rows go
// together: they share a header, predict each other, and come round before their baselines expire.
// So a run of each block's rows competes with the single ones, by what it puts right for each byte.
class Triage {
 public:
  Triage(const Schema& schema, const Captures& captures, double snapshots_per_second, bool needed,
         Memory& memory);

  // Narrows the covers of the feed's current snapshot, and tells the packer of the blocks that are
  // then not worth sending.
  void choose(Machine client, const Feed& feed, Budget& budget, Packer& packer);

 private:
  static constexpr std::uint32_t run_slot = UINT32_MAX;

  struct Candidate {
    float score;  // for the bytes of one single row
    float error;
    std::uint32_t block;
    std::uint32_t slot;  // or `run_slot`
  };

  // One block's part in this snapshot.
  struct Lot {
    SlotMask vital;
    std::span<const Candidate> rows;  // until they are picked from
    SlotMask run;
    float run_bytes;
    bool run_goes;
    bool has_news;
  };

  void weigh_block(std::uint32_t block, const Feed& feed, Budget& budget);
  void offer_run(std::uint32_t block, const Feed& feed, const Budget& budget, Encoder& encoder);
  // Moves those that go to the end of the candidates, and returns how many are left before them.
  std::size_t pick(Budget& budget);
  [[nodiscard]] SlotMask bit_of(const Candidate& row) const;
  [[nodiscard]] bool goes_in_run(const Candidate& row) const;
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
  std::span<Lot> lots_;  // for each block
  std::span<std::byte> now_;
  std::span<std::byte> before_;
  std::size_t count_ = 0;
  std::size_t vital_count_ = 0;
  float largest_error_ = 0;
};

}  // namespace retcon::core
