// What each effect and each turn of the burst's button sounds like.
#pragma once

#include <map>

#include "duel/effects.hpp"
#include "window/mixer.hpp"

namespace duel {

struct Soundtrack {
  // Renders them all.
  Soundtrack();

  void follow(retcon::Effect effect, window::Mixer& mixer) const;

  std::map<ShortSound::Cue, window::Sound> short_sounds;
  std::map<LongSound::Cue, window::Sound> long_sounds;
  std::map<Round::Stage, window::Sound> gongs;
  window::Sound refusal;
};

}  // namespace duel
