#pragma once

#include "effects/ledger.hpp"
#include "predict/prediction.hpp"
#include "requests/counter.hpp"
#include "requests/pipeline.hpp"

namespace retcon::core {

// A client's side of requests: it sends its own and predicts them, and decides those that are
// referred to it as the authority of their targets.
class Petitioner final : public Counter {
 public:
  Petitioner(const Schema& schema, int players, bool has_players, const Replica& replica,
             const Selection& selection, const Prediction& prediction, Ledger& ledger,
             Docket& docket, Outbox& outbox, Memory& memory);

  // `tick` is the server's.
  void read(BitReader& reader, bool is_newest, Tick tick);
  // `claimed` is the state whose delegated entities the same packet carries, if it has any.
  void write(BitWriter& writer, int room_bits, std::optional<Tick> claimed);
  [[nodiscard]] bool awaits_answers() const { return !asked_.empty(); }

  void board(int player, Tick tick, InputWord* input) override;
  void open(const World& world, const retcon_step& step, bool is_replay) override;
  void close(const World& world) override;

 private:
  // In place of a referral's serial number.
  static constexpr std::int64_t own_tag = -1;

  [[nodiscard]] bool is_foreseen(const Outbox::Record& record, const World& world) const;
  [[nodiscard]] bool is_cooling_down(const Petition& petition, Tick tick) const;
  void take_referrals(const World& world);

  const Replica& replica_;
  const Selection& selection_;
  const Prediction& prediction_;
  Ledger& ledger_;
  bool in_use_;
  Asker asked_;
  Decider referred_;
};

}  // namespace retcon::core
