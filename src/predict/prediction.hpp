#pragma once

#include <span>

#include "predict/attendance.hpp"
#include "predict/selection.hpp"
#include "timeline/timeline.hpp"

namespace retcon::core {

// A timeline's source on a client. What proves a state wrong is the server's version of it.
//
// The timeline's world is the replica's, but for the predicted fields of the selected entities.
class Prediction {
 public:
  using Line = Timeline<Prediction&>;

  // A state stays open to correction until some entity's is `patience_ticks` newer.
  Prediction(const Schema& schema, const Replica& replica, Selection& selection,
             Attendance& attendance, FieldLog& fields, Tick patience_ticks, Memory& memory);

  // Compares what the replica has learnt with the history, and sets a replay going if they differ.
  // The timeline is not in one.
  void reconcile(Line& timeline);
  // Takes the replica's world as it is, for the end of a match.
  void give_way(Line& timeline);
  // Shows what the game has written into delegated entities.
  void show_edits(Line& timeline);

  [[nodiscard]] std::int64_t corrections() const { return corrections_; }

  // ---- For the timeline ----

  [[nodiscard]] Tick complete() const { return base_; }
  [[nodiscard]] Tick first_wrong() const { return first_wrong_; }
  void prepare(Tick tick, retcon_step& step) { attendance_.prepare(tick, step, tick == base_); }
  void stepped(History& history, Tick tick, retcon_step& step, bool is_replay);
  static bool needs_opaque(Tick /*tick*/) { return false; }
  void restored(History& history, Tick tick);
  static void finalise(History& /*history*/, Tick /*tick*/, retcon_step& /*step*/, bool /*is_live*/,
                       bool /*is_last*/) {}

 private:
  enum class Finding : std::uint8_t { agrees, unforeseen, mispredicted };

  struct Span {
    Tick oldest;
    Tick newest;
  };

  [[nodiscard]] bool is_of(Tick tick, Place place, bool controller_only) const;
  [[nodiscard]] Tick learnt(Place place) const;
  [[nodiscard]] Span checkable_ticks() const;
  void leap(Line& timeline);
  Finding compare(const World& state, Tick tick, Place place);
  void adopt_all_of(const World& state, Tick tick) const;
  void adopt(const World& state, Tick tick, Place place, bool whatever_its_age) const;
  void take_over_delegated(const World& live) const;
  void keep_delegated(const World& live, Place place, Tick tick) const;
  // Undoes all that a step may not do. `before` is null unless one has just run.
  void merge(const World& world, const World* before, Tick tick);
  void merge_predicted(const World& world, const World* before, Tick tick, Place place);

  const Schema& schema_;
  const Replica& replica_;
  Selection& selection_;
  Attendance& attendance_;
  FieldLog& fields_;
  Tick patience_ticks_;
  // For each type: the first state in the history in which it holds still, or `never`.
  std::span<Tick> held_from_;
  std::uint64_t version_ = 0;
  Tick base_ = 0;    // the oldest state that may yet be corrected
  Tick newest_ = 0;  // the newest in which some predicted entity is known
  Tick origin_ = 0;  // the last that was adopted with no prediction to check
  Tick first_wrong_ = never;
  std::int64_t corrections_ = 0;
};

}  // namespace retcon::core
