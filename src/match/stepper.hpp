#pragma once

#include <span>

#include "match/kept_inputs.hpp"
#include "match/match.hpp"
#include "match/transfer.hpp"
#include "pacing/tick_clock.hpp"
#include "replicate/inquiry.hpp"
#include "requests/riders.hpp"
#include "timeline/timeline.hpp"

namespace retcon::core {

// A machine that steps the game, and compares its states with its partners: others that step it.
class Stepper : public Match, private KeptInputs::Keeper {
 public:
  retcon_status take_state(Machine from, retcon_error* error) override;
  retcon_status allow_ticks(int ticks, retcon_error* error) override;
  // ---- Changing relays: stepper_hosts.cpp ----
  // Fills in where a reign of this machine's would start, and leaves out the members that cannot.
  void draft(Reign& reign) const;
  [[nodiscard]] bool can_follow(const Reign& reign) const;
  virtual void follow(const Reign& reign);

  [[nodiscard]] const World* state() const override { return &timeline_.view(); }
  [[nodiscard]] retcon_stats stats() const override;
  [[nodiscard]] retcon_player_stats player_stats(int player) const override;

 protected:
  static constexpr float catch_up_speed = 4;

  struct Partner {
    // One of the two has a new state, so what was found of the old says nothing.
    void reopen() {
      audit = {};
      inquiry = {};
    }

    std::int64_t revision;
    Audit audit;
    Lead lead;
    Inquiry inquiry;
    Micros heard_us;  // when its dispute last got further
    retcon_difference difference;
  };

  Stepper(const retcon_game& game, const retcon_options& options, Memory& memory);
  ~Stepper() = default;

  void set_up() override { set_up_world(timeline_.history().live()); }
  void tear_down() override { timeline_.history().release_saves(); }
  void wind_up() override { give_up_inquiries(true); }
  const retcon_task* run_ticks() final;
  [[nodiscard]] Micros next_tick_us() const override;
  [[nodiscard]] Head head() const override {
    return {timeline_.head(), tick_clock_.share(), timeline_.replaying()};
  }
  [[nodiscard]] std::optional<Ledger::Clock> effect_clock() const override {
    return effect_clock_of(timeline_);
  }
  void hear(Channel& channel, const Packet& packet) override;
  void compose(Channel& channel, Packet& packet, bool report_due) override;

  void offer_notes(const Channel& channel, Packet& packet, bool report_due) {
    if (report_due || !notes_owed_.empty()) add_notes(channel, packet, report_due);
  }

  bool part_from_host() override;
  [[nodiscard]] Candidacy candidacy() const override;
  void end_without_host(const Message& cause) override { finish_or_drop(cause); }

  // A tick is due and there is room for it. Returns whether it may run.
  virtual bool admit_tick() = 0;
  // As `run_ticks`, for a role that knows which `admit_tick` is its own.
  template <class Admit>
  const retcon_task* run_ticks_if(Admit admit);
  // The machines whose states must agree with ours before the match is finished.
  [[nodiscard]] virtual IdSet auditors() const = 0;

  // Nothing, while it is being decided who is in the match.
  [[nodiscard]] virtual std::optional<Standing> calm_standing() const { return {}; }
  virtual void hear_loaded(const Transfer::Handover& /*handover*/) {}

  // ---- Other machines' states: stepper_transfer.cpp ----
  // Null without `state_transfer`.
  [[nodiscard]] Transfer* transfer() const { return transfer_; }
  void call_for_state(Machine donor);
  // The first piece waits for a tick to be final everywhere, and perhaps for another caller.
  [[nodiscard]] bool is_transfer_stuck() const {
    return now_us() - transfer_->progress_us() > config_.timeout_us + 2 * second;
  }
  // The state that has arrived is loaded with the next ticks.
  void load_soon(bool is_due = true) { is_load_due_ = is_due || timeline_.is_loading(); }
  [[nodiscard]] Tick final_everywhere() const;

  void start_ticks();
  // Finishes once the last tick is final and compared. Returns false while that or a desync's
  // first tick is being worked out.
  bool supervise_audits();
  // For when no partner can be reached any more.
  void finish_or_drop(const Message& cause);

  [[nodiscard]] const HashLog& hashes() const { return timeline_.source().hashes(); }
  // The players whose input the head waits for, at the prediction limit.
  [[nodiscard]] IdSet awaited() const;

  Timeline<KeptInputs> timeline_;
  TickClock tick_clock_;
  std::span<Partner> partners_;

 private:
  void conclude();
  [[gnu::noinline]] void add_notes(const Channel& channel, Packet& packet, bool report_due);
  [[gnu::noinline]] void hear_note(Machine from, const Note& note);

  // ---- Desyncs: stepper_desyncs.cpp ----
  void hear_claim(Machine from, const Claim& claim);
  void keep_evidence(const Audit& audit);
  // Of the first state that differed. Null if it is no longer kept.
  const Image* disputed_image(const Audit& audit);
  [[gnu::noinline]] void report_desync(Machine with, const Inquiry::Finding& finding);
  // Reports just the tick, for all or for the partners that cannot be waited for.
  void give_up_inquiries(bool all);

  void reopen_audits();

  void open_transfer(Memory& memory);
  [[nodiscard]] bool needs_opaque(Tick tick) const override;
  void keep(const retcon_step& step, bool is_live, bool is_last) override;
  [[gnu::noinline]] void hear_errand(const Channel& channel, const Errand& errand);
  [[gnu::noinline]] void add_errand(Channel& channel, Packet& packet);
  void supervise_mending();
  [[gnu::noinline]] const retcon_task* load_state();
  void go_on_from(const Transfer::Handover& handover);
  void take_tracks(const Transfer::Handover& handover);

  Transfer* transfer_ = nullptr;
  Machine donor_ = RETCON_NO_MACHINE;
  bool is_mending_ = false;  // the state will replace one that is wrong
  bool is_load_due_ = false;
  Tick repeats_until_ = 0;  // the ticks before this have had their effects
  std::int64_t revision_ = 0;

  IdSet notes_owed_;
  Riders riders_;
  Catalogue catalogue_;
  Trail trail_;
  Image image_;
  Tick imaged_tick_ = -1;
  IdSet inquiring_;  // the partners whose states differ, until that is reported
};

template <class Admit>
const retcon_task* Stepper::run_ticks_if(Admit admit) {
  if (is_load_due_) [[unlikely]]
    return load_state();
  if (const retcon_task* task = timeline_.next_task()) return task;
  if (tick_clock_.due() && timeline_.has_room()) {
    if (admit()) [[likely]] {
      tick_clock_.take();
      return timeline_.add_tick();
    }
    tick_clock_.stall();
  }
  if (timeline_.at_end()) supervise_soon();
  if (!timeline_.failure().empty()) depart(RETCON_PHASE_FAILED, timeline_.failure());
  return nullptr;
}

}  // namespace retcon::core
