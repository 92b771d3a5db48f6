#include "duel/app/chronicle.hpp"

#include <fmt/format.h>

#include <cstdio>

namespace duel {

using retcon::EventKind;
using retcon::Phase;

constexpr const char* refusal_hint = "Both sides need the same release, --ticks and --rounds.";

void Chronicle::update() {
  const retcon::Match& match = connection_.match();
  for (const auto& event : connection_.take_events()) {
    if (event.kind == EventKind::waiting) stuck_at_ = match.stats().tick;
    if (event.kind == EventKind::waiting || event.kind == EventKind::input_delay) continue;
    if (event.kind == EventKind::started) {
      started_ms_ = connection_.now_ms();
      bytes_at_start_ = match.stats().sent_bytes;
    }
    if (event.kind == EventKind::desync) desync_ = event.message;
    if (event.kind == EventKind::refused) refusal_ = event.message;
    if (event.kind == EventKind::ended) ending_ = event.message;
    if (event.kind == EventKind::ended && ending_ == refusal_) continue;
    if (event.kind == EventKind::left && event.player != player_) {
      opponent_left_ = fmt::format("at tick {}", event.tick);
    }
    fmt::print("tick {}: {}\n", event.tick, event.message);
    std::fflush(stdout);
  }
  if (stuck_at_ != match.stats().tick) stuck_at_.reset();
  if (match.phase() != Phase::running) return;
  if (const double played_ms = connection_.now_ms() - started_ms_; played_ms > 0) {
    bytes_per_second_ =
        1000 * static_cast<double>(match.stats().sent_bytes - bytes_at_start_) / played_ms;
  }
  if (const auto link = match.link_stats(opponent_of(player_)); link && link->connected) {
    link_ = *link;
  }
}

std::optional<window::Notice> Chronicle::notice() const {
  const Phase phase = connection_.match().phase();
  if (desync_) return {{"DESYNC", *desync_, true}};
  if (refusal_) return {{"REFUSED", fmt::format("{}. {}", *refusal_, refusal_hint), true}};
  if (phase == Phase::failed || phase == Phase::dropped) return {{"DISCONNECTED", ending_, true}};
  if (opponent_left_) return {{"YOUR OPPONENT LEFT", *opponent_left_}};
  if (phase == Phase::connecting) return {{"WAITING FOR AN OPPONENT", connection_.description()}};
  if (phase == Phase::running && stuck_at_) {
    return {{"WAITING FOR YOUR OPPONENT", "their input is later than a rollback can hide"}};
  }
  return {};
}

bool Chronicle::went_well() const {
  const Phase phase = connection_.match().phase();
  return !desync_ && !refusal_ && (phase == Phase::finished || phase == Phase::left);
}

const char* Chronicle::outcome() const {
  if (desync_) return "desync";
  if (refusal_) return "refused";
  if (!went_well()) return "unfinished";
  if (opponent_left_) return "opponent left";
  return connection_.match().phase() == Phase::left ? "left" : "finished";
}

std::string Chronicle::summary(const window::Tuning& tuning) const {
  const retcon::Match& match = connection_.match();
  const retcon::Stats stats = match.stats();
  std::string text;
  const auto row = [&](const std::string& name, const std::string& value) {
    text += fmt::format("  {:<20}{}\n", name, value);
  };
  row("outcome", outcome());
  if (refusal_) return text + refusal_hint + "\n";
  for (int player = 0; player < players; ++player) {
    const Fighter& fighter = fighter_of(match.view(), player);
    row(fmt::format("player {}", player), fmt::format("{} rounds won, {} health, at x = {}",
                                                      match.view().first<Round>()->wins[player],
                                                      fighter.health, fix16_to_int(fighter.x)));
  }
  row("ticks", fmt::to_string(stats.confirmed_tick + 1));
  row("final state", fmt::format("{:016x}", stats.confirmed_hash));
  row("rollbacks", fmt::to_string(stats.rollbacks));
  row("steps replayed", fmt::to_string(stats.resimulated_ticks));
  row("deepest rollback", fmt::format("{} ticks", stats.deepest_rollback_ticks));
  row("stalled", fmt::format("{} ticks", stats.stalled_ticks));
  row("input delay", fmt::format("{} ticks", match.player_stats(player_)->input_delay_ticks));
  row("added to the link", fmt::format("{} ms delay, {} ms jitter, {}% loss", tuning.delay_ms,
                                       tuning.jitter_ms, tuning.loss_percent));
  row("ping", fmt::format("{:.0f} ms", link_.rtt_us / 1000.0));
  row("recent loss", fmt::format("{:.1f}%", 100 * link_.loss));
  row("sent", fmt::format("{:.0f} bytes a second", bytes_per_second_));
  return text;
}

}  // namespace duel
