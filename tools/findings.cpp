#include "findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "json.hpp"
#include "output.hpp"
#include "scenario.hpp"

namespace retcon::tool {
namespace {

template <std::size_t Count>
std::string_view word_at(const std::array<std::string_view, Count>& words, std::int64_t index) {
  return static_cast<std::uint64_t>(index) < Count ? words[index] : "unknown";
}

std::string_view ending_of(const RecordingInfo& info) {
  if (info.cut_off) return "cut off";
  return word_at<6>({"connecting", "running", "finished", "left", "dropped", "failed"}, info.phase);
}

std::string size_text(std::int64_t bytes) {
  const auto exact = static_cast<double>(bytes);
  if (bytes < 1 << 10) return fmt::format("{} bytes", bytes);
  return bytes < 1 << 20 ? fmt::format("{:.1f} KiB", exact / (1 << 10))
                         : fmt::format("{:.1f} MiB", exact / (1 << 20));
}

double seconds_of(const RecordingInfo& info) {
  return static_cast<double>(info.end_tick - info.first_tick) / info.tick_rate;
}

std::string labelled(std::string_view label, std::string_view text) {
  return fmt::format("{:<16}{}\n", label, printable(text));
}

Json comparison_json(const Comparison& comparison) {
  Json json = {{"ok", !comparison.difference},
               {"tick", comparison.tick},
               {"state", nullptr},
               {"field", nullptr}};
  if (comparison.difference) {
    add_difference(json, *comparison.difference);
    json["problem"] = comparison.summary;
  } else {
    json["state"] = fmt::format("{:016x}", comparison.state);
  }
  return json;
}

std::string comparison_text(const Comparison& comparison) {
  if (comparison.difference) return "";
  return labelled("last tick", std::to_string(comparison.tick)) +
         labelled("state", fmt::format("{:016x}", comparison.state));
}

ExitStatus conclude_with(const Comparison& comparison, const Json& json, const std::string& text,
                         bool as_json) {
  const std::string verdict = comparison.difference ? "failed: " + comparison.summary : "ok";
  print(as_json ? json_line(json) : text + printable(verdict) + "\n");
  if (!comparison.difference) return exit_good;
  if (as_json) complain(comparison.summary);
  return exit_bad_match;
}

Json window_json(const testkit::RollbackWindow& window) {
  return {{"tick", window.tick},
          {"total_ms", window.total_ms()},
          {"restore_ms", window.restore_ms},
          {"steps_ms", window.steps_ms},
          {"saves_ms", window.saves_ms}};
}

std::string window_text(const testkit::RollbackWindow& window) {
  return fmt::format("{:.4f} ms: restore {:.4f}, steps {:.4f}, saves {:.4f}", window.total_ms(),
                     window.restore_ms, window.steps_ms, window.saves_ms);
}

std::string profile_text(const testkit::Profile& profile) {
  return fmt::format("\nA frame that rolls back {} ticks and runs one more:\n",
                     profile.rollback_ticks) +
         labelled("worst", fmt::format("{} (after tick {})", window_text(profile.worst),
                                       profile.worst.tick)) +
         labelled("median", window_text(profile.median)) +
         labelled("budget",
                  fmt::format("{:.2f} ms, of which the worst takes {:.2f}%{}", profile.budget_ms,
                              100 * profile.worst.total_ms() / profile.budget_ms,
                              profile.fits() ? "" : ": it does not fit")) +
         labelled("history", size_text(profile.history_bytes)) + "\n";
}

std::string info_text(const Recording& recording) {
  const RecordingInfo info = recording.info();
  std::string text =
      labelled("game", fmt::format("{}, version {}, settings {:016x}", info.game, info.game_version,
                                   info.game_settings)) +
      labelled("mode", word_at(mode_names, info.mode)) +
      labelled("players", std::to_string(info.players)) +
      labelled("recorded by", testkit::name_of(info.machine)) +
      labelled("ticks", info.end_tick == info.first_tick
                            ? "none"
                            : fmt::format("{} to {}: {:.1f} s at {} a second", info.first_tick,
                                          info.end_tick - 1, seconds_of(info), info.tick_rate)) +
      labelled("ending", ending_of(info)) +
      labelled("key frames", std::to_string(info.key_frames)) +
      labelled("each tick has",
               info.has_changes ? "inputs, a hash and changes" : "inputs and a hash") +
      labelled("file", fmt::format("{}, format {}", size_text(std::ssize(recording.bytes())),
                                   info.format_version));
  std::string_view label = "notes";
  for (std::string_view notes = info.notes; !notes.empty(); label = "") {
    const std::size_t end = notes.find('\n');
    text += labelled(label, notes.substr(0, end));
    notes.remove_prefix(std::min(end, notes.size() - 1) + 1);
  }
  return text;
}

}  // namespace

void add_difference(Json& json, const Difference& difference) {
  json["field"] = *difference.field != '\0' ? Json(difference.field) : Json();
  json["differs_in"] = word_at<9>({"nothing", "unknown", "field", "entity", "region", "hash",
                                   "requests", "ending", "untold_change"},
                                  difference.kind);
  if (*difference.entity_type != '\0') json["entity_type"] = difference.entity_type;
  if (difference.entity != 0) json["entity"] = difference.entity;
  if (difference.kind == RETCON_DIFFERS_IN_FIELD) json["index"] = difference.index;
  if (difference.end_byte > difference.first_byte) {
    json["first_byte"] = difference.first_byte;
    json["end_byte"] = difference.end_byte;
  }
  if (*difference.ours != '\0') json["ours"] = difference.ours;
  if (*difference.theirs != '\0') json["theirs"] = difference.theirs;
}

Json info_json(const Recording& recording) {
  const RecordingInfo info = recording.info();
  return {{"game", info.game},
          {"game_version", info.game_version},
          {"game_settings", fmt::format("{:016x}", info.game_settings)},
          {"mode", word_at(mode_names, info.mode)},
          {"machine", id_json(info.machine)},
          {"players", info.players},
          {"tick_rate", info.tick_rate},
          {"start_tick", info.start_tick},
          {"first_tick", info.first_tick},
          {"last_tick", info.end_tick - 1},
          {"ticks", info.end_tick - info.first_tick},
          {"seconds", seconds_of(info)},
          {"cut_off", info.cut_off},
          {"ending", ending_of(info)},
          {"key_frames", info.key_frames},
          {"has_changes", info.has_changes},
          {"format_version", info.format_version},
          {"bytes", recording.bytes().size()},
          {"notes", info.notes}};
}

Comparison comparison_of(const testkit::CheckReport& report, std::uint64_t state) {
  if (report.ok) return {.tick = report.tick, .state = state};
  return {.tick = report.tick, .difference = report.difference, .summary = report.problem};
}

ExitStatus print_comparison(const Comparison& comparison, bool json) {
  Json object = comparison_json(comparison);
  object["cut_off"] = comparison.cut_off;
  return conclude_with(comparison, object, comparison_text(comparison), json);
}

ExitStatus print_check(const testkit::CheckReport& report, std::uint64_t state,
                       const Result<testkit::Profile>& profile, bool json) {
  const Comparison comparison = comparison_of(report, state);
  Json object = comparison_json(comparison);
  if (!report.ok) {
    object["stage"] = word_at<4>({"rerun", "rollbacks", "lone_rollback", "fresh_instance"},
                                 static_cast<int>(report.stage));
    return conclude_with(comparison, object, "", json);
  }
  object["rollbacks"] = report.rollbacks;
  object["deepest_rollback"] = report.deepest_rollback_ticks;
  object["fresh_instances"] = report.fresh_instances;
  std::string text =
      comparison_text(comparison) +
      labelled("rollbacks", fmt::format("{}, of every depth up to {}", report.rollbacks,
                                        report.deepest_rollback_ticks)) +
      labelled("fresh instances", report.in_place_only ? "none, as there are no key frames"
                                                       : std::to_string(report.fresh_instances));
  if (profile) {
    object["profile"] = {{"rollback_ticks", profile->rollback_ticks},
                         {"worst", window_json(profile->worst)},
                         {"median", window_json(profile->median)},
                         {"budget_ms", profile->budget_ms},
                         {"history_bytes", profile->history_bytes}};
  }
  text +=
      profile ? profile_text(*profile) : labelled("profile", "none: " + profile.error().message);
  return conclude_with(comparison, object, text, json);
}

ExitStatus print_info(const Recording& recording, std::span<const testkit::LoggedEvent> desyncs,
                      bool json) {
  Json object = {{"ok", true}};
  object.update(info_json(recording));
  std::string text = info_text(recording);
  Json& listed = object["desyncs"] = Json::array();
  for (const testkit::LoggedEvent& event : desyncs) {
    listed.push_back(
        {{"tick", event.tick}, {"machine", id_json(event.machine)}, {"message", event.message}});
    text += labelled("desync", event.message);
  }
  print(json ? json_line(object) : text);
  return exit_good;
}

}  // namespace retcon::tool
