#pragma once

#include <optional>
#include <span>

#include "base/seats.hpp"
#include "schema/payloads.hpp"
#include "timeline/field_log.hpp"
#include "timeline/rollback_listener.hpp"

namespace retcon::core {

// Keeps each effect from its first emission until it is settled, and says what to do about it.
//
// Nothing is queued. What the game is told is the difference between what is now believed and what
// it was last told, so an effect that comes and goes between two of its looks is never mentioned.
class Ledger final : public RollbackListener {
 public:
  struct Emission {
    std::uint32_t type;
    Tick tick;
    retcon_cause cause;
    const std::byte* value;
  };

  // What server mode adds.
  class Scope {
   public:
    // Hears of all that a step emits. Returns whether this machine is to go by it.
    virtual bool admit(const World& world, const Emission& emission) = 0;

   protected:
    ~Scope() = default;
  };

  // On a client: when to start what it has not predicted.
  class Viewer {
   public:
    // The time that the view shows of that cause, or `never` if it is drawn ahead.
    [[nodiscard]] virtual Fine time_of(const retcon_cause& cause) const = 0;

   protected:
    ~Viewer() = default;
  };

  struct Clock {
    Tick head;
    Tick final;  // no earlier tick will be stepped again
  };

  Ledger(const Schema& schema, const Seats& seats, Machine self, retcon_tick start_tick,
         int capacity, FieldLog& fields, EventQueue& events, Memory& memory);
  void attach(Scope& scope) { scope_ = &scope; }
  void attach(Viewer& viewer) { viewer_ = &viewer; }

  bool emit(const World& world, std::uint32_t type, const void* data, retcon_cause cause);
  void roll_back(Tick tick) override;

  // On a client: one of the server's, and then that it has had all of the ticks before `tick`.
  void hear(const Emission& emission);
  void hear_all_before(Tick tick) { horizon_ = std::max(horizon_, tick); }
  // On a client: what is emitted from now on may come of that request, which has no answer yet and
  // so may take effect in any later tick.
  void expect(std::optional<std::uint32_t> request) { request_ = request; }
  // It took effect by `tick`, if at all.
  void hear_answer(std::uint32_t request, Tick tick);
  // The server has not sent the decoration of the ticks from `first` up to `end`, if it had any.
  void excuse_decoration(Tick first, Tick end);

  // The match has ended here, so all is to be settled as it stands.
  void close() { is_over_ = true; }

  // These three are for a playback.
  void clear();
  void set_muted(bool muted) { is_muted_ = muted; }
  // It is told of that player's personal effects.
  void watch(int player) { watched_ = player; }

  [[nodiscard]] bool has_room_for(std::int64_t count) const {
    return end_ - first_ + std::min(count, capacity_ / 4) <= capacity_;
  }
  [[nodiscard]] bool is_idle() const { return first_ == end_ && !has_reported_loss_; }
  // Since the last look, anything may have changed.
  void look_again() { cursor_ = 0; }
  const retcon_effect* next(const Clock& clock);

  [[gnu::noinline]] void note_lost(std::int64_t count, Tick tick, const Message& cause);
  [[nodiscard]] std::int64_t lost() const { return lost_; }

 private:
  enum class Told : std::uint8_t { nothing, start, all };

  struct Entry {
    std::uint64_t key;  // a hash of all that makes it this effect, but for its tick
    std::uint64_t id;
    std::int64_t previous;  // in the same bucket
    std::byte* value;
    Tick first_tick;
    Tick tick;  // the server's, once it is heard
    Tick emitted_tick;
    retcon_cause cause;
    std::uint32_t type;
    std::uint32_t request;
    Tick until;  // that request may move it this far
    Told told;
    bool is_emitted;  // by the ticks as they were last stepped
    bool is_heard;    // from the server
    bool is_settled;
  };

  struct Tally {
    Tick tick = -1;
    int count = 0;
  };

  [[nodiscard]] Entry& at(std::int64_t number) const { return entries_[number & mask_]; }
  [[nodiscard]] bool is_client() const { return viewer_ != nullptr; }
  [[nodiscard]] bool full() const { return end_ - first_ == capacity_; }
  [[gnu::noinline]] void note_full(Tick tick);

  // The nearest entry that could be this one and is not `taken`; or else a new one, or null.
  Entry* match(const Emission& emission, bool Entry::*taken);
  void revise(Entry& entry, const Emission& emission) const;
  // Returns 0 if there is nothing to do yet, or any more.
  retcon_action advance(Entry& entry, const Clock& clock) const;
  [[nodiscard]] Fine lateness(const Entry& entry, const Clock& clock) const;

  const Schema& schema_;
  std::span<const Schema::Effect> types_;
  const Seats& seats_;
  Machine self_;
  retcon_tick start_tick_;
  FieldLog& fields_;
  EventQueue& events_;
  Scope* scope_ = nullptr;
  Viewer* viewer_ = nullptr;

  // A ring in order of first emission, with settled entries left in until they are the oldest.
  std::int64_t capacity_;
  std::int64_t mask_;
  std::int64_t first_ = 1;
  std::int64_t end_ = 1;
  std::int64_t cursor_ = 0;
  std::span<Entry> entries_;
  std::size_t value_bytes_ = 0;
  std::span<std::byte> values_;
  std::span<std::int64_t> buckets_;  // the newest entry of each
  std::span<Tally> tallies_;

  std::optional<std::uint32_t> request_;
  Tick horizon_ = 0;
  Tick excused_first_ = 0;
  Tick excused_end_ = 0;
  std::int64_t lost_ = 0;
  int watched_ = RETCON_NO_PLAYER;
  bool is_muted_ = false;
  bool is_over_ = false;
  bool has_reported_loss_ = false;
  retcon_effect told_{};
};

}  // namespace retcon::core
