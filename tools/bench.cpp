#include "bench.hpp"

#include <fmt/core.h>

#include <initializer_list>
#include <utility>

#include "bench_room.hpp"
#include "errors.hpp"
#include "json.hpp"

namespace retcon::tool {
namespace {

constexpr room::Plan usual_room;
constexpr room::Plan grown_room{.entities = 10 * usual_room.entities};
constexpr room::Plan near_room{.sight = 10};
constexpr room::Plan small_room{.clients = 100};
constexpr room::Plan full_room{.clients = 10 * small_room.clients};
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

void print_sides(std::initializer_list<std::pair<const char*, const room::Recording*>> sides) {
  fmt::print("A room at {} Hz on typical links; the server's share of one tick\n", room::tick_rate);
  fmt::print("  {:<20}{:>9}{:>9}{:>14}{:>10}{:>9}{:>9}\n", "", "entities", "clients",
             "microseconds", "bytes", "packets", "arrived");
  for (const auto& [name, side] : sides) {
    fmt::print("  {:<20}{:>9}{:>9}{:>14.1f}{:>10.0f}{:>9.0f}{:>8.1f}%\n", name,
               side->plan().entities, side->plan().clients, side->us_per_tick(),
               side->bytes_per_tick(), side->packets_per_tick(), 100 * side->share_arrived());
  }
}

Json json_of(const room::Recording& ours, const room::Recording& baseline) {
  return {{"ok", true},
          {"entities", usual_room.entities},
          {"clients", usual_room.clients},
          {"ticks", room::measured_ticks},
          {"retcon", json_of(ours)},
          {"baseline", json_of(baseline)}};
}

// In turns, so that all meet the same load from other processes.
void replay_all(std::initializer_list<room::Recording*> sides) {
  for (int round = 0; round < replays; ++round) {
    for (room::Recording* side : sides) side->replay();
  }
}

void time_room(bool json) {
  room::Recording ours(room::retcon_design, usual_room);
  room::Recording baseline(room::baseline_design, usual_room);
  room::Recording grown(room::retcon_design, grown_room);
  room::Recording nearby(room::retcon_design, near_room);
  replay_all({&ours, &baseline, &grown, &nearby});
  const double speedup = baseline.us_per_tick() / ours.us_per_tick();
  const double growth = grown.us_per_tick() / ours.us_per_tick();
  if (json) {
    Json report = json_of(ours, baseline);
    report["retcon_grown"] = json_of(grown);
    report["retcon_near"] = json_of(nearby);
    report["speedup"] = speedup;
    report["growth"] = growth;
    report["note"] = instructions_note;
    fmt::print("{}\n", report.dump());
    return;
  }
  print_sides({{"Retcon", &ours},
               {"Baseline", &baseline},
               {"Retcon", &grown},
               {"Retcon, near only", &nearby}});
  fmt::print("  speedup {:.1f} (target: at least 10){}\n", speedup,
             speedup >= 10 ? "" : "  MISSED");
  fmt::print("  growth {:.1f} (target: at most 12){}\n", growth, growth <= 12 ? "" : "  MISSED");
  fmt::print("{}\n", instructions_note);
}

void scale_room(bool json) {
  room::Recording small(room::retcon_design, small_room);
  room::Recording full(room::retcon_design, full_room);
  replay_all({&small, &full});
  const double time_growth = full.us_per_tick() / small.us_per_tick();
  const double memory_growth =
      static_cast<double>(full.memory_bytes()) / static_cast<double>(small.memory_bytes());
  if (json) {
    Json report{{"ok", true}, {"time_growth", time_growth}, {"memory_growth", memory_growth}};
    for (const auto& [name, side] : {std::pair("small", &small), {"full", &full}}) {
      report[name] = json_of(*side);
      report[name]["clients"] = side->plan().clients;
      report[name]["memory_bytes"] = side->memory_bytes();
    }
    fmt::print("{}\n", report.dump());
    return;
  }
  print_sides({{"Retcon", &small}, {"Retcon", &full}});
  fmt::print("  time grows {:.1f} times, and memory {:.1f} times, to {} MB\n", time_growth,
             memory_growth, full.memory_bytes() / 1000000);
}

// Short enough to run under callgrind.
void run_room_once(bool json) {
  room::Recording ours(room::retcon_design, usual_room);
  room::Recording baseline(room::baseline_design, usual_room);
  ours.replay();
  baseline.replay();
  if (json) {
    fmt::print("{}\n", json_of(ours, baseline).dump());
    return;
  }
  print_sides({{"Retcon", &ours}, {"Baseline", &baseline}});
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
  } else if (name == "room-scale") {
    scale_room(json);
  } else if (name == "room-once") {
    run_room_once(json);
  } else {
    throw UsageError(
        "there is no benchmark \"" + name +
        "\"; there are room, room-once, room-scale, history, hits, hits-once, rewind and effects");
  }
  return exit_good;
}

}  // namespace retcon::tool
