#pragma once

#include "match/player.hpp"

namespace retcon::core {

// A player that talks to the relay alone, which says who is gone and from when.
class RelayClient final : public Player {
 public:
  RelayClient(const retcon_game& game, const retcon_options& options, Memory& memory)
      : Player(game, options, memory) {}

 private:
  [[nodiscard]] Channel& relay() const { return board_.channels()[0]; }

  bool supervise() override {
    if (is_joining()) return supervise_joining();
    if (awaits_host()) return false;
    if (!timed_out(relay())) return supervise_play(false);
    relay().drop(Farewell::dropped);
    lose_relay(Message("the relay has fallen silent"));
    return false;
  }

  void hear(Channel& channel, const Packet& packet) override {
    Player::hear(channel, packet);
    if (packet.has(Packet::distance_part)) beyond_relay_ = packet.distance;
  }

  void hear_farewell(Channel& /*channel*/, Farewell farewell) override {
    if (is_joining()) return retreat();
    if (farewell != Farewell::dropped) return lose_relay(Message("the relay has left"));
    const Message cause("the relay has dropped this machine");
    // Its last ticks may have run on inputs that the others never had.
    if (relay().streams.delivered(inputs_) < timeline_.final())
      return depart(RETCON_PHASE_DROPPED, cause);
    finish_or_drop(cause);
  }

  void lose_relay(const Message& cause) {
    if (!lose_host(cause)) finish_or_drop(cause);
  }

  [[nodiscard]] std::optional<Standing> calm_standing() const override {
    if (is_joining()) return {};
    return Standing{config_.seating.machines_of(inputs_.ended())};
  }

  [[nodiscard]] Distance distance() const override {
    return {relay().link.rtt_us() + beyond_relay_.rtt_us,
            relay().link.jitter_us() + beyond_relay_.jitter_us};
  }

  Distance beyond_relay_;
};

}  // namespace retcon::core
