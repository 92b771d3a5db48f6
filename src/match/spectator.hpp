#pragma once

#include "match/stepper.hpp"

namespace retcon::core {

// Steps final inputs only. They come from one source, the relay or a peer, and if that peer goes
// then from another.
class Spectator final : public Stepper {
 public:
  Spectator(const retcon_game& game, const retcon_options& options, Memory& memory)
      : Stepper(game, options, memory) {}

 private:
  bool supervise() override;
  bool begin_ticks() override;
  bool admit_tick() override { return !timeline_.at_prediction_limit(); }
  [[nodiscard]] IdSet auditors() const override;
  void hear_farewell(Channel& /*channel*/, Farewell /*farewell*/) override {}
  [[nodiscard]] Micros send_interval_us(const Channel& channel) const override {
    return &channel == source_ ? about_ticks(2) : never;
  }

  void choose_source();

  Channel* source_ = nullptr;
  Micros first_contact_us_ = never;
  Micros first_input_us_ = never;
  bool catching_up_ = false;
};

}  // namespace retcon::core
