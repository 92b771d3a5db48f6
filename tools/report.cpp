// `replay report`: gathers a recording's log, and writes it into a page that plots it.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <map>
#include <span>
#include <string>

#include "commands.hpp"
#include "json.hpp"
#include "output.hpp"
#include "output_file.hpp"
#include "progress.hpp"
#include "recording_file.hpp"
#include "report/series.hpp"
#include "report_page.hpp"

namespace retcon::tool {
namespace {

using Cell = SeriesTable::Cell;

// Of each kind, so that a flood of one cannot hide another.
constexpr std::int64_t most_listed_events = 1000;

// The page is smaller without ".0" and long fractions.
Json brief(double value) {
  const double rounded = std::round(value * 100) / 100;
  const bool is_whole = std::abs(rounded) < 1e15 && rounded == std::floor(rounded);
  return is_whole ? Json(static_cast<std::int64_t>(rounded)) : Json(rounded);
}

Json mean_of(const Cell& cell) {
  return cell.samples > 0 ? brief(cell.sum / cell.samples) : Json();
}
Json peak_of(const Cell& cell) { return cell.samples > 0 ? brief(cell.peak) : Json(); }

Json series_json(const SeriesTable::Key& key, std::span<const Cell> cells) {
  constexpr std::array kinds{"rtt_us",      "loss_permille", "sent_bytes", "received_bytes",
                             "rollbacks",   "resimulated",   "stalled",    "late_inputs",
                             "corrections", "field_bytes"};
  Json json = {{"kind", kinds.at(key.kind - RETCON_FIGURE_RTT_US)},
               {"machine", key.machine != no_machine ? id_json(key.machine) : Json()},
               {"type", key.entity_type},
               {"field", key.field}};
  const bool of_link = SeriesTable::is_of_link(key.kind);
  Json values = Json::array();
  Json peaks = Json::array();
  double total = 0;
  for (const Cell& cell : cells) {
    values.push_back(of_link ? mean_of(cell) : brief(cell.sum));
    if (of_link && key.machine == no_machine) peaks.push_back(peak_of(cell));
    total += cell.sum;
  }
  if (!of_link) json["total"] = brief(total);
  json["values"] = std::move(values);
  json["peaks"] = std::move(peaks);
  return json;
}

void add_table(Json& page, const SeriesTable& table) {
  page["column_ticks"] = table.column_ticks();
  page["plots_each_link"] = table.links().size() <= SeriesTable::most_plotted_links;
  page["series"] = page["links"] = Json::array();
  for (const auto& [key, cells] : table.series()) page["series"].push_back(series_json(key, cells));
  for (const auto& [machine, link] : table.links()) {
    page["links"].push_back({{"machine", id_json(machine)},
                             {"rtt_us", mean_of(link.rtt_us)},
                             {"peak_rtt_us", peak_of(link.rtt_us)},
                             {"loss_permille", mean_of(link.loss_permille)}});
  }
}

Json read_page_data(Recording& recording, const std::string& path) {
  const RecordingInfo info = recording.info();
  const auto offset_of = [&](Tick tick) {
    return std::clamp(tick, info.first_tick, info.end_tick) - info.first_tick;
  };
  SeriesTable table(info);
  Json events = Json::array();
  std::map<std::string_view, std::int64_t> counts;
  Progress progress;
  const Result<> read = recording.read_log(
      [&](const Figure& figure) {
        table.add(figure);
        progress.show("reading", static_cast<double>(offset_of(figure.tick)) /
                                     static_cast<double>(offset_of(info.end_tick) + 1));
      },
      [&](const Event& event) {
        if (++counts[word_of(event.kind)] > most_listed_events) return;
        events.push_back({{"at", offset_of(event.tick)},
                          {"kind", word_of(event.kind)},
                          {"message", event.message}});
      });
  if (!read) throw BadRecording(path, read.error().message);

  Json page = info_json(recording);
  page["file"] = std::filesystem::path(path).filename().string();
  // A script's numbers end at 2^53, where ticks may begin.
  page["first_tick"] = std::to_string(info.first_tick);
  page["events"] = std::move(events);
  page["event_counts"] = counts;
  add_table(page, table);
  return page;
}

// Inside a script element only "<" means anything to HTML, and JSON has it only in strings.
std::string page_with(const Json& data) {
  std::string page(report_page_head);
  for (const char c : json_line(data)) {
    if (c == '<') {
      page += "\\u003c";
    } else {
      page += c;
    }
  }
  return page += report_page_tail;
}

}  // namespace

ExitStatus replay_report(const ReplayArguments& arguments) {
  Recording recording = open_recording(arguments.file);
  const std::string path = arguments.output.value_or(arguments.file + ".html");
  if (std::error_code ignored; std::filesystem::equivalent(path, arguments.file, ignored)) {
    throw UsageError(fmt::format("--output: {} is the recording itself", path));
  }
  const std::string page = page_with(read_page_data(recording, arguments.file));
  OutputFile("--output", path).append(std::as_bytes(std::span(page)));
  print(arguments.json
            ? json_line({{"ok", true}, {"report", path}, {"cut_off", recording.info().cut_off}})
            : printable("Wrote " + path) + "\n");
  return exit_good;
}

}  // namespace retcon::tool
