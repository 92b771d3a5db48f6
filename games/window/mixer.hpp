// Plays sounds as the effect ledger says. It needs no device: a Speaker or a test renders it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "retcon/effects.hpp"
#include "window/sound.hpp"

namespace window {

struct Placement {
  double pan = 0;  // -1 is left and 1 right
  double gain = 1;
};

// Any thread may call it.
class Mixer {
 public:
  static constexpr std::size_t max_voices = 48;  // one more replaces the one nearest its end

  Mixer() { voices_.reserve(max_voices); }

  // Starts the sound as far in as the effect is late, or fades it out if the effect is cancelled.
  void follow(const retcon::Effect& effect, const Sound& sound, Placement placement = {});
  // For a sound that nothing can take back, such as a button's.
  void play(const Sound& sound, Placement placement = {});

  // Writes the next samples, left and right by turns, within -1 and 1.
  void render(std::span<float> stereo);

 private:
  struct Voice {
    [[nodiscard]] std::size_t samples_left() const { return sound.samples().size() - position; }

    Sound sound;
    bool cancellable;
    std::uint64_t id;
    std::size_t position;
    float left;
    float right;
    float level;
    float slope;  // of the level, for each sample
  };

  void start(const Sound& sound, Placement placement, const retcon::Effect* effect);
  void fade(std::uint64_t id, int fade_ms);

  std::mutex mutex_;
  std::vector<Voice> voices_;
};

}  // namespace window
