#pragma once

#include "match/stepper.hpp"
#include "pacing/auto_delay.hpp"
#include "timeline/local_inputs.hpp"

namespace retcon::core {

// A machine with players: it samples them, runs ahead on guesses and keeps pace with the others.
class Player : public Stepper {
 public:
  retcon_status set_input(int player, const void* input, std::size_t size,
                          retcon_error* error) override;
  retcon_status set_input_delay(int player, int ticks, retcon_error* error) override;
  [[nodiscard]] retcon_player_stats player_stats(int player) const override;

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
  [[nodiscard]] bool is_local(int player) const;
  void revise_delays();
  void change_delay(int player, int ticks);
  [[gnu::noinline]] void steer();
  [[gnu::noinline]] void announce_wait();

  LocalInputs local_;
  AutoDelay auto_delay_;
  Pacer pacer_;
  IdSet automatic_;
  bool primed_ = false;
  Micros revised_us_ = 0;
  Tick steered_tick_ = 0;
  Micros waiting_since_us_ = never;
  IdSet announced_;
};

}  // namespace retcon::core
