// Runs and prints the benchmarks of hit tests.
#include <fmt/format.h>

#include <string>
#include <string_view>
#include <vector>

#include "bench.hpp"
#include "bench_grazing.hpp"
#include "bench_query.hpp"
#include "errors.hpp"

namespace retcon::tool {
namespace {

using range::Tally;

struct NamedTally {
  std::string_view key;
  std::string_view title;
  Tally& tally;
};

std::string score_json(range::Score& score) {
  return fmt::format(
      R"({{"differing":{},"past_millimetre":{},"p99_metres":{},"largest_metres":{}}})",
      score.differing, score.past_millimetre, score.metres_at(0.99), score.metres_at(1));
}

std::string tally_json(const NamedTally& named) {
  Tally& tally = named.tally;
  return fmt::format(R"("{}":{{"shots":{},"seen_to_hit":{},"inexact_poses":{},"replaced":{},)"
                     R"("refused":{},"retcon":{},"rebuilt":{},"plain":{}}})",
                     named.key, tally.shots, tally.seen_to_hit, tally.inexact_poses, tally.replaced,
                     tally.refused, score_json(tally.retcon), score_json(tally.rebuilt),
                     score_json(tally.plain));
}

void print_score(std::string_view name, range::Score& score) {
  fmt::print("  {:<20}{:>16}{:>16}{:>16.3f}{:>16.3f}\n", name, score.differing,
             score.past_millimetre, 1000 * score.metres_at(0.99), 1000 * score.metres_at(1));
}

void print_tally(const NamedTally& named) {
  Tally& tally = named.tally;
  fmt::print("{}: {} grazing shots, {} seen to hit\n", named.title, tally.shots, tally.seen_to_hit);
  fmt::print("  poses not as drawn: {}, of which replaced: {}; refused: {}\n", tally.inexact_poses,
             tally.replaced, tally.refused);
  fmt::print("  {:<20}{:>16}{:>16}{:>16}{:>16}\n", "", "verdicts differ", "off by > 1 mm",
             "99th pct., mm", "largest, mm");
  print_score("Retcon", tally.retcon);
  if (tally.replaced > 0) print_score("  if not replaced", tally.rebuilt);
  print_score("plain rewinding", tally.plain);
}

bool is_exact(const Tally& tally) { return tally.inexact_poses + tally.retcon.differing == 0; }

// A shot names only the latest of the corrections that are fading.
bool is_near(const Tally& tally) {
  return tally.refused == 0 && 1000 * tally.rebuilt.past_millimetre <= tally.shots;
}

range::QueryCost cost_of(int targets, range::Cast cast) {
  const char* name = cast == range::Cast::first ? "first" : "second";
  return range::QueryRoom(targets, cast).measure(fmt::format("{} {}", name, targets));
}

}  // namespace

int bench_hits(bool json) {
  range::Grazing delayed(Display::interpolate);
  delayed.run(1'000'000);
  range::Grazing ahead(Display::extrapolate);
  ahead.run(50'000);

  const bool ok = is_exact(delayed.interpolated) && is_exact(ahead.interpolated) &&
                  is_near(delayed.guessed) && is_near(ahead.guessed);
  const std::vector<NamedTally> tallies{
      {"interpolated", "Interpolated, with no offset fading", delayed.interpolated},
      {"guessed", "Extrapolated, fading or held, in the same run", delayed.guessed},
      {"extrapolated", "Display::extrapolate", ahead.guessed}};
  if (json) {
    std::string text = fmt::format(R"({{"ok":{})", ok);
    for (const NamedTally& named : tallies) text.append(",").append(tally_json(named));
    fmt::print("{}}}\n", text);
  } else {
    for (const NamedTally& named : tallies) print_tally(named);
    fmt::print(
        "target: none differs if interpolated; 99.9% of the others are replaced or within 1 mm{}\n",
        ok ? "" : "  MISSED");
  }
  return ok ? exit_good : exit_bad_match;
}

int bench_hits_once(bool json) {
  range::Grazing grazing(Display::interpolate);
  Meter::begin_count();
  grazing.run(5000);
  Meter::end_count("shots");
  const std::int64_t shots = grazing.interpolated.shots + grazing.guessed.shots;
  const bool ok = is_exact(grazing.interpolated) && is_near(grazing.guessed);
  if (json) {
    fmt::print("{{\"ok\":{},\"shots\":{}}}\n", ok, shots);
  } else {
    fmt::print("{} shots were judged{}\n", shots, ok ? "" : ", and not all as they were drawn");
  }
  return ok ? exit_good : exit_bad_match;
}

int bench_rewind(bool json) {
  std::vector<std::string> rooms;
  for (const int targets : {250, 2500}) {
    // Only callgrind can tell what the index adds to this one, as a clock is too noisy.
    cost_of(targets, range::Cast::first);
    const range::QueryCost cost = cost_of(targets, range::Cast::second);
    const double tests = static_cast<double>(cost.shape_tests) / static_cast<double>(cost.shots);
    rooms.push_back(fmt::format(
        R"({{"entities":{},"queries":{},"seconds":{},"shape_tests":{},"median_us":{}}})", targets,
        cost.shots, cost.seconds, tests, cost.median_us));
    if (json) continue;
    fmt::print("A rewound ray among {} entities: {:.2f} shape tests, and a median of {:.1f} us\n",
               targets, tests, cost.median_us);
  }
  if (json) fmt::print("{{\"ok\":true,\"rooms\":[{}]}}\n", fmt::join(rooms, ","));
  return exit_good;
}

}  // namespace retcon::tool
