#pragma once

#include "effects/herald.hpp"
#include "match/served.hpp"
#include "predict/delegation.hpp"
#include "replicate/input_uplink.hpp"
#include "requests/clerk.hpp"
#include "rewind/umpire.hpp"
#include "snapshot/interest.hpp"
#include "snapshot/triage.hpp"
#include "timeline/step_inputs.hpp"

namespace retcon::core {

// Steps the game on time with whatever inputs have come, and sends each client the result.
// It is its own timeline's source, and one that is never wrong.
class Server final : public Served {
 public:
  Server(const retcon_game& game, const retcon_options& options, Memory& memory);

  // In place of the game's setup: goes on from a client's world, once the `members` have connected.
  // Until then, `heritage` may be added to.
  void take_over(std::span<const std::byte> world, std::span<const bool> present, IdSet members);
  [[nodiscard]] const World& heritage() const { return timeline_.view(); }

  void* edit(std::uint32_t type, retcon_entity entity) override;
  retcon_status kick(Machine machine, retcon_error* error) override;
  retcon_status set_budget(Machine machine, int bytes_per_second, retcon_error* error) override;
  [[nodiscard]] const World* state() const override { return &timeline_.view(); }
  [[nodiscard]] retcon_stats stats() const override;
  [[nodiscard]] retcon_player_stats player_stats(int player) const override;

 private:
  friend class Timeline<Server&>;
  friend class Match;
  friend class Switchboard;

  // One client's seat. All its memory is its own, so it cannot take another's.
  struct Guest {
    Guest(Server& server, Machine machine, Memory& memory);

    void ration_receipts() {
      if (post.sends_receipts == budget.affords_receipts()) return;
      post.sends_receipts = !post.sends_receipts;
      stand.set_terse(!post.sends_receipts);
    }

    // What starts afresh with each client that takes the seat.
    struct Visit {
      Tick leaves = never;              // the first tick without its players
      std::int64_t next_snapshot = -1;  // -1 until one has been captured for it
      std::uint32_t first_block = 0;    // where the last snapshot was cut short
      int packets = 0;                  // of the last snapshot
      Micros snapshot_us = 0;           // when that was sent
      Micros kicked_us = never;
      Herald::Subscriber subscriber;
      bool greeted = false;
      bool in_lobby = true;
      bool complete = false;
    } visit;

    Allowance arrivals;
    Feed feed;
    Budget budget;
    Post post;
    InputIntake inputs;
    Delegation::Queue claims;
    Umpire::Stand stand;
  };

  struct Seat {
    Guest* guest = nullptr;  // null for a player on this machine
    int track = 0;
    Tick joined = -1;
    Tick left = -1;
    std::int64_t late_inputs = 0;
  };

  // ---- Life: server.cpp ----
  [[nodiscard]] Feed::Selective selectivity() const;
  void set_up() override;
  void tear_down() override { timeline_.history().release_saves(); }
  bool supervise() override;
  void inherit();
  void supervise_ending();
  void hear_farewell(Channel& channel, Farewell farewell) override;
  void restart(Channel& channel) override;
  void see_off(Channel& channel, Tick tick, const char* cause);
  [[nodiscard]] retcon_status check_guest(Machine machine, retcon_error* error) const;
  [[nodiscard]] Post& post_of(std::size_t channel) override { return guests_[channel].post; }

  // ---- Ticks: server_ticks.cpp ----
  bool begin_ticks() override;
  const retcon_task* run_ticks() override;
  [[nodiscard]] Micros next_tick_us() const override { return tick_clock_.next_due_us(); }
  [[nodiscard]] Head head() const override { return {timeline_.head(), tick_clock_.share()}; }
  [[nodiscard]] std::optional<Ledger::Clock> effect_clock() const override {
    return effect_clock_of(timeline_);
  }
  static Tick complete() { return never; }
  static Tick first_wrong() { return never; }
  void prepare(Tick tick, retcon_step& step);
  [[gnu::noinline]] void gather_inputs(Tick tick);
  [[gnu::noinline]] void call_roll(int player, Tick tick);
  void take_input(int player, Tick tick);
  [[gnu::noinline]] void settle_input(InputWord* row);
  void stepped(History& history, Tick tick, retcon_step& step, bool is_replay);
  [[nodiscard]] bool needs_opaque(Tick tick) const {
    return recorder() != nullptr && recorder()->has_key_frame_at(tick);
  }
  static void restored(History& /*history*/, Tick /*tick*/) {}
  void finalise(History& history, Tick tick, retcon_step& step, bool is_live, bool is_last);
  [[nodiscard]] bool has_snapshot_at(Tick state, bool is_last) const {
    return is_last || state % config_.snapshot_every_ticks == 0;
  }
  void capture();
  void capture_players();
  void capture_drivers();
  void post_effects();
  [[gnu::noinline]] void offer_snapshots();
  void offer_snapshot(Channel& channel);

  // ---- Shooting: server_shots.cpp ----
  [[nodiscard]] int snapshot_depth() const;
  bool describe_frame(Sight& sight) override;
  [[nodiscard]] std::span<const SightLog> sight_logs() const override { return own_stand_.logs(); }
  [[nodiscard]] bool takes_shots() const override { return !timeline_.over(); }
  bool queue_shot(int track, const ShotSlip& slip) override {
    return own_stand_.shots().add(track, timeline_.head(), slip);
  }
  void judge_shots(Tick tick);

  // ---- Traffic: server_traffic.cpp ----
  [[nodiscard]] Micros send_interval_us(const Channel& channel) const override;
  retcon_arrival receive_served(Machine from, std::span<const std::uint8_t> datagram) override;
  const retcon_datagram* send_served() override;
  void hear(Channel& channel, const Packet& packet) override;
  void compose(Channel& channel, Packet& packet, bool report_due) override;
  Verdict read(Channel& channel, const Packet& packet, BitReader& reader, std::int64_t sequence,
               bool is_newest) override;
  static void read_receipts(BitReader& reader, std::int64_t last_sent, Feed& feed);
  [[gnu::noinline]] void greet(Machine machine);
  // Requests, sights and shots.
  [[gnu::noinline]] void read_actions(BitReader& reader, Machine machine, bool is_newest);
  [[gnu::noinline]] void read_mail_and_claims(BitReader& reader, Machine machine);
  Ending* write(Channel& channel, BitWriter& writer) override;
  [[gnu::noinline]] void write_decisions(BitWriter& writer, Machine machine, bool goes_on);
  [[gnu::noinline]] void write_post(BitWriter& writer, const Channel& channel, bool is_for_mail);
  [[nodiscard]] bool has_snapshot_for(const Guest& guest) const;
  [[nodiscard]] bool wants_packet_for_mail(const Guest& guest) const;
  void cut_short_if_overdrawn(Guest& guest);
  void begin_snapshot(Machine machine, Guest& guest);
  // In an order of that client's own. `may_span`: the snapshot is likely to take several packets.
  [[gnu::noinline]] void queue_blocks(Machine machine, Guest& guest, bool may_span);
  [[nodiscard]] bool is_closing(const Guest& guest) const {
    return timeline_.over() && guest.feed.current() == captures_.newest();
  }
  [[nodiscard, gnu::noinline]] bool has_everything(Machine machine);

  Timeline<Server&> timeline_;
  Guesser guesser_;
  StepInputs step_inputs_;
  InputIntake::Store input_store_;
  Delegation delegation_;
  Captures captures_;
  Interest interest_;
  Triage triage_;
  Packer packer_;
  Umpire umpire_;
  Umpire::Stand own_stand_;
  Herald herald_;
  Clerk clerk_;
  std::span<Seat> players_;
  std::span<Guest> guests_;  // by machine, as the channels are

  Micros over_us_ = never;
  bool is_edited_ = false;        // since the last step
  bool has_roll_changed_ = true;  // since the last snapshot
  std::int64_t late_inputs_ = 0;
  std::int64_t rejected_inputs_ = 0;
  std::int64_t limited_packets_ = 0;
  mutable Tick hashed_tick_ = -1;
  mutable std::uint64_t hash_ = 0;
};

}  // namespace retcon::core
