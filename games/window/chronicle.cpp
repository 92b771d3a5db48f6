#include "window/chronicle.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <vector>

namespace window {

using retcon::EventKind;
using retcon::Phase;

void Chronicle::note(const retcon::testkit::LoggedEvent& event) {
  switch (event.kind) {
    case EventKind::waiting:
      stuck_at_ = connection_.match().stats().tick;
      return;
    case EventKind::input_delay:
    case EventKind::corrected:
    case EventKind::snapped:
    case EventKind::paused:
    case EventKind::resumed:
      return;  // too many to print, and the overlay shows them
    case EventKind::started:
      started_ms_ = connection_.now_ms();
      bytes_at_start_ = connection_.match().stats().sent_bytes;
      break;
    case EventKind::congested:
      ++congestions_;
      break;
    case EventKind::desync:
      desync_ = event.message;
      break;
    case EventKind::refused:
      // A server plays on without a client that it has turned away.
      if (!serving()) refusal_ = event.message;
      break;
    case EventKind::ended:
      ending_ = event.message;
      if (ending_ == refusal_) return;
      break;
    case EventKind::left:
      if (among_peers() && event.player != local_player(options_)) {
        opponent_left_ = fmt::format("at tick {}", event.tick);
      }
      break;
    default:
      break;
  }
  fmt::print("tick {}: {}\n", event.tick, event.message);
  std::fflush(stdout);
}

void Chronicle::update() {
  const retcon::Match& match = connection_.match();
  for (const auto& event : connection_.take_events()) note(event);
  if (stuck_at_ != match.stats().tick) stuck_at_.reset();
  if (match.phase() != Phase::running) return;
  if (const double played_ms = connection_.now_ms() - started_ms_; played_ms > 0) {
    bytes_per_second_ =
        1000 * static_cast<double>(match.stats().sent_bytes - bytes_at_start_) / played_ms;
  }
  if (const retcon::LinkStats link = slowest_link(match); link.connected) link_ = link;
}

std::optional<Notice> Chronicle::notice() const {
  const Phase phase = connection_.match().phase();
  if (desync_) return {{"DESYNC", *desync_, true}};
  if (refusal_)
    return {{"REFUSED", fmt::format("{}. {}", *refusal_, program_.about().refusal_hint), true}};
  if (phase == Phase::failed || phase == Phase::dropped) return {{"DISCONNECTED", ending_, true}};
  if (opponent_left_) return {{"YOUR OPPONENT LEFT", *opponent_left_}};
  if (phase == Phase::connecting) {
    const char* awaited = among_peers() ? "AN OPPONENT" : serving() ? "PLAYERS" : "THE SERVER";
    return {{fmt::format("WAITING FOR {}", awaited), connection_.description()}};
  }
  if (phase == Phase::running && connection_.match().stats().paused) {
    return {{"WAITING FOR THE SERVER", "its answer is later than prediction can hide"}};
  }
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

Rows Chronicle::netcode_rows() const {
  const retcon::Stats stats = connection_.match().stats();
  if (serving()) {
    return {{"late inputs", fmt::to_string(stats.late_inputs)},
            {"rejected inputs", fmt::to_string(stats.rejected_inputs)},
            {"largest packet", fmt::format("{} bytes", stats.largest_packet_bytes)}};
  }
  if (!among_peers()) {
    return {{"corrections", fmt::to_string(stats.corrections)},
            {"steps replayed", fmt::to_string(stats.replayed_ticks)},
            {"input margin", fmt::format("{:.1f} ticks", stats.input_margin_ticks)}};
  }
  return {{"rollbacks", fmt::to_string(stats.rollbacks)},
          {"steps replayed", fmt::to_string(stats.replayed_ticks)},
          {"deepest rollback", fmt::format("{} ticks", stats.deepest_rollback_ticks)},
          {"stalled", fmt::format("{} ticks", stats.stalled_ticks)}};
}

std::string Chronicle::summary(const Tuning& tuning) const {
  const retcon::Match& match = connection_.match();
  const retcon::Stats stats = match.stats();
  std::string text;
  const auto row = [&](const std::string& name, const std::string& value) {
    text += fmt::format("  {:<20}{}\n", name, value);
  };
  row("outcome", outcome());
  if (refusal_) return text + program_.about().refusal_hint + "\n";
  for (const auto& [name, value] : program_.standings(match.state())) row(name, value);
  row("ticks", fmt::to_string(stats.confirmed_tick + 1));
  row("final state", fmt::format("{:016x}", stats.confirmed_hash));
  for (const auto& [name, value] : netcode_rows()) row(name, value);
  row("effects", fmt::format("{} started, {} cancelled", tally_.started, tally_.cancelled));
  if (const auto own = match.player_stats(local_player(options_))) {
    row("requests", fmt::format("{} accepted, {} rejected, {} timed out", tally_.accepted,
                                tally_.rejected, tally_.timed_out));
    row("input delay", fmt::format("{} ticks", own->input_delay_ticks));
  }
  const std::string limit = tuning.kbps > 0 ? fmt::format(", {} kbps", tuning.kbps) : "";
  row("added to the link", fmt::format("{} ms delay, {} ms jitter, {}% loss{}", tuning.delay_ms,
                                       tuning.jitter_ms, tuning.loss_percent, limit));
  row("congested", fmt::format("{} time{}", congestions_, congestions_ == 1 ? "" : "s"));
  std::vector<const char*> off;
  if (!tuning.smoothing) off.push_back("smoothing");
  if (!tuning.prediction) off.push_back("prediction");
  if (!tuning.compensation) off.push_back("compensation");
  if (!off.empty()) row("switched off", fmt::to_string(fmt::join(off, ", ")));
  row("ping", fmt::format("{:.0f} ms", link_.rtt_us / 1000.0));
  row("recent loss", fmt::format("{:.1f}%", 100 * link_.loss));
  row("sent", fmt::format("{:.0f} bytes a second", bytes_per_second_));
  return text;
}

}  // namespace window
