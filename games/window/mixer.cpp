#include "window/mixer.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace window {
namespace {

constexpr float samples_per_ms = sample_rate_hz / 1000.0F;
// A sound that starts or stops in mid-wave takes this long, or it would click.
constexpr float shortest_ramp_ms = 3;

// Leaves all but the loudest peaks alone, and bends those instead of clipping them.
float limited(float sample) {
  constexpr float knee = 0.7F;
  const float excess = std::abs(sample) - knee;
  if (excess <= 0) return sample;
  return std::copysign(knee + (1 - knee) * excess / (excess + 1 - knee), sample);
}

}  // namespace

void Mixer::follow(const retcon::Effect& effect, const Sound& sound, Placement placement) {
  if (effect.action == retcon::Action::start) start(sound, placement, &effect);
  if (effect.action == retcon::Action::cancel) fade(effect.id, effect.fade_ms);
}

void Mixer::play(const Sound& sound, Placement placement) { start(sound, placement, nullptr); }

void Mixer::start(const Sound& sound, Placement placement, const retcon::Effect* effect) {
  const double skipped = effect != nullptr ? std::max(effect->late_ms, 0.0) * samples_per_ms : 0;
  if (skipped >= static_cast<double>(sound.samples().size())) return;
  const auto position = static_cast<std::size_t>(skipped);
  const double angle = (std::clamp(placement.pan, -1.0, 1.0) + 1) * std::numbers::pi / 4;
  const Voice voice = {.sound = sound,
                       .cancellable = effect != nullptr,
                       .id = effect != nullptr ? effect->id : 0,
                       .position = position,
                       .left = static_cast<float>(placement.gain * std::cos(angle)),
                       .right = static_cast<float>(placement.gain * std::sin(angle)),
                       .level = position > 0 ? 0.0F : 1.0F,
                       .slope = 1 / (shortest_ramp_ms * samples_per_ms)};
  const std::scoped_lock lock(mutex_);
  if (voices_.size() < max_voices) {
    voices_.push_back(voice);
  } else {
    *std::ranges::min_element(voices_, {}, &Voice::samples_left) = voice;
  }
}

void Mixer::fade(std::uint64_t id, int fade_ms) {
  const float samples = std::max(static_cast<float>(fade_ms), shortest_ramp_ms) * samples_per_ms;
  const std::scoped_lock lock(mutex_);
  for (Voice& voice : voices_) {
    if (!voice.cancellable || voice.id != id) continue;
    // If the effect starts again, that is another voice.
    voice.cancellable = false;
    voice.slope = -voice.level / samples;
  }
}

void Mixer::render(std::span<float> stereo) {
  std::ranges::fill(stereo, 0.0F);
  const std::scoped_lock lock(mutex_);
  for (Voice& voice : voices_) {
    const auto samples = voice.sound.samples().subspan(voice.position);
    const std::size_t count = std::min(stereo.size() / 2, samples.size());
    for (std::size_t i = 0; i < count; ++i) {
      stereo[2 * i] += samples[i] * voice.level * voice.left;
      stereo[2 * i + 1] += samples[i] * voice.level * voice.right;
      voice.level = std::clamp(voice.level + voice.slope, 0.0F, 1.0F);
    }
    voice.position += count;
  }
  std::erase_if(voices_, [](const Voice& voice) {
    return voice.samples_left() == 0 || (voice.level == 0 && voice.slope <= 0);
  });
  for (float& sample : stereo) sample = limited(sample);
}

}  // namespace window
