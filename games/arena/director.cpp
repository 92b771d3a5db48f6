#include "arena/director.hpp"

#include <algorithm>
#include <utility>

#include "arena/effects.hpp"
#include "arena/state.hpp"

namespace arena {

void Director::prepare(retcon::Options& options) {
  // A clip starts at a key frame, so this is the most that it has in vain.
  options.key_frame_ticks = ticks_per_second;
  if (options.record_bytes > 0) return;
  options.record_bytes = 1 << 18;
  options.record_changes = false;
}

Director::Seat* Director::seat(int player) {
  return player >= 0 && player < max_players ? &seats_[player] : nullptr;
}

void Director::hear(const retcon::Effect& effect) {
  if (effect.as<Damage>() != nullptr) last_attacker_ = effect.cause.player;
  // The step emits this straight after the damage that did it.
  if (Seat* victim = seat(effect.cause.player); victim != nullptr && effect.as<Wrecked>()) {
    victim->uncut = Kill{effect.tick, last_attacker_};
  }
}

void Director::hear(const retcon::Receipt& receipt) {
  Seat* shooter = seat(receipt.player);
  if (shooter == nullptr || receipt.verdict == retcon::Verdict::refused) return;
  shooter->behind_ms = static_cast<float>(receipt.rewound_ms);
}

std::optional<Reel> Director::cut(retcon::Match& match, Kill kill) {
  const Seat* killer = seat(kill.killer);
  auto clip =
      match.clip(std::max<retcon::Tick>(kill.tick - reel_ticks_before, 0), retcon::Clip::bare);
  if (killer == nullptr || !clip || clip->size() > max_reel_bytes) return {};
  kill.behind_ms = killer->behind_ms;
  return Reel{kill, std::move(*clip)};
}

std::optional<Reel> Director::update(retcon::Match& match) {
  const retcon::Tick final_tick = match.stats().confirmed_tick;
  // One piece with each snapshot, so that a reel is no burst.
  const bool piece_due = final_tick >= next_piece_at_;
  if (piece_due) next_piece_at_ = final_tick + ticks_between_snapshots;

  std::optional<Reel> own;
  for (int player = 0; player < max_players; ++player) {
    Seat& each = seats_[player];
    const bool cut_due = each.uncut && final_tick >= each.uncut->tick + reel_ticks_after;
    if (!cut_due && !(piece_due && each.sent_bytes < each.sending.clip.size())) continue;
    const retcon::MachineId machine = match.player_stats(player).value().machine;
    const auto link = match.link_stats(machine);
    // A congested link has better uses.
    const bool reachable =
        machine_ == retcon::server && link && link->connected && !link->congested;

    if (cut_due) {
      const Kill kill = *std::exchange(each.uncut, std::nullopt);
      if (machine == machine_) own = cut(match, kill);
      each.sending = reachable ? cut(match, kill).value_or(Reel{}) : Reel{};
      each.sent_bytes = 0;
    } else if (reachable && match.send(machine, piece_of(each.sending, each.sent_bytes))) {
      each.sent_bytes += reel_piece_bytes;
    } else {
      each.sending = {};
    }
  }
  return own;
}

void Director::serve(retcon::Match& server) {
  while (const auto effect = server.next_effect()) hear(*effect);
  while (const auto receipt = server.next_receipt()) hear(*receipt);
  update(server);
}

}  // namespace arena
