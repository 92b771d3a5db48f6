// Simulated machines playing market.hpp in any mode, with a log of what each one's step did and
// what its loop was told. Every trial checks the order of each effect's actions, that no request is
// answered twice, and that a client's consensus fields are of one state of the server's.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <compare>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <ostream>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "market.hpp"
#include "retcon/random.hpp"
#include "retcon/testkit/simulator.hpp"

namespace retcon::test {

using testkit::Incident;
using testkit::LoggedEvent;
using testkit::Scenario;
using testkit::Simulator;
using Kind = Incident::Kind;
using Fate = testkit::Ending;

inline constexpr Impairment steady_link{.rtt_ms = 100};
inline constexpr Impairment bad_link{
    .rtt_ms = 200, .jitter_ms = 40, .loss = 0.15, .duplicate = 0.1};
inline constexpr double tick_ms = 1000.0 / 60;
// By this tick a client has its hero and has found its pace.
inline constexpr Tick settled_tick = 120;
inline constexpr std::array every_mode{Mode::peers, Mode::lockstep, Mode::relay, Mode::server};

// 300 ticks at 60 Hz. Peers may guess 20 ahead, so that they seldom wait.
Scenario short_match(Mode mode, int players = 2, const Impairment& link = steady_link);
// Walks to and fro, and guards half the time.
Pad bot_input(int player, Tick tick);
std::string describe(Mode mode);

// All that makes an effect the one that it is.
struct Emitted {
  Tick tick;
  Cue cue;
  int value;
  EntityId entity;
  int player;

  auto operator<=>(const Emitted&) const = default;  // NOLINT(modernize-use-nullptr)
};
std::ostream& operator<<(std::ostream& out, const Emitted& effect);

// When a machine was told something.
struct When {
  double ms;
  Tick next_tick;
  Tick confirmed_tick;
};

struct Told : Emitted {
  Action action;
  std::uint64_t id;
  double place;
  double late_ms;
  int fade_ms;
  When when;
};

// What a step says to a request.
struct Ruling {
  Outcome outcome = Outcome::accepted;  // pending: it says nothing
  int reason = 0;
  std::optional<int> wait_ms = {};
};

// A request, as a step was given it.
struct Given {
  Tick tick;
  RequestId id;
  int serial;
  int power;
  int player;
  EntityId target;
  bool accepted;
};

struct Heard : Answer {
  When when;
};

// A request, on the machine that made it.
struct Asked {
  MachineId machine;
  int player;
  RequestId id;
  int serial;
  int power;
  When when;
  std::optional<Heard> answer = {};
};

// The last run of one tick.
struct Pass {
  double first_ms;  // of the first run
  int runs = 0;
  std::vector<Emitted> emitted = {};
  std::vector<Given> given = {};
};

// One machine's, since it last joined.
struct Log {
  std::map<Tick, Pass> passes;
  std::vector<Told> told;
  std::map<std::uint64_t, Action> last_actions;
  std::map<RequestId, Asked*> asked;
  std::map<int, int> accepted_power;  // by player
  bool rejoined = false;
};

// The consensus fields of a hero or a chest.
struct Entry {
  EntityId id;
  int controller;
  bool chest;
  int amount;  // score or gold
  int other;   // hp or code

  bool operator==(const Entry&) const = default;
};
std::ostream& operator<<(std::ostream& out, const Entry& entry);
using Book = std::vector<Entry>;
Book book_of(const View& view);
int gold_in(const View& view);

// One run of the step.
struct Turn {
  bool emit(Cue cue, int value, Cause cause = {}, double place = 0);
  // That player and its hero, if this machine has that.
  [[nodiscard]] Cause by(int player) const {
    return {world.controlled_by<Hero>(player).id(), player};
  }
  // Moves gold, and now and then a chest comes, goes or changes hands. The sum stays the same.
  void trade_gold(int transfers);

  MachineId machine;
  Tick tick;
  World& world;
  Step<Pad>& step;
  Pass& pass;
};

class Trial {
 public:
  explicit Trial(Scenario conditions) : scenario(std::move(conditions)) {}

  // Set these before the first call that needs the simulator.
  Scenario scenario;
  Switches switches;
  std::function<Pad(int player, Tick)> script = [](int, Tick) { return Pad{}; };
  std::function<void(Game<Pad>&, Options&)> adjust;
  bool by_tasks = false;  // the game has no step callback

  // These may be changed at any time.
  std::function<void(Turn&)> on_step;                // on every machine, at the step's end
  std::function<Ruling(Turn&, const Given&)> judge;  // empty: it accepts
  std::function<void(MachineId, Match&)> on_frame;   // after effects and answers are taken
  std::function<bool(MachineId from, MachineId to, std::span<const std::uint8_t>)> loses;
  std::set<MachineId> deaf;    // these take no effects or answers
  std::set<MachineId> misled;  // these are sent lies, so only their ranges are checked

  Simulator& sim();
  Match& match(MachineId id) { return *sim().match(id); }
  Stats stats(MachineId id) { return match(id).stats(); }
  // All that step the game, which a relay does not.
  [[nodiscard]] std::vector<MachineId> machines() const;
  // Runs to the end, and expects a good match with true answers.
  void finish();
  // Runs until that machine has run `tick` for the first time.
  void run_through(Tick tick, MachineId id = 0);
  void run_for(double ms) { sim().run_until(sim().now_ms() + ms); }
  // Its time is ignored.
  void happen_now(Incident incident);
  void cut_for(double ms, MachineId from, MachineId to);
  Fate fate(MachineId id);
  std::vector<LoggedEvent> events(MachineId id, EventKind kind);

  // For machines outside the simulator too.
  Result<Match> create_match(Options options);
  void note_frame(MachineId id, Match& updated);

  // What that machine was told of the effects with that value, and the same as "start cancel".
  std::vector<Told> told(MachineId id, int value);
  std::string story(MachineId id, int value);
  // Sorted: what the final ticks emitted, and what that machine was told is true.
  std::vector<Emitted> truth(MachineId id);
  std::vector<Emitted> proven(MachineId id);
  // How many of that machine's effects started and were never confirmed.
  int false_starts(MachineId id, Cue cue);
  void expect_nothing_left_playing(MachineId id);
  // That, and it was told of every true effect and no other.
  void expect_true_effects(MachineId id);

  // Null if the call failed. The result lasts as long as the trial, and gets its answer.
  template <class T = Skill>
  const Asked* try_to_ask(int player, EntityId target = 0, int power = 1) {
    const T wish{static_cast<int>(asked.size()), power, 77};
    Match& asker = *matches_.at(testkit::machine_of_player(scenario.options, player));
    return note_asked(asker, player, power, asker.request(player, wish, target));
  }
  template <class T = Skill>
  const Asked& ask(int player, EntityId target = 0, int power = 1) {
    const Asked* made = try_to_ask<T>(player, target, power);
    if (made == nullptr) throw std::runtime_error("the request was refused");
    return *made;
  }
  // Runs until it has one.
  const Heard& await(const Asked& request);
  // Each time that the last runs of that machine's ticks were given it.
  std::vector<Given> given(MachineId id, const Asked& request);
  // Each request has ended, unless its machine was killed, as the final ticks say that it did.
  void expect_true_answers();

  std::map<MachineId, Log> logs;
  std::deque<Asked> asked;     // by serial number
  std::map<Tick, Book> books;  // the server's

 private:
  [[nodiscard]] When now(const Match& on) const;
  [[nodiscard]] bool served() const { return scenario.options.mode == Mode::server; }
  [[nodiscard]] Book as_seen_by(MachineId id, Tick tick) const;
  void run_step(MachineId id, World& world, Step<Pad>& step);
  template <class T>
  void rule_on(Turn& turn);
  void note_effect(MachineId id, const Effect& effect, When when);
  void note_answer(MachineId id, const Answer& answer, When when);
  const Asked* note_asked(const Match& asker, int player, int power, const Result<RequestId>& id);
  void check_client_state(MachineId id, const Match& client);
  void expect_true_answers_on(MachineId authority);

  std::optional<Simulator> sim_;
  std::map<MachineId, Match*> matches_;  // from their first frames on
  bool state_was_wrong_ = false;
};

}  // namespace retcon::test
