#pragma once

#include "match/stepper.hpp"
#include "pacing/auto_delay.hpp"

namespace retcon::core {

// A machine with players: it samples them, runs ahead on guesses and keeps pace with the others.
class Player : public Stepper {
 protected:
  Player(const retcon_game& game, const retcon_options& options, Memory& memory);
  ~Player() = default;

  bool begin_ticks() override;
  bool admit_tick() override;
  [[nodiscard]] IdSet auditors() const override;
  [[nodiscard]] Micros send_interval_us(const Channel& channel) const override;

  // The way to the furthest other player.
  [[nodiscard]] virtual Distance distance() const = 0;

  // The part of `supervise` that all players share. `leads` is for the one that sets the start.
  bool supervise_play(bool leads);

 private:
  [[nodiscard]] int chosen_delay() const override {
    return primed_ ? auto_delay_.choose(distance()) : RETCON_AUTO;
  }
  void revise_delays();
  [[gnu::noinline]] void steer();
  [[gnu::noinline]] void announce_wait();

  AutoDelay auto_delay_;
  Pacer pacer_;
  bool primed_ = false;
  Micros revised_us_ = 0;
  Tick steered_tick_ = 0;
  Micros waiting_since_us_ = never;
  IdSet announced_;
};

}  // namespace retcon::core
