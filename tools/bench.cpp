#include "bench.hpp"

#include <fmt/core.h>

#include "bench_room.hpp"
#include "errors.hpp"
#include "json.hpp"

namespace retcon::tool {
namespace {

constexpr int entities = 250;
constexpr int growth_factor = 10;
constexpr int replays = 5;
constexpr const char* instructions_note =
    "Counting instructions needs callgrind: run `bench/instructions.py --only room` with the path "
    "of this program.";

Json json_of(const room::Recording& side) {
  return {{"us_per_tick", side.us_per_tick()},
          {"bytes_per_tick", side.bytes_per_tick()},
          {"packets_per_tick", side.packets_per_tick()},
          {"instructions_per_tick", nullptr},
          {"share_arrived", side.share_arrived()}};
}

void print_heading() {
  fmt::print("{} clients at {} Hz on typical links; the server's share of one tick\n",
             room::clients, room::tick_rate);
  fmt::print("  {:<26}{:>13}{:>10}{:>9}{:>9}\n", "", "microseconds", "bytes", "packets", "arrived");
}

void print_side(const char* name, int count, const room::Recording& side) {
  fmt::print("  {:<26}{:>13.1f}{:>10.0f}{:>9.0f}{:>8.1f}%\n",
             fmt::format("{}, {} entities", name, count), side.us_per_tick(), side.bytes_per_tick(),
             side.packets_per_tick(), 100 * side.share_arrived());
}

Json json_of(const room::Recording& ours, const room::Recording& baseline) {
  return {{"ok", true},
          {"entities", entities},
          {"clients", room::clients},
          {"ticks", room::measured_ticks},
          {"retcon", json_of(ours)},
          {"baseline", json_of(baseline)}};
}

void time_room(bool json) {
  room::Recording ours(room::retcon_design, entities);
  room::Recording baseline(room::baseline_design, entities);
  room::Recording grown(room::retcon_design, entities * growth_factor);
  // In turns, so that all three meet the same load from other processes.
  for (int round = 0; round < replays; ++round) {
    for (room::Recording* side : {&ours, &baseline, &grown}) side->replay();
  }
  const double speedup = baseline.us_per_tick() / ours.us_per_tick();
  const double growth = grown.us_per_tick() / ours.us_per_tick();
  if (json) {
    Json report = json_of(ours, baseline);
    report["retcon_grown"] = json_of(grown);
    report["speedup"] = speedup;
    report["growth"] = growth;
    report["note"] = instructions_note;
    fmt::print("{}\n", report.dump());
    return;
  }
  print_heading();
  print_side("Retcon", entities, ours);
  print_side("Baseline", entities, baseline);
  print_side("Retcon", entities * growth_factor, grown);
  fmt::print("  speedup {:.1f} (target: at least 10){}\n", speedup,
             speedup >= 10 ? "" : "  MISSED");
  fmt::print("  growth {:.1f} (target: at most 12){}\n", growth, growth <= 12 ? "" : "  MISSED");
  fmt::print("{}\n", instructions_note);
}

// Short enough to run under callgrind.
void run_room_once(bool json) {
  room::Recording ours(room::retcon_design, entities);
  room::Recording baseline(room::baseline_design, entities);
  ours.replay();
  baseline.replay();
  if (json) {
    fmt::print("{}\n", json_of(ours, baseline).dump());
    return;
  }
  print_heading();
  print_side("Retcon", entities, ours);
  print_side("Baseline", entities, baseline);
}

}  // namespace

int run_bench(const std::string& name, bool json) {
  if (name == "effects") return bench_effects(json);
  if (name == "history") return bench_history(json);
  if (name == "hits") return bench_hits(json);
  if (name == "hits-once") return bench_hits_once(json);
  if (name == "rewind") return bench_rewind(json);
  if (name == "room") {
    time_room(json);
  } else if (name == "room-once") {
    run_room_once(json);
  } else {
    throw UsageError("there is no benchmark \"" + name +
                     "\"; there are room, room-once, history, hits, hits-once, rewind and effects");
  }
  return exit_good;
}

}  // namespace retcon::tool
