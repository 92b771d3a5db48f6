// What a match shows its game: frames, effects, and the receipts of shots.
#include "match/match.hpp"
#include "record/script.hpp"

namespace retcon::core {
namespace {

// A game that has drawn nothing for this long is not looking at an old frame: it has no screen.
constexpr Micros blind_us = 250 * millisecond;

}  // namespace

void Match::observe(const retcon_task* task) {
  if (task == nullptr) {
    const Head at = head();
    referee_.set_tick(at.tick, false);
    if (at.is_replaying) screen_.glide().wait(now_us());
    if (is_drawn_ && !at.is_replaying)
      screen_.glide().see_head(*state(), at.tick, at.share, now_us());
    has_frame_ = false;
    if (counter_ != nullptr) end_final_requests();
    return;
  }
  const Tick tick = task->tick - config_.start_tick;
  const bool is_step = task->kind == RETCON_TASK_STEP;
  referee_.set_tick(tick, is_step);
  if (!is_step) return;
  if (!config_.served) referee_.withdraw(tick);
  if (is_drawn_) screen_.glide().see(*task->world, tick);
  stepped_ = task->world;
  if (counter_ == nullptr) return;
  counter_->open(*stepped_, *task->step, task->replay);
  transcribe_requests(transcript_, schema_, docket_, config_.players);
}

void Match::compose_frame() {
  const bool is_running = phase_ == RETCON_PHASE_RUNNING;
  if (std::exchange(has_frame_, true) && frame_phase_ == phase_) return;
  frame_phase_ = phase_;
  // The first frame has only one state to show.
  if (!is_running || !std::exchange(is_drawn_, true))
    screen_.glide().see_head(*state(), head().tick, 1, now_us());
  is_observed_ = true;
  screen_.compose(*state(), !is_running);
}

const World* Match::view() {
  // In the middle of an update there is no whole picture.
  if (state() == nullptr || !screen_.in_use() || busy_ || ticks_pending_) return state();
  const InCallback guard(*this);
  drawn_us_ = now_us();
  compose_frame();
  return &screen_.world();
}

void Match::prepare_to_aim() {
  const InCallback guard(*this);
  if (screen_.in_use() && now_us() - drawn_us_ > blind_us) compose_frame();
}

Fine Match::stepped_time() const {
  return screen_.in_use() ? screen_.stepped_time() : fine_of(head().tick);
}

retcon_view_time Match::view_time(std::uint32_t type) {
  const bool is_composed = view() == &screen_.world() && type < schema_.types().size();
  const Fine time = is_composed ? screen_.time_of(schema_.types()[type]) : fine_of(head().tick);
  return {config_.start_tick + time / fine_per_tick,
          static_cast<double>(time % fine_per_tick) / fine_per_tick};
}

bool Match::appearance(retcon_entity entity, retcon_appearance& appearance) {
  const World* world = view();
  const std::int32_t slot = world != nullptr ? world->find(type_of(entity), entity) : -1;
  if (slot < 0) return false;
  const retcon_motion unknown{{}, no_rotation, false, RETCON_BREAK_SPAWN};
  appearance = world == &screen_.world() ? screen_.appearance(type_of(entity), slot)
                                         : retcon_appearance{.motion = unknown};
  return true;
}

const retcon_effect* Match::next_effect() {
  return ledger_.is_idle() || is_updating() ? nullptr : take_effect();
}

[[gnu::flatten]] const retcon_effect* Match::take_effect() {
  const std::optional clock = effect_clock();
  return clock ? ledger_.next(*clock) : nullptr;
}

const retcon_receipt* Match::next_receipt() {
  return referee_.receipts().take_before(config_.served ? never
                                                        : config_.start_tick + inputs_.final());
}

}  // namespace retcon::core
