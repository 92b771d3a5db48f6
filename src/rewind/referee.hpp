#pragma once

#include <array>
#include <span>

#include "base/event_queue.hpp"
#include "rewind/past.hpp"
#include "rewind/receipt_queue.hpp"

namespace retcon::core {

bool is_valid(const retcon_query& query, bool needs_path);

// Answers hit tests. It decides which entities to test and in what pose, and leaves the geometry to
// the game's collider. Each call but the first few is the C function of the same name.
class Referee {
 public:
  Referee(const retcon_game& game, const Schema& schema, retcon_tick start_tick,
          std::size_t most_receipts, EventQueue& events, Memory& memory);
  void attach(Past& past) { past_ = &past; }

  // The live world is state `tick`. While `stepping`, the game may change it, and its shots count.
  void set_tick(Tick tick, bool stepping) {
    tick_ = tick;
    stepping_ = stepping;
  }
  // The ticks before that have had their receipts, even if they are stepped again.
  void file_from(Tick tick) { first_filed_ = tick; }
  void withdraw(Tick tick) { receipts_.withdraw(start_tick_ + std::max(tick, first_filed_)); }
  [[nodiscard]] Tick tick() const { return tick_; }
  [[nodiscard]] ReceiptQueue& receipts() { return receipts_; }
  [[nodiscard]] const ReceiptQueue& receipts() const { return receipts_; }
  // Says only who shot and when, and why that is refused if it is.
  [[nodiscard]] retcon_receipt blank(int player, std::uint64_t tag, Ruling ruling = {}) const;
  // Checks the moment for one type, or for all that can be hit. Gives the receipt of a miss or a
  // refusal.
  retcon_receipt open(const retcon_moment& moment, std::uint64_t tag, Vantage& vantage,
                      const Schema::Type* only = nullptr);
  void file(const World& world, const retcon_receipt& receipt);

  retcon_receipt cast(const World& world, const retcon_moment& moment, const retcon_query& query);
  std::uint32_t overlap(const World& world, const retcon_moment& moment, retcon_query query,
                        retcon_receipt* receipts, std::uint32_t capacity);
  bool recall(const World& world, const retcon_moment& moment, std::uint32_t type,
              retcon_entity entity, void* value, retcon_refusal& refusal);

  // Finds the first contact, for a query that is valid.
  void trace(const World& world, const Vantage& vantage, const retcon_query& query,
             retcon_receipt& receipt);
  [[nodiscard]] const Schema& schema() const { return schema_; }

 private:
  // An entity as it is to be tested.
  struct Candidate {
    std::uint32_t type;
    std::uint32_t slot;
    const std::byte* value;
    Remarks remarks;
    double distance;  // from its position to the path
  };

  // `visit` returns the share of the path that is still of interest.
  template <class Visit>
  void for_each_candidate(const World& world, const Vantage& vantage, const retcon_query& query,
                          Visit visit);
  // Null if it was not there. The result lasts until the next call.
  const std::byte* value_at(const World& world, const Vantage& vantage, std::uint32_t type,
                            std::uint32_t slot, Remarks& remarks);
  void check_reach(const Candidate& candidate, const retcon_shape& shape);
  bool touches(const Candidate& candidate, const retcon_query& query, retcon_contact& contact);
  void name_subject(const World& world, const Vantage& vantage, const Candidate& candidate,
                    retcon_receipt& receipt) const;
  void name_contact(const Candidate& candidate, const retcon_contact& contact,
                    retcon_receipt& receipt) const;
  [[nodiscard]] bool evades(const Candidate& candidate) const;

  const Schema& schema_;
  EventQueue& events_;
  void* context_;
  decltype(retcon_game::shapes) shapes_of_;
  retcon_collider collider_;
  retcon_tick start_tick_;
  Past* past_ = nullptr;
  Tick tick_ = 0;
  Tick first_filed_ = 0;
  bool stepping_ = false;
  IdSet overreaching_;  // the types that have been reported
  ReceiptQueue receipts_;
  std::byte* recalled_;
  std::byte* rewound_;
  std::span<retcon_shape> shapes_;
};

}  // namespace retcon::core
