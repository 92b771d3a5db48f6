#pragma once

#include <span>

#include "rewind/past.hpp"
#include "rewind/volley.hpp"
#include "view/playback.hpp"

namespace retcon::core {

// What a client's own players saw, so that its step predicts their shots as the server will judge
// them.
class Recollection final : public Past {
 public:
  Recollection(const Schema& schema, const Playback& playback, std::span<const int> players,
               std::span<const SightLog> logs, Tick grace_ticks)
      : schema_(schema),
        playback_(playback),
        players_(players),
        logs_(logs),
        grace_ticks_(grace_ticks) {}

  [[nodiscard]] bool has_history() const override { return false; }

  Ruling look(Vantage& vantage, Tick tick) override {
    const auto seat = std::ranges::find(players_, vantage.player);
    if (seat == players_.end() || !schema_.rewinds()) return {};
    const SightLog::Entry* entry = logs_[seat - players_.begin()].newest(tick, grace_ticks_);
    if (entry == nullptr || !codec_.read(entry->slip, testimony_)) return {RETCON_REFUSAL_NO_VIEW};
    vantage.is_past = vantage.is_claimed = true;
    vantage.client_players = players_;
    vantage.sight = &testimony_.sight;
    vantage.glance = testimony_.sight.glance;
    return {};
  }

  bool recall(const Vantage& vantage, const Table& present, std::uint32_t type, std::uint32_t slot,
              std::byte* out, Remarks& remarks) override {
    const Schema::Type& described = schema_.types()[type];
    const Sight* sight = vantage.sight;
    if (sight == nullptr || vantage.caps(described)) {
      best_guess_.glance = {vantage.time_of(described)};
      best_guess_.packets = playback_.arrived();
      sight = &best_guess_;
    }
    const Sampler::Sample drawn = playback_.redraw(*sight, type, slot, out);
    remarks.notes |= drawn.notes();
    return is_same_life(described, drawn.slot.entity, out, present, slot);
  }

  // The server's receipt is the one that counts.
  bool file(const World& /*world*/, const retcon_receipt& /*receipt*/) override { return false; }

 private:
  const Schema& schema_;
  const Playback& playback_;
  std::span<const int> players_;
  std::span<const SightLog> logs_;
  Tick grace_ticks_;
  SlipCodec codec_;
  Testimony testimony_;
  Sight best_guess_;
};

}  // namespace retcon::core
