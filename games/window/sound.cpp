#include "window/sound.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "retcon/random.hpp"

namespace window {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;
// Any quicker change of level is heard as a click.
constexpr double shortest_attack_ms = 1;
constexpr double release_ms = 8;

class Oscillator {
 public:
  explicit Oscillator(Wave wave) : wave_(wave) {}

  double next(double hz) {
    const double step = std::clamp(hz / sample_rate_hz, 1e-5, 0.15);
    phase_ = std::fmod(phase_ + step, 1);
    switch (wave_) {
      case Wave::sine:
        return std::sin(full_turn * phase_);
      case Wave::triangle:
        return 4 * std::abs(phase_ - 0.5) - 1;
      case Wave::square:
        return saw(phase_, step) - saw(std::fmod(phase_ + 0.5, 1), step);
      case Wave::saw:
        return saw(phase_, step);
      case Wave::noise:
        break;
    }
    return band_of_noise(step);
  }

 private:
  // With its jump rounded off, since a sharp one aliases into a whistle.
  static double saw(double phase, double step) {
    const double after = std::max(1 - phase / step, 0.0);
    const double before = std::max(1 - (1 - phase) / step, 0.0);
    return 2 * phase - 1 + after * after - before * before;
  }

  // Through a state-variable filter, and scaled so that every band is about as loud.
  double band_of_noise(double step) {
    const double tuning = 2 * std::sin(full_turn * step / 2);
    const double hiss = 2 * random_.unit() - 1;
    low_ += tuning * band_;
    band_ += tuning * (hiss - low_ - band_);
    return band_ / std::sqrt(tuning);
  }

  Wave wave_;
  double phase_ = 0;
  double low_ = 0;
  double band_ = 0;
  retcon::Random random_{1, 0};
};

double envelope(const Layer& layer, double ms) {
  const double attack_ms = std::max(layer.attack_ms, shortest_attack_ms);
  const double left_ms = layer.length_ms - ms;
  const double level = ms < attack_ms
                           ? ms / attack_ms
                           : std::pow(left_ms / (layer.length_ms - attack_ms), layer.decay);
  const double tremolo = 0.7 + 0.3 * std::cos(full_turn * layer.tremolo_hz * ms / 1000);
  return level * tremolo * std::min(left_ms / release_ms, 1.0);
}

void add_layer(const Layer& layer, std::vector<float>& samples) {
  constexpr double per_ms = sample_rate_hz / 1000.0;
  const auto first = static_cast<std::size_t>(std::max(layer.start_ms, 0.0) * per_ms);
  const auto count = static_cast<std::size_t>(std::max(layer.length_ms, 0.0) * per_ms);
  samples.resize(std::max(samples.size(), first + count));
  const double sweep = layer.to_hz > 0 && layer.from_hz > 0 ? layer.to_hz / layer.from_hz : 1;
  Oscillator oscillator(layer.wave);
  for (std::size_t i = 0; i < count; ++i) {
    const double ms = static_cast<double>(i) / per_ms;
    const double wave = oscillator.next(layer.from_hz * std::pow(sweep, ms / layer.length_ms));
    samples[first + i] += static_cast<float>(layer.gain * envelope(layer, ms) * wave);
  }
}

}  // namespace

Sound::Sound(std::initializer_list<Layer> recipe) {
  std::vector<float> samples;
  for (const Layer& layer : recipe) add_layer(layer, samples);
  float peak = loudest;
  for (const float sample : samples) peak = std::max(peak, std::abs(sample));
  for (float& sample : samples) sample *= loudest / peak;
  samples_ = std::make_shared<const std::vector<float>>(std::move(samples));
}

}  // namespace window
