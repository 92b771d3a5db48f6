#pragma once

#include "match/player.hpp"

namespace retcon::core {

// A player that talks to every other directly, and feeds the spectators that pick it.
class Peer final : public Player {
 public:
  Peer(const retcon_game& game, const retcon_options& options, Memory& memory)
      : Player(game, options, memory), roster_(config_.seating, config_.self, config_.timeout_us) {
    roster_.adopt({config_.late_machines});
  }

  retcon_status kick(Machine machine, retcon_error* error) override;

 private:
  bool supervise() override;
  void hear(Channel& channel, const Packet& packet) override;
  void hear_farewell(Channel& channel, Farewell farewell) override;
  void compose(Channel& channel, Packet& packet, bool report_due) override;
  [[nodiscard]] Distance distance() const override { return board_.furthest(); }

  [[gnu::noinline]] void compose_all(Channel& channel, Packet& packet, bool report_due);
  [[nodiscard]] Roster::Hearing hearing() const;
  void close_gone_channels();
  void expel(Channel& channel);
  [[nodiscard]] std::optional<Standing> calm_standing() const override;
  void hear_seated(const Standing& standing) override;
  [[gnu::noinline]] void hear_plea(Channel& channel, const Standing& standing);

  Roster roster_;
};

}  // namespace retcon::core
