// A simulated shooting gallery: targets follow a course that a test gives as a function of time, so
// the test knows where each should be drawn. It logs each frame and each receipt.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <ostream>
#include <set>
#include <span>
#include <vector>

#include "retcon/random.hpp"
#include "retcon/retcon.hpp"
#include "retcon/testkit/simulator.hpp"

std::ostream& operator<<(std::ostream& out, const retcon_vec3& v);
std::ostream& operator<<(std::ostream& out, const retcon_quat& q);

namespace retcon::test {

using testkit::Incident;
using testkit::Scenario;
using testkit::Simulator;
using Kind = Incident::Kind;

inline constexpr Impairment steady_link{.rtt_ms = 100};
inline constexpr Impairment typical_link{.rtt_ms = 100, .jitter_ms = 10, .loss = 0.02};
inline constexpr Impairment bad_link{
    .rtt_ms = 200, .jitter_ms = 40, .loss = 0.15, .duplicate = 0.1};

inline constexpr double settled_s = 1.5;  // by then, clocks have found their pace
inline constexpr double target_radius = 0.5;
inline constexpr double target_speed = 12;  // on the default course, along x
inline constexpr double lane_width = 3;     // between targets, along z
inline constexpr double stride = 0.0625;    // a runner's move in a tick, at a throttle of 1

struct Aim {
  std::int8_t throttle;
  bool tap;   // a momentary trigger
  bool hold;  // a trigger that fires in each tick
  std::uint32_t tag;
  Vec3 from;
  Vec3 path;
  bool wave;  // momentary, and no trigger
};

struct Runner {
  Vec3 position;
  int steps;
  int hp;  // authoritative
  std::uint8_t jumps;
  double secret;  // smooth, and for its controller alone
};

struct Target {
  int index;
  Vec3 position;
  Vec3 velocity;
  Quat turn = no_rotation;
  Vec3 spin;
  double dial;    // a smooth angle
  double fuel;    // smooth, from 0 to 1
  int glow;       // smooth
  double height;  // rewindable
  int stamp;      // the state that this is, counted from the first
  int hp;
  std::uint8_t jumps;
  std::uint8_t life;
  bool shield;
  bool dash;
};

// An obstacle: a level slab, 2 by 2 and half a unit thick.
struct Slab {
  Vec3 position;
};

// A copy of an entity that outlives its frame.
template <class T>
struct Drawn : T {
  EntityId id;
  Appearance look;
};

struct Frame {
  [[nodiscard]] const Drawn<Target>& target() const { return targets.at(0); }
  [[nodiscard]] const Drawn<Runner>& runner(int player = 0) const { return runners.at(player); }

  double ms;
  double view_s;      // the targets' view time, since the first state
  double received_s;  // of the newest state that is final
  std::vector<Drawn<Target>> targets;
  std::map<int, Drawn<Runner>> runners;
  std::map<int, Runner> simulated;  // the runners of Match::state
};

using Course = std::function<void(Target&, double seconds)>;

void straight_course(Target& target, double seconds);
// Each target goes round a circle of its own, turning as it goes.
void round_course(Target& target, double seconds);

// From 10 above `point` to 10 below.
Query ray_down(Vec3 point, std::uint64_t tag = 0);
Quat turned_about(Vec3 unit_axis, double radians);
double radians_between(Quat a, Quat b);
testing::AssertionResult is_near(Vec3 got, Vec3 wanted, double within = 1e-9);

// By default an endless match of a server at 60 Hz with 20 snapshots a second, and one client that
// draws 144 frames a second.
class Gallery {
 public:
  explicit Gallery(const Impairment& link = steady_link, int players = 1);
  Gallery(const Gallery&) = delete;
  Gallery& operator=(const Gallery&) = delete;

  // Set these before the first call that needs the simulator.
  Scenario scenario;
  Options& options = scenario.options;
  Rules target_rules{.preset = Preset::shooter, .hit_radius = target_radius};
  Rules runner_rules{};
  Rules slab_rules{.preset = Preset::shooter, .hit_radius = 1.5, .obstacle = true};
  int targets = 1;
  double precision = 0;    // of a target's position
  bool has_rates = false;  // `velocity` and `spin` are declared as rates
  bool by_tasks = false;   // the game has no step callback
  Course course = straight_course;
  std::function<Vec3(double seconds)> slab_course;  // empty: there is no slab
  std::function<Aim(int player, Tick)> script;      // empty: the test sets inputs
  std::function<void(Game<Aim>&)> adjust;

  // These may be changed at any time.
  bool strips_receipts = false;    // interest or a budget may leave a client's copies with less
  std::set<MachineId> viewers{0};  // whose frames are logged
  std::function<void(MachineId, World&, Step<Aim>&)> on_step;  // at its end
  std::function<void(MachineId, Match&)> on_frame;             // after each update
  std::function<bool(MachineId from, MachineId to, std::span<const std::uint8_t>)> loses;

  Simulator& sim();
  Match& match(MachineId id = 0) { return *sim().match(id); }
  void set_frame_rate(double rate) { scenario.machines.front().frame_rate = rate; }
  // Until the server, or among peers machine 0, has reached the state of that time.
  void run_to(double seconds);
  void run_for(double ms) { sim().run_until(sim().now_ms() + ms); }
  // Until machine 0 has drawn one more.
  const Frame& next_frame();
  // Runs to the end, and expects a good match.
  void finish();
  void cut_for(double ms, MachineId from = server, MachineId to = 0);

  // Fires from machine 0 with Match::shoot, and waits for the receipt, which must be the server's.
  Receipt judge(const Query& query, double earlier_ms = 0);

  [[nodiscard]] double seconds_at(Tick tick, double fraction = 0) const;
  [[nodiscard]] Target on_course(double seconds, int index = 0) const;
  // The snapshots before and after that time, blended linearly.
  [[nodiscard]] Vec3 on_chord(double seconds, int index = 0) const;
  [[nodiscard]] double last_snapshot_s(double seconds) const;
  // From the first whose view time is at least that. Valid until the run goes on.
  std::span<const Frame> frames_from(double seconds, MachineId id = 0);
  // Both had the same receipts for that player, in any order.
  void expect_same_receipts(MachineId client = 0, int player = 0);

  std::map<MachineId, std::vector<Frame>> frames;
  std::map<MachineId, std::vector<Receipt>> receipts;
  std::map<MachineId, std::vector<Receipt>> stepped;  // what each shot in a step returned
  std::vector<std::uint64_t> hashes;                  // of the authority's final ticks

 private:
  [[nodiscard]] Game<Aim> declare() const;
  Result<Match> create_match(const Options& machine_options);
  void move_along_courses(World& world, Tick state) const;
  void run_step(MachineId id, World& world, Step<Aim>& step);
  void note_frame(MachineId id, Match& updated);
  void expect_copy(const Receipt& got, const Receipt& given) const;
  [[nodiscard]] MachineId authority() const { return options.mode == Mode::server ? server : 0; }

  std::optional<Simulator> sim_;
};

// Has the server's hook call `call`, for a shot fired now.
void on_shot(Gallery& gallery, std::function<void(World&, const Shot&)>& call);

// Fires straight down at the very edge of what a player's machine draws, half of its shots a hair
// inside and half a hair outside, and remembers what it saw.
class Marksman {
 public:
  enum class Way { call, tap };

  struct Sighting {
    Drawn<Target> target;
    double view_s;
    bool is_inside;
  };

  Marksman(Way way, int player = 0, int every_frames = 5)
      : way_(way), player_(player), every_frames_(every_frames) {}

  // Call it after each update of that player's machine.
  void on_frame(Gallery& gallery, Match& match);
  // That receipt has the verdict that it saw, from the very pose.
  [[nodiscard]] testing::AssertionResult agrees_with(const Receipt& receipt) const;

  // Where more corrections overlap than a shot can name, a fading pose need only be this near.
  double fading_within = 0;
  bool turns_away = false;                      // it aims at nothing between taps
  std::map<std::uint64_t, Sighting> sightings;  // by tag

 private:
  Way way_;
  int player_;
  int every_frames_;
  int frames_ = 0;
  Aim aim_{};
  Random random_{1};
};

}  // namespace retcon::test
