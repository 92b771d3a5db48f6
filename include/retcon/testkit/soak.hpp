// Random matches with random faults, and a strict verdict on each.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "retcon/testkit/report.hpp"
#include "retcon/testkit/scenario.hpp"
#include "retcon/testkit/subject.hpp"

namespace retcon::testkit {

// What random scenarios are drawn from. Each share is the chance that one scenario has that.
struct Variety {
  // One that is listed twice is twice as likely.
  std::vector<Mode> modes = {Mode::peers, Mode::peers, Mode::lockstep, Mode::relay, Mode::server};
  int min_players = 2;
  int max_players = 5;
  int tick_rate = 60;
  // Late joins and rejoins. Outside server mode, the game must allow Options::state_transfer.
  double rejoin_share = 0.6;
  // Of those with a relay or a server: it goes. The game must allow Options::host_migration.
  double migration_share = 0.5;
  double secure_share = 0;  // more needs a build with RETCON_SECURE
};

// The same on every platform. It fails if `variety` is bad.
Result<Scenario> random_scenario(std::uint64_t seed, const Variety& variety = {});

// What happened, not what was planned: an incident counts if its machine was still in the match.
struct Tally {
  std::int64_t matches = 0;
  std::int64_t finished_matches = 0;  // by at least one machine with a player
  std::int64_t cuts = 0;
  std::int64_t freezes = 0;
  std::int64_t kills = 0;
  std::int64_t leaves = 0;
  std::int64_t joins = 0;
  std::int64_t joins_admitted = 0;  // it went on to play, or a spectator to watch
  std::int64_t rejoins = 0;
  std::int64_t rejoins_admitted = 0;
  std::int64_t rejoins_anew = 0;  // it began another match instead
  std::int64_t migrations = 0;    // in which a machine took over as the host
  std::int64_t machines = 0;
  std::int64_t finished_machines = 0;
  std::int64_t dropped_machines = 0;

  Tally& operator+=(const Tally& other);
};

struct TallyCount {
  const char* name;
  std::int64_t Tally::*count;
};

inline constexpr auto tally_counts = std::to_array<TallyCount>({
    {"matches", &Tally::matches},
    {"finished_matches", &Tally::finished_matches},
    {"cuts", &Tally::cuts},
    {"freezes", &Tally::freezes},
    {"kills", &Tally::kills},
    {"leaves", &Tally::leaves},
    {"joins", &Tally::joins},
    {"joins_admitted", &Tally::joins_admitted},
    {"rejoins", &Tally::rejoins},
    {"rejoins_admitted", &Tally::rejoins_admitted},
    {"rejoins_anew", &Tally::rejoins_anew},
    {"migrations", &Tally::migrations},
    {"machines", &Tally::machines},
    {"finished_machines", &Tally::finished_machines},
    {"dropped_machines", &Tally::dropped_machines},
});

enum class Fault {
  none,
  disagreement,
  hang,    // a machine was still active when nothing could change any more
  loss,    // one that had no real trouble did not finish
  failure  // a call or a handshake failed, or a limit was passed
};

struct SoakReport {
  Fault fault = Fault::none;
  std::string problem;  // as a sentence
  Tally tally;
  Report report;  // its `ok` is not the verdict: it minds a machine that came too late to join
};

// Plays a scenario that has `ticks`, with an instance of the game for each machine, all alive at
// once. It takes the place of their `confirmed` callback. It fails only if they cannot be created.
Result<SoakReport> soak(const Subject& subject, const Scenario& scenario, const Hooks& hooks = {});

}  // namespace retcon::testkit
