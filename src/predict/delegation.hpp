// A client's claims: the predicted fields of the entities that are delegated to it.
#pragma once

#include <span>

#include "predict/selection.hpp"

namespace retcon::core {

inline constexpr int tenure_bits = 16;

// Tells one delegation of one entity from the others that its slot has had lately.
inline std::uint32_t tenure_of(const retcon_slot& slot) {
  return (slot.generation << handover_bits | slot.handovers) & low_bits(tenure_bits);
}

// Takes each delegated entity back from a player who has gone.
void end_absent_delegations(const Schema& schema, const World& live, std::span<const bool> present);

// Claims are never acknowledged: each packet has the newest. Those that do not fit take turns.
class ClaimSender {
 public:
  void write(BitWriter& writer, int room_bits, const Schema& schema, const World& world,
             std::span<const Place> places, Tick tick);

 private:
  std::size_t turn_ = 0;
};

// Keeps the server's step from changing what is delegated to a client, and lets that client do so.
class Delegation {
 public:
  // One client's claims, each waiting for its tick.
  class Queue {
   public:
    Queue(const Delegation& delegation, Memory& memory);
    void clear() { first_ = end_ = newest_tick_ = 0; }

   private:
    friend class Delegation;

    struct Claim {
      Tick tick;
      Place place;
      std::uint64_t tenure;
    };

    std::span<Claim> claims_;
    std::span<std::byte> values_;
    std::int64_t first_ = 0;
    std::int64_t end_ = 0;
    Tick newest_tick_ = 0;
  };

  Delegation(const Schema& schema, const EntityLayout& layout, const Seats& seats, Memory& memory);

  [[nodiscard]] bool in_use() const { return entity_bytes_ > 0; }
  // `tick` is the server's. Returns how many claims were not that client's to make.
  int read(BitReader& reader, Machine client, Queue& queue, Tick tick);

  // After each step: first for each client, then once, and when the state is settled `remember`.
  void apply(Machine client, Queue& queue, Tick tick) const;
  void enforce(const World& live, std::span<const bool> present) const;
  void remember(const World& live) const;

 private:
  // When it is full, the oldest claim takes effect early.
  static constexpr std::int64_t queued_claims = 128;

  [[nodiscard]] std::byte* value_of(const Queue& queue, std::int64_t number) const {
    return &queue.values_[number % queued_claims * entity_bytes_];
  }
  [[nodiscard]] bool is_held_by(Machine client, const retcon_slot& slot) const {
    return slot.entity != 0 && slot.delegated && seats_.at(slot.controller) == client;
  }
  void apply_oldest(Machine client, Queue& queue) const;

  const Schema& schema_;
  const Seats& seats_;
  std::size_t entity_bytes_ = 0;
  World held_;  // the delegable types as the last step left them, with the claims since
};

}  // namespace retcon::core
