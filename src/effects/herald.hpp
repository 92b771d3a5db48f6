#pragma once

#include "effects/ledger.hpp"
#include "link/mail.hpp"
#include "snapshot/interest.hpp"

namespace retcon::core {

// Sends a server's effects to its clients: with each snapshot, those of the ticks since the last.
class Herald final : public Ledger::Scope {
 public:
  // What it keeps for one client.
  struct Subscriber {
    std::int64_t unsent = 0;  // for want of room, and not yet owned up to
    bool withholds = false;
  };

  Herald(const Schema& schema, const Captures& captures, const Interest& interest,
         const Seats& seats, int clients, int capacity, Ledger& ledger, Memory& memory);

  bool admit(const World& world, const Ledger::Emission& emission) override;

  // State `tick` has been captured: `post` for each client, once its covers are set, then `close`.
  void post(Machine client, const Feed& feed, bool is_congested, Tick tick, Subscriber& subscriber,
            Mail& mail);
  void close(Tick tick) {
    first_tick_ = tick;
    count_ = 0;
  }

  [[nodiscard]] std::int64_t withheld() const { return withheld_; }

 private:
  // Encoded once, for all clients.
  struct Item {
    const Schema::Effect* type;
    const Sheet* sheet;  // of its entity, if a client may be kept from knowing of that
    std::int32_t slot;   // -1 if there was no such entity
    std::uint32_t generation;
    Machine controller;
    Machine causer;
    int bits;
  };

  [[nodiscard]] std::uint8_t* bytes_of(std::size_t index) const {
    return &bytes_[index * item_bytes_];
  }
  void find_witnesses(const World& world, retcon_entity entity, std::size_t index);
  [[nodiscard]] bool is_in(std::int64_t snapshot, const Item& item) const;
  [[nodiscard]] bool is_for(std::size_t index, Machine client, const Feed& feed) const;

  const Schema& schema_;
  const Captures& captures_;
  const Interest& interest_;
  const Seats& seats_;
  Ledger& ledger_;
  std::size_t item_bytes_ = 0;
  std::span<Item> items_;
  std::span<std::uint8_t> bytes_;
  // For each item and client: whether it would have been shown an entity that no snapshot has had.
  std::size_t witness_words_;
  std::span<std::uint64_t> witnesses_;
  std::span<Tick> posted_;  // to each client, last
  std::size_t count_ = 0;
  Tick first_tick_ = 0;
  std::int64_t withheld_ = 0;
  PacketBuffer buffer_{};
};

}  // namespace retcon::core
