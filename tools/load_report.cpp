#include "load_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>

#include "json.hpp"
#include "output.hpp"

namespace retcon::tool {
namespace {

double rise(const LoadRun& run, const std::string& name) {
  return run.last().metrics.at(name) - run.first().metrics.at(name);
}

// The upper bound of the bucket that holds it.
double tick_percentile_ms(const LoadRun& run, double share) {
  constexpr std::string_view prefix = "retcon_tick_seconds_bucket{le=\"";
  const double wanted = share * rise(run, "retcon_tick_seconds_count");
  double bound = std::numeric_limits<double>::infinity();
  for (const auto& [name, count] : run.last().metrics) {
    if (!name.starts_with(prefix) || rise(run, name) < wanted) continue;
    bound = std::min(bound, std::stod(name.substr(prefix.size())));
  }
  return std::round(bound * 1e6) / 1e3;
}

}  // namespace

ExitStatus print_load_report(const LoadRun& run, bool json) {
  const double seconds = static_cast<double>(run.last().at_us - run.first().at_us) / 1e6;
  const double cores = rise(run, "process_cpu_seconds_total") / seconds;
  const double received_rate = rise(run, "retcon_received_packets_total") / run.clients / seconds;
  const std::string memory = "process_resident_memory_bytes";
  const std::initializer_list<std::pair<const char*, double>> figures{
      {"seconds", seconds},
      {"server_cores", cores},
      {"bot_cores",
       static_cast<double>(run.last().bot_time - run.first().bot_time) / CLOCKS_PER_SEC / seconds},
      {"rooms_per_core", run.rooms / cores},
      {"ticks_per_room_second", rise(run, "retcon_tick_seconds_count") / run.rooms / seconds},
      {"tick_median_ms", tick_percentile_ms(run, 0.5)},
      {"tick_p99_ms", tick_percentile_ms(run, 0.99)},
      {"received_per_client_second", received_rate},
      {"late_per_client_second",
       static_cast<double>(run.last().late_frames - run.first().late_frames) / run.clients /
           seconds},
      {"sent_per_client_second", rise(run, "retcon_sent_packets_total") / run.clients / seconds},
      {"sent_bytes_per_client_second",
       rise(run, "retcon_sent_bytes_total") / run.clients / seconds},
      {"memory_per_client_bytes",
       (run.last().metrics.at(memory) - run.empty.metrics.at(memory)) / run.clients},
      {"memory_growth_bytes", rise(run, memory)}};

  const bool ok = run.playing == run.clients;
  Json report{{"ok", ok}, {"rooms", run.rooms}, {"clients", run.clients}, {"playing", run.playing}};
  // Bots that are short of cores send less, which flatters the server.
  const bool kept_up = received_rate >= 0.9 * run.tick_rate;
  report["kept_up"] = kept_up;
  if (!kept_up) complain("the bots did not keep up, so these figures are of a lighter load");
  std::string text =
      fmt::format("{} of {} clients played in {} rooms\n", run.playing, run.clients, run.rooms);
  for (const auto& [name, value] : figures) {
    report[name] = value;
    text += fmt::format("{:30}{:>14.3f}\n", name, value);
  }
  std::vector<std::int64_t> resident;
  resident.reserve(run.samples.size());
  for (const LoadSample& sample : run.samples)
    resident.push_back(std::llround(sample.metrics.at(memory)));
  report["resident_bytes"] = resident;
  text += fmt::format("{:30}{}\n", "resident_bytes", fmt::join(resident, " "));
  print(json ? json_line(report) : text);
  if (!ok)
    complain(fmt::format("{} clients were not playing at the end", run.clients - run.playing));
  return ok ? exit_good : exit_bad_match;
}

}  // namespace retcon::tool
