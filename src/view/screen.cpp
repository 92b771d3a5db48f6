#include "view/screen.hpp"

#include <array>
#include <utility>

#include "view/blend.hpp"

namespace retcon::core {
namespace {

// A type that is shown as sent still says how it has moved.
bool needs_screen(const Schema& schema) {
  return std::ranges::any_of(schema.types(), [](const Schema::Type& type) {
    return type.has(RETCON_FIELD_SMOOTH | RETCON_FIELD_POSITION | RETCON_FIELD_ORIENTATION);
  });
}

}  // namespace

Screen::Screen(const retcon_game& game, const Schema& schema, const EntityLayout& layout,
               bool served, bool is_client, Memory& memory)
    : schema_(schema),
      glide_(game, schema, layout, schema.blends() && (!is_client || schema.predicts()), served,
             memory),
      leaps_(game, schema,
             is_client && glide_.in_use() ? Fades::For::every_entity : Fades::For::no_entity,
             1.0 / second, memory),
      carried_(memory.take<std::byte>(is_client ? schema.largest_entity_bytes() : 0).data()) {
  if (!is_client && !needs_screen(schema)) return;
  drawn_ = take_world(layout, memory);
  last_ = take_world(layout, memory);
  marks_ = memory.take<Mark>(schema.slots());
}

void Screen::compose(const World& state, bool as_it_is) {
  std::swap(drawn_.block, last_.block);
  const bool was_playing_back =
      std::exchange(is_playing_back_, !as_it_is && playback_ != nullptr && playback_->started());
  has_jumped_ = is_playing_back_ ? playback_->begin(smoothing_) : was_playing_back;
  last_frame_us_ = std::exchange(frame_us_, glide_.now_us() - frame_at_us_);
  frame_at_us_ = glide_.now_us();
  stepped_time_ = smoothing_ && !as_it_is ? glide_.time() : glide_.head_time();
  for (std::uint32_t type = 0; type < schema_.types().size(); ++type) {
    const Table table = drawn_.table(type);
    *table.used = std::max(*state.table(type).used, *last_.table(type).used);
    for (std::uint32_t slot = 0; slot < *table.used; ++slot) {
      if (as_it_is) {
        table.copy(state.table(type), slot);
        mark_of(type, slot) = {.snapped = has_jumped_};
      } else {
        draw_slot(state, type, slot);
      }
    }
  }
  if (is_playing_back_) playback_->end();
  drawn_lag_ = 0;
  if (lag_ > 0) delay_unpredicted();
}

void Screen::delay_unpredicted() {
  const Fine wanted = std::max<Fine>(0, stepped_time_ - lag_);
  const std::optional earlier = trail_->from(wanted / fine_per_tick);
  if (!earlier || fine_of(earlier->tick) > stepped_time_) return;
  const std::optional later = trail_->from(earlier->tick + 1);
  const Fine time = std::max(wanted, fine_of(earlier->tick));
  const double share = static_cast<double>(time % fine_per_tick) / fine_per_tick;
  drawn_lag_ = stepped_time_ - time;
  for (std::uint32_t type = 0; type < schema_.types().size(); ++type) {
    const Schema::Type& described = schema_.types()[type];
    const auto is_predicted = [&](const retcon_slot& slot) {
      const retcon_prediction prediction = described.rules.prediction;
      return slot.entity != 0 && (prediction == RETCON_PREDICT_ALL ||
                                  (prediction == RETCON_PREDICT_OWN && slot.controller == viewer_));
    };
    const Table table = drawn_.table(type);
    const Table from = earlier->state.world.table(type);
    const Table to = later.value_or(*earlier).state.world.table(type);
    for (std::uint32_t slot = 0; slot < *table.used; ++slot) {
      if (is_predicted(table.slots[slot]) || is_predicted(from.slots[slot])) continue;
      table.copy(from, slot);
      mark_of(type, slot) = {.source = RETCON_SOURCE_INTERPOLATED};
      if (from.slots[slot].entity != 0 && from.slots[slot].entity == to.slots[slot].entity &&
          !is_break(described, from.at(slot), to.at(slot)))
        interpolate(described, from.at(slot), to.at(slot), share, schema_.seconds(fine_per_tick),
                    table.at(slot));
    }
  }
}

void Screen::draw_slot(const World& state, std::uint32_t type, std::uint32_t slot) {
  Mark& mark = mark_of(type, slot);
  const bool was_remote = mark.source != RETCON_SOURCE_SIMULATED;
  const bool is_remote = is_playing_back_ && !(prediction_ && glide_.follows(type, slot));
  const bool was_kept = mark.kept;
  const std::int32_t leap_us = mark.leap_us;
  const bool may_glide = !has_jumped_ && smoothing_ && schema_.types()[type].blends() &&
                         (is_remote || glide_.in_use());
  const auto fade = [&] {
    return (is_remote ? playback_->fades() : glide_.fades()).of(type, slot);
  };
  const bool switches = is_remote != was_remote;
  if (may_glide && (switches || was_kept)) fade().clear();
  if (may_glide && switches && is_playing_back_) carry_on(type, slot);

  if (is_remote) {
    draw_remote(state.table(type), type, slot, was_remote);
  } else {
    draw_stepped(state.table(type), type, slot);
  }

  if (!may_glide || mark.kept || !(switches || was_kept || leap_us > 0)) return;
  const retcon_entity entity = drawn_.table(type).slots[slot].entity;
  if (entity == 0 || last_.table(type).slots[slot].entity != entity) return;
  if (is_playing_back_ && glide_.in_use() && schema_.types()[type].rules.fade_ms > 0 &&
      (switches || !was_kept))
    return draw_leap(type, slot, switches, leap_us);

  // It goes on from where it was. That fades like any other correction.
  std::byte* value = drawn_.table(type).at(slot);
  const std::int64_t time = is_remote ? playback_->sight().glance.clock : glide_.now_us();
  fade().absorb(entity, last_.table(type).at(slot), value, time);
  mark.snapped = fade().snap();
  mark.fading = fade().apply(entity, value, time);
}

// Until that slot is drawn, it holds the frame before the last.
void Screen::carry_on(std::uint32_t type, std::uint32_t slot) const {
  const Schema::Type& described = schema_.types()[type];
  const Table older = drawn_.table(type);
  const Table last = last_.table(type);
  std::memcpy(carried_, last.at(slot), last.size);
  if (older.slots[slot].entity != last.slots[slot].entity || mark_of(type, slot).snapped ||
      last_frame_us_ <= 0 || is_break(described, older.at(slot), last.at(slot)))
    return;
  const auto seconds = [](Micros span) { return static_cast<double>(span) / second; };
  const std::array<KnownState, 2> known{
      {{last.at(slot), 0}, {older.at(slot), seconds(last_frame_us_)}}};
  extrapolate(described, known, seconds(std::min(frame_us_, 2 * last_frame_us_)), carried_);
}

// Between the past and the predicted future. That is no error, so it never snaps; and it takes
// twice the time between the two, so that an entity slows or hurries but does not turn back.
void Screen::draw_leap(std::uint32_t type, std::uint32_t slot, bool starts, std::int32_t span_us) {
  const Schema::Type& described = schema_.types()[type];
  const Fade leap = leaps_.of(type, slot);
  const retcon_entity entity = drawn_.table(type).slots[slot].entity;
  std::byte* value = drawn_.table(type).at(slot);
  if (starts) {
    const double apart_us = schema_.seconds(stepped_time_ - time_of(described)) * second;
    span_us =
        static_cast<std::int32_t>(std::clamp(2 * apart_us, 1000.0 * described.rules.fade_ms, 1e9));
    leap.clear();
    leap.absorb(entity, carried_, value, glide_.now_us());
  }
  if (!leap.ease(entity, value, glide_.now_us(), span_us)) return;
  mark_of(type, slot).fading = true;
  mark_of(type, slot).leap_us = span_us;
}

void Screen::draw_stepped(const Table& state, std::uint32_t type, std::uint32_t slot) {
  const Table table = drawn_.table(type);
  table.copy(state, slot);
  const retcon_entity entity = table.slots[slot].entity;
  const Glide::Drawn drawn =
      entity != 0 && smoothing_ ? glide_.draw(type, slot, entity, table.at(slot)) : Glide::Drawn{};
  Mark& mark = mark_of(type, slot);
  mark = {entity != 0 && is_playing_back_ ? entity : mark.retired, RETCON_SOURCE_SIMULATED, false,
          drawn.fading, drawn.snapped};
}

void Screen::draw_remote(const Table& state, std::uint32_t type, std::uint32_t slot,
                         bool was_remote) {
  const Table table = drawn_.table(type);
  const Table last = last_.table(type);
  auto [sample, snapped, is_kept] =
      playback_->draw(type, slot, was_remote ? &last : nullptr, table.at(slot));
  Mark& mark = mark_of(type, slot);
  const bool lives_on = mark.retired != 0 && state.slots[slot].entity == mark.retired;
  if (sample.slot.entity == mark.retired) {
    // One that has merely been handed over will end in the view's own time.
    if (lives_on) {
      mark.retired = 0;
    } else {
      sample = {};
    }
  } else if (lives_on && last.slots[slot].entity == mark.retired) {
    // It was handed over so young that the view has yet to reach its spawn.
    std::memcpy(table.at(slot), last.at(slot), table.size);
    sample = {state.slots[slot]};
    is_kept = true;
  }
  table.slots[slot] = sample.slot;
  mark = {mark.retired,  sample.source,          sample.stale,
          sample.fading, snapped || has_jumped_, is_kept};
}

Fine Screen::time_of(const Schema::Type& type) const {
  if (is_playing_back_) return playback_->sight().glance.time_of(type);
  // Before its first snapshot, a client has only what `setup` made.
  return playback_ != nullptr && !playback_->started() ? 0 : stepped_time_ - drawn_lag_;
}

retcon_appearance Screen::appearance(std::uint32_t type, std::uint32_t slot) const {
  const Schema::Type& described = schema_.types()[type];
  const Mark& mark = mark_of(type, slot);
  const Table now = drawn_.table(type);
  const Table last = last_.table(type);
  retcon_break cause = mark.snapped ? RETCON_BREAK_SNAP : RETCON_BREAK_NONE;
  if (last.slots[slot].entity != now.slots[slot].entity ||
      differs_in(described, RETCON_FIELD_LIFE, last.at(slot), now.at(slot))) {
    cause = RETCON_BREAK_SPAWN;
  } else if (is_break(described, last.at(slot), now.at(slot))) {
    cause = RETCON_BREAK_TELEPORT;
  }
  const Pose before = pose_of(described, last.at(slot));
  const Pose after = pose_of(described, now.at(slot));
  return {0, mark.source, mark.stale, mark.fading, retcon_motion_between(&before, &after, cause)};
}

}  // namespace retcon::core
