#include "duel/art/pose.hpp"

#include <algorithm>
#include <numbers>

#include "duel/attacks.hpp"

namespace duel {
namespace {

using std::numbers::pi;

// clang-format off
//                          hip        lean   near hand    far hand     near foot   far foot
constexpr Pose stance =    {{-2, 102},  0.12, {34, 150},   {62, 176},   {-56, 9},   {44, 9}};
constexpr Pose crouched =  {{-8, 56},   0.62, {50, 84},    {76, 108},   {-60, 9},   {38, 9}};
constexpr Pose guard =     {{-12, 96},  0.10, {36, 186},   {42, 200},   {-66, 9},   {36, 9}};
constexpr Pose low_guard = {{-12, 54},  0.44, {56, 124},   {62, 138},   {-66, 9},   {38, 9}};
constexpr Pose leaping =   {{0, 116},   0.08, {-32, 140},  {48, 214},   {-26, 10},  {26, 50}};
constexpr Pose tucked =    {{-4, 118},  0.40, {46, 150},   {68, 178},   {-26, 62},  {22, 70}};
constexpr Pose reeling =   {{-14, 98}, -0.48, {6, 122},    {22, 168},   {-52, 9},   {38, 14}};
constexpr Pose falling =   {{0, 84},   -1.15, {-34, 62},   {-20, 176},  {74, 50},   {92, 104}};
constexpr Pose lying =     {{0, 22},   -1.42, {18, 14},    {-134, 14},  {104, 12},  {70, 10}};
constexpr Pose cheering =  {{0, 116},  -0.06, {-8, 124},   {34, 268},   {-32, 9},   {32, 9}};

struct Swing { Pose wound_up, extended, after; };

constexpr Swing jab = {
                           {{-6, 100},  0.06, {30, 152},   {40, 172},   {-56, 9},   {44, 9}},
                           {{10, 102},  0.26, {40, 160},   {118, 178},  {-56, 9},   {56, 9}},
                           stance};
constexpr Swing kick = {
                           {{4, 112},  -0.12, {10, 160},   {40, 186},   {30, 78},   {12, 9}},
                           {{26, 116}, -0.62, {-62, 130},  {26, 184},   {136, 164}, {8, 9}},
                           stance};
constexpr Swing uppercut = {
                           {{-2, 60},   0.62, {50, 100},   {48, 60},    {-58, 9},   {42, 9}},
                           {{22, 128},  0.06, {14, 140},   {74, 278} ,  {-6, 18},   {52, 62}},
                           stance};
constexpr Swing sweep = {
                           {{-6, 54},   0.66, {40, 40},    {52, 62},    {-72, 12},  {18, 9}},
                           {{26, 36},  -0.56, {-48, 14},   {34, 104},   {140, 16},  {44, 9}},
                           crouched};
constexpr Swing air_kick = {
                           tucked,
                           {{6, 112},  -0.46, {-76, 108},  {26, 182},   {104, 52},  {-4, 76}},
                           tucked};
constexpr Swing cast = {
                           {{-16, 92}, -0.16, {-48, 116},  {-36, 136},  {-58, 9},   {42, 9}},
                           {{8, 88},    0.38, {100, 136},  {106, 160},  {-74, 9},   {58, 9}},
                           stance};
constexpr Swing burst = {
                           {{-4, 72},   0.50, {40, 128},   {30, 140},   {-58, 9},   {46, 9}},
                           {{0, 100},  -0.14, {-92, 214},  {84, 224},   {-70, 9},   {66, 9}},
                           stance};
// clang-format on

double eased(double share) {
  share = std::clamp(share, 0.0, 1.0);
  return share * share * (3 - 2 * share);
}

Pose swinging(const Swing& swing, const Fighter& fighter) {
  const Attack& attack = *attack_of(fighter.action);
  // A tick early, since the drawn pose trails this one.
  if (fighter.action_ticks < attack.startup_ticks - 1) return swing.wound_up;
  const double recovered = 1.0 *
                           (fighter.action_ticks - attack.startup_ticks - attack.active_ticks) /
                           attack.recovery_ticks;
  return mix(swing.extended, swing.after, eased(1.5 * recovered - 0.5));
}

Pose breathing(Pose pose, int ticks) {
  const double phase = 2 * pi * ticks / 48;
  pose.hip.y += 3 * std::sin(phase);
  pose.near_hand.y += 4 * std::sin(phase - 0.7);
  pose.far_hand.y += 4 * std::sin(phase - 1.2);
  return pose;
}

Pose walking(const Fighter& fighter) {
  const double direction = fighter.velocity_x * fighter.facing > 0 ? 1 : -1;
  const double phase = direction * 2 * pi * fighter.action_ticks / 24;
  const auto stride = [](double middle_x, double at) {
    return window::Point{middle_x - 28 * std::cos(at), 9 + 16 * std::max(std::sin(at), 0.0)};
  };
  Pose pose = breathing(stance, 2 * fighter.action_ticks);
  pose.hip.y += 4;
  pose.lean += 0.07 * direction;
  pose.near_foot = stride(-36, phase);
  pose.far_foot = stride(30, phase + pi);
  return pose;
}

}  // namespace

Pose mix(const Pose& from, const Pose& to, double share) {
  return {mix(from.hip, to.hip, share),
          window::mix(from.lean, to.lean, share),
          mix(from.near_hand, to.near_hand, share),
          mix(from.far_hand, to.far_hand, share),
          mix(from.near_foot, to.near_foot, share),
          mix(from.far_foot, to.far_foot, share)};
}

Pose pose_of(const Fighter& fighter) {
  const double rising = fix16_to_dbl(fighter.velocity_y);
  switch (fighter.action) {
    case Action::stand:
      return breathing(stance, fighter.action_ticks);
    case Action::walk:
      return walking(fighter);
    case Action::crouch:
      return breathing(crouched, fighter.action_ticks);
    case Action::jump:
      return mix(tucked, leaping, eased(std::abs(rising) / 18));
    case Action::block:
      return guard;
    case Action::low_block:
      return low_guard;
    case Action::jab:
      return swinging(jab, fighter);
    case Action::kick:
      return swinging(kick, fighter);
    case Action::uppercut:
      return swinging(uppercut, fighter);
    case Action::sweep:
      return swinging(sweep, fighter);
    case Action::air_kick:
      return swinging(air_kick, fighter);
    case Action::cast:
      return swinging(cast, fighter);
    case Action::burst:
      return swinging(burst, fighter);
    case Action::reel:
      return mix(stance, reeling, eased(fighter.stun_ticks / 12.0));
    case Action::fall:
      return mix(reeling, falling, eased(0.25 + fighter.action_ticks / 12.0));
    case Action::lie:
      return lying;
    case Action::rise:
      return mix(lying, crouched, eased(1.4 * fighter.action_ticks / rise_ticks));
    case Action::cheer:
      return breathing(cheering, fighter.action_ticks);
  }
  return stance;
}

}  // namespace duel
