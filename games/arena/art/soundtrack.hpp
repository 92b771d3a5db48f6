// Which sound each effect makes, and the recipes that they are synthesised from.
#pragma once

#include <array>

#include "arena/effects.hpp"
#include "window/mixer.hpp"

namespace arena {

struct Soundtrack {
  using Sound = window::Sound;
  using enum window::Wave;

  // Null for an effect of another game.
  [[nodiscard]] const Sound* sound_of(const retcon::Effect& effect) const {
    if (const auto* fired = effect.as<Fired>()) return &shots[static_cast<int>(fired->weapon)];
    if (const auto* hit = effect.as<Sparks>()) return &sparks[static_cast<int>(hit->surface)];
    if (effect.as<Beam>() != nullptr) return &beam;
    if (effect.as<Blast>() != nullptr) return &blast;
    if (effect.as<Shockwave>() != nullptr) return &shockwave;
    if (effect.as<ShieldRaised>() != nullptr) return &shield;
    if (effect.as<Damage>() != nullptr) return &damage;
    if (effect.as<Wrecked>() != nullptr) return &wreck;
    if (effect.as<Deployed>() != nullptr) return &arrival;
    return effect.as<RoundWon>() != nullptr ? &fanfare : nullptr;
  }

  // Each layer is a wave, its first and last pitch, its length, gain, attack, decay and start.
  std::array<Sound, 3> shots = {
      // By Weapon: a bang, a hollow thump and a crack.
      Sound{{sine, 190, 48, 190, 0.45}, {noise, 1900, 350, 140, 0.3, 1, 3}},
      Sound{{sine, 120, 330, 150, 0.4}, {noise, 600, 900, 90, 0.14}},
      Sound{{square, 1700, 140, 220, 0.2}, {noise, 5200, 1400, 160, 0.3, 1, 3}}};
  std::array<Sound, 3> sparks = {
      // By Surface: grit, a clang and a chime.
      Sound{{noise, 3400, 1800, 110, 0.14, 1, 3}},
      Sound{{triangle, 830, 0, 170, 0.16}, {sine, 2170, 0, 120, 0.1}, {noise, 4200, 0, 50, 0.16}},
      Sound{{sine, 1320, 1760, 200, 0.16}, {sine, 1980, 2640, 150, 0.08}}};
  Sound beam = {{saw, 2100, 260, 280, 0.2}, {sine, 1050, 130, 280, 0.26}};

  Sound blast = {{noise, 900, 70, 1000, 0.5, 2, 3}, {sine, 95, 32, 700, 0.45}};
  Sound shockwave = {{saw, 220, 55, 900, 0.24, 20, 1.5, 0, 17}, {sine, 110, 41, 900, 0.36, 20}};
  Sound shield = {{triangle, 196, 294, 750, 0.2, 60, 0.7, 0, 11}, {sine, 588, 882, 750, 0.08, 60}};

  Sound damage = {{triangle, 260, 85, 120, 0.4}, {noise, 700, 300, 70, 0.16}};
  Sound wreck = {{noise, 1500, 60, 1300, 0.5, 2, 3},
                 {sine, 75, 28, 900, 0.4},
                 {square, 340, 45, 450, 0.09},
                 {noise, 2600, 500, 400, 0.14, 5, 2, 170}};
  Sound arrival = {{sine, 330, 990, 380, 0.16, 120}, {triangle, 495, 1485, 380, 0.07, 120}};
  Sound fanfare = {{triangle, 392, 0, 220, 0.3},
                   {triangle, 523, 0, 220, 0.3, 2, 2, 140},
                   {triangle, 659, 0, 220, 0.3, 2, 2, 280},
                   {triangle, 784, 0, 900, 0.3, 2, 2, 420},
                   {sine, 392, 0, 900, 0.2, 2, 2, 420}};

  // No effect: the button makes it when it hears a refusal.
  Sound fizzle = {{square, 196, 0, 80, 0.12, 2, 0.5}, {square, 139, 0, 140, 0.12, 2, 1, 100}};
};

}  // namespace arena
