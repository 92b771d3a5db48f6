#pragma once

#include "effects/ledger.hpp"
#include "link/mail.hpp"
#include "predict/selection.hpp"
#include "view/screen.hpp"

namespace retcon::core {

// A client's side of effects: which it predicts, what the server says, and when that is in view.
class Tidings final : public Ledger::Scope, public Ledger::Viewer {
 public:
  Tidings(const Schema& schema, const Seats& seats, Machine self, const Replica& replica,
          const Selection& selection, const Playback& playback, const Screen& screen,
          Ledger& ledger, const Mail& mail, Memory& memory);

  bool admit(const World& world, const Ledger::Emission& emission) override;
  [[nodiscard]] Fine time_of(const retcon_cause& cause) const override;

  // Takes the batches that have come, of ticks before `tick`. Unless it is the last chance, those
  // that the ledger has no room for wait a while.
  void take(Mail& mail, Tick tick, bool is_last_chance);
  // The server has no others for the ticks before `tick`.
  void hear_all_before(Tick tick);

 private:
  [[nodiscard]] bool is_own(const retcon_cause& cause) const;
  void read_batch(BitReader& reader, Tick tick);

  const Schema& schema_;
  const Seats& seats_;
  Machine self_;
  const Replica& replica_;
  const Selection& selection_;
  const Playback& playback_;
  const Screen& screen_;
  Ledger& ledger_;
  std::span<std::uint8_t> message_;
  int packets_waited_ = 0;
  Tick withheld_from_ = never;
  PacketBuffer buffer_{};
};

}  // namespace retcon::core
