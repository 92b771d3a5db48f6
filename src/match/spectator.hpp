#pragma once

#include "match/stepper.hpp"

namespace retcon::core {

// Steps final inputs only. They come from one source, the relay or a peer, and if that peer goes
// then from another.
class Spectator final : public Stepper {
 public:
  Spectator(const retcon_game& game, const retcon_options& options, Memory& memory)
      : Stepper(game, options, memory) {}

  void follow(const Reign& reign) override {
    Stepper::follow(reign);
    source_ = nullptr;
  }

 private:
  bool supervise() override;
  bool begin_ticks() override;
  bool admit_tick() override;
  [[nodiscard]] bool is_joining() const override { return is_fetching_; }
  void hear(Channel& channel, const Packet& packet) override;
  void hear_loaded(const Transfer::Handover& /*handover*/) override { is_fetching_ = false; }
  [[nodiscard]] IdSet auditors() const override;
  void hear_farewell(Channel& /*channel*/, Farewell farewell) override {
    if (farewell != Farewell::dropped) lose_host(Message("the relay has left"));
  }
  // It plays what it has in hand first.
  void end_without_host(const Message& /*cause*/) override {}
  [[nodiscard]] Micros send_interval_us(const Channel& channel) const override {
    return &channel == source_ || channel.has_errand ? about_ticks(2) : never;
  }

  void greet_returned();
  void choose_source();
  void supervise_fetching();

  Channel* source_ = nullptr;
  Micros first_contact_us_ = never;
  Micros first_input_us_ = never;
  bool catching_up_ = false;
  bool is_fetching_ = false;  // a state, as the match is too old to watch from its start
  IdSet donors_;
  std::array<Tick, RETCON_MAX_PLAYER_MACHINES> returns_{};  // the last that it has greeted
};

}  // namespace retcon::core
