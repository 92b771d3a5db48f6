// A fixed number of sessions, found by slot, handle or seat in constant time.
#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <new>
#include <utility>

#include "session.hpp"

namespace retcon::secure {

class SeatTable {
 public:
  struct Entry {
    // Guards `handle` and `session`, the only members that a sealing thread uses, and `seat`.
    std::mutex mutex;
    retcon_session handle = 0;  // 0 while closed
    Session session;
    // These two outlast the session, so that its hello cannot be replayed once it is closed.
    std::optional<Seat> seat;
    std::int64_t spent_until_us = long_ago_us;  // cookies up to this stamp open nothing

    Entry* next_in_bucket = nullptr;
    Entry* next_to_reuse = nullptr;
    bool queued = false;
  };

  SeatTable(std::size_t size, const Secret& hash_key)
      : size_(size), hash_key_(hash_key), cells_(new (std::nothrow) Cell[size]) {
    for (std::size_t slot = 0; cells_ && slot < size; ++slot) enqueue(cells_[slot]);
  }
  SeatTable(const SeatTable&) = delete;
  SeatTable& operator=(const SeatTable&) = delete;
  ~SeatTable() {
    for (std::size_t slot = 0; cells_ && slot < size_; ++slot) cells_[slot].session.clear();
  }

  [[nodiscard]] bool allocated() const { return cells_ != nullptr; }

  static Slot slot_of(retcon_session handle) { return static_cast<Slot>(handle); }
  [[nodiscard]] Entry* at(Slot slot) const { return slot < size_ ? &cells_[slot] : nullptr; }

  // Open or closed.
  [[nodiscard]] Entry* find(const Seat& seat) const {
    Entry* entry = bucket_of(seat);
    while (entry != nullptr && entry->seat != seat) entry = entry->next_in_bucket;
    return entry;
  }

  [[nodiscard]] std::int64_t spent_until_us(const Seat& seat) const {
    const Entry* entry = find(seat);
    return entry != nullptr ? entry->spent_until_us : forgotten_until_us_;
  }

  // The seat's entry, with a handle. Null if the table is full.
  Entry* open(const Seat& seat) {
    Entry* entry = find(seat);
    if (entry == nullptr) entry = reuse_for(seat);
    if (entry == nullptr || entry->handle != 0) return entry;
    const std::scoped_lock lock(entry->mutex);
    const auto slot = static_cast<Slot>(static_cast<Cell*>(entry) - cells_.get());
    entry->handle = ++opened_ * RETCON_MAX_SESSIONS + slot;
    return entry;
  }

  void close(retcon_session handle) {
    Entry* entry = at(slot_of(handle));
    if (entry == nullptr || handle == 0 || entry->handle != handle) return;
    const std::scoped_lock lock(entry->mutex);
    entry->handle = 0;
    entry->session.clear();
    enqueue(*entry);
  }

 private:
  // There are as many buckets as entries, so one array holds both.
  struct Cell : Entry {
    Entry* bucket = nullptr;
  };

  [[nodiscard]] Entry*& bucket_of(const Seat& seat) const {
    const std::array key{seat.room, static_cast<std::uint64_t>(seat.machine)};
    Little<std::uint64_t> hash;
    crypto_shorthash(hash.bytes.data(), view_of(key).data(), sizeof key, hash_key_.data());
    return cells_[static_cast<std::size_t>(hash % size_)].bucket;
  }

  void enqueue(Entry& entry) {
    if (entry.queued) return;
    entry.queued = true;
    entry.next_to_reuse = nullptr;
    (first_to_reuse_ == nullptr ? first_to_reuse_ : last_to_reuse_->next_to_reuse) = &entry;
    last_to_reuse_ = &entry;
  }

  // Takes the entry that was closed first. One that has been opened again just leaves the queue.
  Entry* reuse_for(const Seat& seat) {
    while (Entry* entry = first_to_reuse_) {
      first_to_reuse_ = entry->next_to_reuse;
      entry->queued = false;
      if (entry->handle != 0) continue;
      if (entry->seat) forget(*entry);
      const std::scoped_lock lock(entry->mutex);
      entry->seat = seat;
      entry->spent_until_us = forgotten_until_us_;
      entry->next_in_bucket = std::exchange(bucket_of(seat), entry);
      return entry;
    }
    return nullptr;
  }

  void forget(const Entry& entry) {
    Entry** link = &bucket_of(*entry.seat);
    while (*link != &entry) link = &(*link)->next_in_bucket;
    *link = entry.next_in_bucket;
    forgotten_until_us_ = std::max(forgotten_until_us_, entry.spent_until_us);
  }

  std::size_t size_;
  Secret hash_key_;
  std::unique_ptr<Cell[]> cells_;  // NOLINT(modernize-avoid-c-arrays): a vector would throw.
  Entry* first_to_reuse_ = nullptr;
  Entry* last_to_reuse_ = nullptr;
  std::uint64_t opened_ = 0;
  std::int64_t forgotten_until_us_ = long_ago_us;  // stands for every seat that has no entry
};

}  // namespace retcon::secure
