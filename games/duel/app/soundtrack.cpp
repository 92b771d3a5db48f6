#include "duel/app/soundtrack.hpp"

#include <algorithm>

namespace duel {
namespace {

using window::Sound;
using enum window::Wave;

// A blow is known by its first instant, so a short sound that is this late is still played whole.
constexpr double forgiven_lateness_ms = 150;

window::Placement heard_from(Fixed x) { return {.pan = 0.7 * x / wall_x}; }

// In each layer: the wave, its first and last pitch, its length and gain; then its attack, decay,
// start and tremolo.
std::map<ShortSound::Cue, Sound> render_short_sounds() {
  using enum ShortSound::Cue;
  return {
      {swish, {{noise, 700, 2600, 120, 0.22, 45, 1.5}}},
      {jump, {{triangle, 170, 420, 110, 0.16, 8}, {noise, 400, 1100, 90, 0.08, 10}}},
      {landing, {{sine, 110, 48, 110, 0.35}, {noise, 420, 160, 90, 0.16}}},
      {hit, {{sine, 210, 70, 130, 0.5}, {noise, 2400, 700, 70, 0.35, 1, 3}}},
      {heavy_hit,
       {{sine, 150, 42, 240, 0.55}, {noise, 1700, 260, 170, 0.4, 1, 3}, {square, 95, 50, 90, 0.1}}},
      {block,
       {{sine, 1180, 0, 150, 0.18, 1, 4},
        {sine, 1790, 0, 110, 0.12, 1, 4},
        {triangle, 310, 240, 60, 0.22},
        {noise, 4200, 0, 30, 0.2, 1}}},
      {gather, {{saw, 180, 760, 150, 0.13, 110, 1}, {noise, 600, 3600, 150, 0.13, 120, 1}}}};
}

std::map<LongSound::Cue, Sound> render_long_sounds() {
  using enum LongSound::Cue;
  return {{fireball,
           {{noise, 1500, 380, 750, 0.3, 25, 1.5, 0, 23}, {saw, 190, 85, 600, 0.1, 15, 2, 0, 17}}},
          {great_fireball,
           {{noise, 1100, 170, 1100, 0.4, 30, 1.3, 0, 15},
            {saw, 120, 48, 1000, 0.16, 20, 1.5, 0, 11},
            {sine, 90, 40, 500, 0.3}}},
          {shockwave,
           {{sine, 130, 34, 800, 0.5},
            {noise, 3200, 140, 900, 0.34, 3, 2.5},
            {triangle, 880, 440, 700, 0.08, 5, 2, 0, 13}}}};
}

// A bell's overtones are no multiples of its pitch, and the higher ones die first.
Sound bell(double hz, double length_ms) {
  return {{sine, hz, 0, length_ms, 0.34, 2, 2.5, 0, 4},
          {sine, 2.02 * hz, 0, 0.8 * length_ms, 0.16, 2, 3},
          {sine, 2.76 * hz, 0, 0.6 * length_ms, 0.13, 1, 3},
          {sine, 5.4 * hz, 0, 0.3 * length_ms, 0.07, 1, 3},
          {noise, 6 * hz, 0, 50, 0.14, 1}};
}

}  // namespace

Soundtrack::Soundtrack()
    : short_sounds(render_short_sounds()),
      long_sounds(render_long_sounds()),
      gongs{{Round::Stage::fight, bell(392, 900)},
            {Round::Stage::knockout, bell(110, 2000)},
            {Round::Stage::time_up, bell(262, 1400)},
            {Round::Stage::forfeit, bell(196, 1400)}},
      refusal{{square, 196, 0, 70, 0.1, 3, 0}, {square, 147, 0, 130, 0.1, 3, 0.5, 85}} {}

void Soundtrack::follow(retcon::Effect effect, window::Mixer& mixer) const {
  if (const auto* lasting = effect.as<LongSound>()) {
    mixer.follow(effect, long_sounds.at(lasting->cue), heard_from(lasting->x));
  } else if (const auto* brief = effect.as<ShortSound>()) {
    effect.late_ms = std::max(effect.late_ms - forgiven_lateness_ms, 0.0);
    mixer.follow(effect, short_sounds.at(brief->cue), heard_from(brief->x));
  } else if (const auto* gong = effect.as<Gong>()) {
    effect.late_ms = 0;  // it has waited for the truth on purpose
    mixer.follow(effect, gongs.at(gong->stage));
  }
}

}  // namespace duel
