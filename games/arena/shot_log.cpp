#include "arena/shot_log.hpp"

#include <algorithm>

#include "arena/weapons.hpp"

namespace arena {

void ShotLog::note(Input& input, const retcon::View& view) {
  if (input.beam == 0) return;
  input.beam = last_pull_ = static_cast<std::uint8_t>(last_pull_ % 255 + 1);
  Pull& pull = pulls_[last_pull_];
  pull = {input.sight, view.now(player_).cast(beam_along(input.sight))};
  for (const auto tank : view.each<Tank>()) pull.tanks[tank.id()] = *tank;
}

void ShotLog::take_receipts(retcon::Match& match, double seconds,
                            const std::function<void(const retcon::Receipt&)>& overhear) {
  while (const auto receipt = match.next_receipt()) {
    if (overhear) overhear(*receipt);
    // A server or a peer hears of everyone's.
    if (receipt->player == player_) unread_.push_back(*receipt);
  }
  for (; !unread_.empty(); unread_.pop_front()) {
    const retcon::Receipt& receipt = unread_.front();
    const Pull& pull = pulls_[receipt.tag % pulls_.size()];
    const bool surprising = pull.expected.hit() && receipt.entity != pull.expected.entity;
    // A receipt can overtake the news of the death that explains it.
    if (surprising && match.active() && match.stats().consensus_tick <= receipt.tick) return;
    JudgedShot shot = {pull.sight, pull.expected, receipt, {}, seconds};
    if (const auto seen = pull.tanks.find(receipt.subject); seen != pull.tanks.end()) {
      shot.seen = seen->second;
    }
    if (surprising) {
      const auto target = match.state().find<Tank>(pull.expected.entity);
      shot.too_late = !target || target->health == 0;
    }
    count(shot);
    recent_.push_front(shot);
    if (recent_.size() > kept) recent_.pop_back();
  }
}

void ShotLog::count(const JudgedShot& shot) {
  ++tally_.fired;
  if (shot.receipt.verdict == retcon::Verdict::refused) ++tally_.refused;
  tally_.widest_gap_metres = std::max(tally_.widest_gap_metres, shot.gap_metres().value_or(0));
  if (!shot.expected.hit()) return;
  ++tally_.on_target;
  if (shot.too_late) ++tally_.too_late;
  if (shot.receipt.entity == shot.expected.entity) {
    ++(shot.receipt.hit() ? tally_.hit : tally_.shielded);
  }
}

}  // namespace arena
