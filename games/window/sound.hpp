// Sounds made from recipes at start-up, so that a game needs no audio files.
#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <vector>

namespace window {

inline constexpr int sample_rate_hz = 48'000;

enum class Wave { sine, triangle, square, saw, noise };

// One oscillator under one envelope, which begins and ends in silence.
struct Layer {
  Wave wave = Wave::sine;
  double from_hz = 440;  // of noise, the middle of its band
  double to_hz = 0;      // swept to by the end; 0 holds the pitch
  double length_ms = 100;
  double gain = 0.3;
  double attack_ms = 2;
  double decay = 2;  // 0 holds the level, 1 falls evenly, and more falls sooner
  double start_ms = 0;
  double tremolo_hz = 0;
};

// Mono. Copies share their samples.
class Sound {
 public:
  // The sum of the layers, turned down if that would be louder than `loudest`.
  Sound(std::initializer_list<Layer> recipe);

  static constexpr float loudest = 0.9F;

  [[nodiscard]] std::span<const float> samples() const { return *samples_; }

 private:
  std::shared_ptr<const std::vector<float>> samples_;
};

}  // namespace window
