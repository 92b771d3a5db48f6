#pragma once

#include "image/trail.hpp"
#include "match/match.hpp"
#include "record/cursors.hpp"
#include "record/origin.hpp"
#include "requests/riders.hpp"
#include "timeline/step_inputs.hpp"
#include "timeline/timeline.hpp"

namespace retcon::core {

// Plays a recording back: it steps the game with what the recorded steps were given, and compares
// each result. It is its own timeline's source, and one that is wrong only on purpose.
class Rerun final : public Match {
 public:
  // For a reel without a fault.
  static retcon_options options_for(const Reel& reel, const retcon_playback_options& playback);

  Rerun(const retcon_game& game, const retcon_options& options, const Reel& reel,
        const retcon_playback_options& playback, Memory& memory);

  // ---- The viewer's calls: rerun_seeking.cpp ----
  void set_speed(double speed) { speed_ = speed; }
  void seek(retcon_tick tick);
  void step(int ticks);
  void set_viewer(int player, double behind_ms);

  [[nodiscard]] const World* state() const override { return &timeline_.view(); }
  [[nodiscard]] retcon_stats stats() const override;
  [[nodiscard]] retcon_player_stats player_stats(int player) const override;

 private:
  friend class Timeline<Rerun&>;

  // A server has checked its requests already, and their answers go to nobody.
  class Bystander final : public Counter {
   public:
    Bystander(const Schema& schema, Docket& docket, Outbox& outbox)
        : Counter(schema, docket, outbox) {}
    void board(int /*player*/, Tick /*tick*/, InputWord* /*input*/) override {}
    void open(const World& /*world*/, const retcon_step& /*step*/, bool /*is_replay*/) override {}
    void close(const World& world) override {
      docket_.close(world, [](const Petition&, std::int64_t, const Decision&) {});
    }
  };

  void set_up() override;
  void tear_down() override;
  bool supervise() override { return false; }
  bool begin_ticks() override;
  const retcon_task* run_ticks() override;
  [[nodiscard]] Micros next_tick_us() const override;
  [[nodiscard]] Head head() const override {
    return {timeline_.head(), 1 + std::min(credit_ticks_, 0.0), timeline_.replaying()};
  }
  [[nodiscard]] std::optional<Ledger::Clock> effect_clock() const override {
    return effect_clock_of(timeline_);
  }
  void hear(Channel& /*channel*/, const Packet& /*packet*/) override {}
  void hear_farewell(Channel& /*channel*/, Farewell /*farewell*/) override {}
  [[nodiscard]] Micros send_interval_us(const Channel& /*channel*/) const override { return never; }
  void compose(Channel& /*channel*/, Packet& /*packet*/, bool /*report_due*/) override {}

  // ---- The source: rerun.cpp ----
  [[nodiscard]] Tick complete() const { return complete_; }
  Tick first_wrong();
  void prepare(Tick tick, retcon_step& step);
  void stepped(History& history, Tick tick, retcon_step& step, bool is_replay);
  static bool needs_opaque(Tick /*tick*/) { return false; }
  void restored(History& history, Tick tick);
  void finalise(History& history, Tick tick, retcon_step& step, bool is_live, bool is_last);

  // Returns its transcript.
  Bytes read_tick(Tick tick, retcon_step& step);
  void repeat_shots(World& world, Tick tick);
  void compare();
  // As the recorded machine told its game.
  [[nodiscard]] std::uint64_t hash_of(Tick tick, bool is_live) const;
  [[nodiscard]] bool is_going_back() const;
  void report(const retcon_difference& difference);
  void announce(retcon_activity activity);
  [[nodiscard]] bool forces_rollbacks() const { return playback_.max_rollback_ticks > 0; }

  // ---- Seeking: rerun_seeking.cpp ----
  // Each returns a task if the game has a part in it.
  const retcon_task* take_origin();
  const retcon_task* begin_seek();
  const retcon_task* load(const Reel::Entry* key_frame);
  void end_load();
  void end_silence();
  void aim_at(Tick tick, bool is_silent);
  [[nodiscard]] Tick destination() const { return target_ != never ? target_ : timeline_.head(); }

  const Reel& reel_;
  const retcon_playback_options playback_;
  Timeline<Rerun&> timeline_;
  Catalogue catalogue_;
  Image image_;
  ScriptCursor scripts_;
  ImageCursor recorded_;
  Origin origin_;
  Trail trail_;
  StepInputs step_inputs_;
  Riders riders_;
  Bystander bystander_;

  double speed_ = 1;
  double credit_ticks_ = 0;  // a tick is due while this is above 0
  Micros updated_us_ = 0;
  Tick target_ = never;
  bool has_new_target_ = false;
  bool is_silent_ = false;  // on the way there
  bool has_origin_ = false;
  retcon_task origin_task_{};

  Tick loaded_ = 0;  // no rollback reaches before it
  Tick live_ = 0;
  Tick complete_;
  int next_depth_ = 0;  // of the rollbacks that follow this tick; 0 if none is left
  retcon_activity activity_ = RETCON_ACTIVITY_OTHER;

  // Of the step that was run last.
  bool is_compared_ = true;
  bool ends_match_ = false;
  std::uint32_t recorded_hash_ = 0;

  std::uint64_t confirmed_hash_ = 0;
  bool has_differed_ = false;  // since the last load
  retcon_difference difference_{};
  Message fault_;
};

}  // namespace retcon::core
