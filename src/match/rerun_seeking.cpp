// How a playback gets to another tick.
#include <cmath>

#include "match/rerun.hpp"

namespace retcon::core {

void Rerun::seek(retcon_tick tick) {
  aim_at(std::max(tick, config_.start_tick) - config_.start_tick, true);
}

void Rerun::step(int ticks) {
  speed_ = 0;
  aim_at(destination() + ticks, ticks < 0);
}

void Rerun::aim_at(Tick tick, bool is_silent) {
  if (departed()) return;
  target_ = std::clamp(tick, reel_.first(), reel_.end());
  has_new_target_ = true;
  credit_ticks_ = 0;
  is_silent_ = is_silent_ || is_silent;
  ledger_.set_muted(is_silent_);
  if (phase() != RETCON_PHASE_FINISHED) return;
  updated_us_ = now_us();
  resume();
}

void Rerun::set_viewer(int player, double behind_ms) {
  ledger_.watch(player);
  screen_.look_back(player != RETCON_NO_PLAYER ? &trail_ : nullptr, player,
                    std::llround(behind_ms / 1000 / schema_.seconds(1)));
}

const retcon_task* Rerun::take_origin() {
  updated_us_ = now_us();
  if (reel_.first() > 0) return nullptr;
  origin_.take(timeline_.history());
  origin_task_ = {RETCON_TASK_SAVE, config_.start_tick, &origin_.save()};
  return game_.opaque ? &origin_task_ : nullptr;
}

const retcon_task* Rerun::begin_seek() {
  const Reel::Entry* key_frame = reel_.track(Chunk::Kind::key).at(target_);
  const Tick head = timeline_.head();
  // Stepping on is exact, where a key frame lacks what is not declared.
  const bool is_near =
      head >= reel_.first() && target_ >= head &&
      (key_frame == nullptr || key_frame->chunk.first <= head || target_ == head + 1);
  return is_near ? nullptr : load(key_frame);
}

const retcon_task* Rerun::load(const Reel::Entry* key_frame) {
  History& history = timeline_.history();
  const Tick tick = key_frame != nullptr ? key_frame->chunk.first : 0;
  const retcon_save* save = &origin_.save();
  if (key_frame == nullptr) {
    origin_.restore(history);
  } else {
    ByteReader reader = recorded_.load(*key_frame);
    save = read_key_frame(reader, recorded_.image(), schema_, history, tick, game_.opaque_capacity);
  }
  if (save == nullptr) {
    fault_ = reel_.senseless(tick);
    return nullptr;
  }
  const retcon_task* task = timeline_.begin_load(tick, *save);
  if (task == nullptr) end_load();
  return task;
}

void Rerun::end_load() {
  loaded_ = live_ = timeline_.end_load();
  timeline_.jump(loaded_);
  timeline_.forget_steps();
  inputs_.set_final(loaded_);
  if (forces_rollbacks()) complete_ = loaded_;
  next_depth_ = 0;
  has_differed_ = false;
  confirmed_hash_ = loaded_ > 0 ? hash_of(loaded_, true) : 0;
  ledger_.clear();
  referee_.receipts().withdraw(0);
  screen_.glide().cut();
  trail_.clear();
  if (retcon_step next{}; loaded_ < reel_.end()) read_tick(loaded_, next);
  std::ranges::copy(step_inputs_.was_present, step_inputs_.present.begin());
}

void Rerun::end_silence() {
  ledger_.set_muted(false);
  // A forced rollback would emit again what was passed over.
  loaded_ = timeline_.head();
}

}  // namespace retcon::core
