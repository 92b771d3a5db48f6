#pragma once

#include <span>

#include "match/match.hpp"

namespace retcon::core {

// Orders and forwards inputs without stepping the game. What has reached it is the truth, so it
// alone decides when a player ends.
class Relay final : public Match {
 public:
  Relay(const retcon_game& game, const retcon_options& options, Memory& memory);

  // Starts at once, from the inputs that the machine which hosts it has been sent.
  void take_over(const InputTable& inputs, const Reign& reign);

 private:
  struct Client {
    IdSet notes_from;
    Tick volume_sent = 0;
    Errand errand;  // the newest, while its channel has one
  };

  bool supervise() override;
  bool begin_ticks() override;
  void hear(Channel& channel, const Packet& packet) override;
  void hear_farewell(Channel& channel, Farewell farewell) override;
  [[nodiscard]] Micros send_interval_us(const Channel& channel) const override;
  void compose(Channel& channel, Packet& packet, bool report_due) override;

  void drop_player_machine(Channel& channel);
  [[nodiscard]] Note& mailbox(Machine to, Machine from) const {
    return mailboxes_[to * clients_.size() + from];
  }

  std::span<Client> clients_;
  std::span<Note> mailboxes_;  // a newer note says all that an older one did, so one each will do
};

}  // namespace retcon::core
