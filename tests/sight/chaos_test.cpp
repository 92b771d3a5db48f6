// Random matches with random faults. RETCON_CHAOS_SEEDS=first-last runs others.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <string>

#include "gallery.hpp"

namespace retcon::test {
namespace {

template <class T>
T pick(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[random.between(0, std::ssize(choices) - 1)];
}

void add_incident(Random& random, Scenario& scenario) {
  const auto client = static_cast<MachineId>(random.between(0, scenario.options.players - 1));
  const double at_ms = 1000 + random.unit() * 2500;
  const double length_ms = 1 + random.unit() * pick(random, {300, 1800});
  auto& incidents = scenario.incidents;
  const Kind kind = pick(random, {Kind::cut, Kind::cut, Kind::freeze, Kind::leave});
  if (kind == Kind::cut) {
    Incident cut{at_ms, kind, client, server};
    if (random.chance(0.6)) std::swap(cut.machine, cut.to);
    incidents.push_back(cut);
    incidents.push_back({at_ms + length_ms, Kind::heal, cut.machine, cut.to});
  } else if (kind == Kind::freeze) {
    const MachineId machine = random.chance(0.3) ? server : client;
    incidents.push_back({.at_ms = at_ms, .kind = kind, .machine = machine, .for_ms = length_ms});
  } else {
    incidents.push_back({at_ms, kind, client});
    incidents.push_back({at_ms + length_ms, Kind::rejoin, client});
  }
}

void choose_scenario(Random& random, Scenario& scenario) {
  Options& options = scenario.options;
  options.players = pick(random, {1, 2});
  options.tick_rate = pick(random, {20, 30, 60});
  options.start_tick = pick(random, {Tick{0}, Tick{65500}, Tick{1} << 52});
  options.ticks = random.between(3 * options.tick_rate, 4 * options.tick_rate);
  options.snapshot_every_ticks = pick(random, {1, 2, 3});
  options.input_delay_ticks = pick(random, {0, 0, 3, automatic});
  options.max_steps_per_update = pick(random, {0, 0, 5});
  options.client_bytes_per_second = pick(random, {0, 0, 8000});
  scenario.link = {.rtt_ms = random.unit() * 250,
                   .jitter_ms = random.unit() * 60,
                   .loss = pick(random, {0.0, 0.05, 0.25}),
                   .duplicate = pick(random, {0.0, 0.1})};
  scenario.machines.clear();
  for (MachineId id = server; id < options.players; ++id) {
    scenario.machines.push_back({.id = id,
                                 .clock_rate = 0.99 + random.unit() * 0.02,
                                 .start_ms = random.unit() * 300,
                                 .frame_rate = pick(random, {0.0, 30.0, 100.0})});
  }
  for (auto count = random.between(0, 3); count > 0; --count) add_incident(random, scenario);
}

std::uint8_t life_of(int index, Tick state) {
  return static_cast<std::uint8_t>(index == 1 ? state / 25 : 0);
}

// Target 0 teleports, target 1 respawns in place, target 2 rests and target 3 is hidden at times.
void choose_game(Random& random, Gallery& gallery) {
  gallery.targets = pick(random, {4, 4, 12});
  gallery.has_rates = random.chance(0.5);
  gallery.precision = pick(random, {0.0, 0.001});
  gallery.by_tasks = random.chance(0.2);
  Rules& rules = gallery.target_rules;
  rules.display = pick(
      random, {Display::interpolate, Display::interpolate, Display::extrapolate, Display::as_sent});
  if (rules.display != Display::extrapolate) {
    rules.interpolation_delay_ms = pick(random, {automatic, adaptive, 30, 250});
  }
  rules.extrapolation_order = pick(random, {0, 1, 2});
  rules.fade_ms = pick(random, {automatic, 0, 200});
  rules.claim_tolerance = 1000;
  gallery.slab_rules.preset = Preset::arcade;  // or its view time would be judged too
  gallery.course = [](Target& target, double t) {
    round_course(target, target.index == 2 ? std::min(t, 1.0) + std::max(t - 2.5, 0.0) : t);
    target.position.z += 100 * target.index;  // so that no guess strays into another's lane
    target.life = life_of(target.index, target.stamp);
    target.jumps = static_cast<std::uint8_t>(target.index == 0 ? target.stamp / 13 : 0);
    target.position.y = (target.jumps + target.life) % 2;
    if (target.index == 2) target.stamp = 0;
  };
  gallery.adjust = [](Game<Aim>& game) {
    game.visible<Target>([](const View&, int player, Entity<const Target> target) {
      return target->index != 3 || (target->stamp / 20 + player) % 3 != 0;
    });
  };
}

void expect_sound_frame(const Frame* last, const Frame& frame) {
  for (const Drawn<Target>& target : frame.targets) {
    ASSERT_EQ(target.position.y, (target.jumps + target.life) % 2) << "at " << frame.view_s;
    ASSERT_LT(std::abs(target.position.x), 30) << "at " << frame.view_s;
    if (last == nullptr || !target.look.motion.valid) continue;
    ASSERT_GE(frame.view_s, last->view_s);
    const auto before = std::ranges::find(last->targets, target.id, &Drawn<Target>::id);
    ASSERT_TRUE(before != last->targets.end() && before->jumps == target.jumps &&
                before->life == target.life);
    ASSERT_TRUE(is_near(target.look.motion.translation, target.position - before->position));
  }
}

// Then only what was interpolated is promised: the rest may rest on a snapshot that is gone.
bool may_outlast_snapshots(const Gallery& gallery) {
  const std::vector<Incident>& all = gallery.scenario.incidents;
  const auto is_long = [](const Incident& one, const Incident& next) {
    return next.kind == Kind::heal && next.at_ms - one.at_ms > 700;
  };
  return gallery.options.client_bytes_per_second > 0 ||
         std::ranges::adjacent_find(all, is_long) != all.end();
}

void expect_true_verdict(const Gallery& gallery, const Marksman& marksman, const Receipt& receipt) {
  const Marksman::Sighting& seen = marksman.sightings.at(receipt.tag);
  const double age_s = gallery.seconds_at(receipt.tick) - seen.view_s;
  const Tick state = receipt.tick - gallery.options.start_tick;
  if (receipt.refusal == Refusal::declined) {
    // Its player came back too late to join.
    ASSERT_EQ(state, gallery.options.ticks);
    ASSERT_TRUE(std::ranges::count(gallery.scenario.incidents, Kind::rejoin, &Incident::kind));
  } else if (age_s > 1.5 || age_s < 0) {
    ASSERT_EQ(receipt.refusal, age_s < 0 ? Refusal::in_future : Refusal::too_old) << age_s;
  } else if (life_of(seen.target.index, state) != seen.target.life) {
    // The next life is tested only if it had begun by the view time, and the shooter missed that.
    const auto seen_state = static_cast<Tick>(seen.view_s * gallery.options.tick_rate);
    const bool had_begun = life_of(1, seen_state) == life_of(1, state);
    ASSERT_TRUE(receipt.verdict == Verdict::miss || (had_begun && receipt.replaced))
        << marksman.agrees_with(receipt).message();
  } else if (may_outlast_snapshots(gallery) &&
             (seen.target.look.source != Source::interpolated || seen.target.look.fading)) {
    ASSERT_NE(receipt.verdict, Verdict::refused);
    ASSERT_TRUE(receipt.verdict == Verdict::miss || receipt.entity == seen.target.id);
  } else {
    ASSERT_TRUE(marksman.agrees_with(receipt));
  }
}

testing::Message describe(const Gallery& gallery) {
  const Options& options = gallery.options;
  const Rules& rules = gallery.target_rules;
  testing::Message text;
  text << options.tick_rate << " Hz, a snapshot every " << options.snapshot_every_ticks
       << ", budget " << options.client_bytes_per_second << ", loss " << gallery.scenario.link.loss
       << ", display " << static_cast<int>(rules.display) << ", delay "
       << rules.interpolation_delay_ms << ", fade " << rules.fade_ms;
  for (const Incident& incident : gallery.scenario.incidents) {
    text << "; incident " << static_cast<int>(incident.kind) << " of " << incident.machine << " at "
         << std::lround(incident.at_ms);
  }
  return text;
}

void check(std::uint64_t seed) {
  SCOPED_TRACE("replay with RETCON_CHAOS_SEEDS=" + std::to_string(seed) + "-" +
               std::to_string(seed));
  Random random(seed);
  Gallery gallery;
  gallery.scenario.seed = seed;
  choose_scenario(random, gallery.scenario);
  choose_game(random, gallery);
  SCOPED_TRACE(describe(gallery));
  gallery.viewers = {0, 1};
  gallery.strips_receipts = true;
  std::array<Marksman, 2> marksmen{{{Marksman::Way::call, 0, 2}, {Marksman::Way::tap, 1, 9}}};
  for (Marksman& marksman : marksmen) marksman.fading_within = 0.05;
  gallery.on_frame = [&](MachineId id, Match& match) {
    if (id == server || testing::Test::HasFailure()) return;
    std::vector<Frame>& frames = gallery.frames[id];
    if (match.phase() != Phase::running) return frames.clear();
    expect_sound_frame(frames.size() > 1 ? &frames.front() : nullptr, frames.back());
    frames.erase(frames.begin(), frames.end() - 1);
    if (frames.back().received_s > 0) marksmen.at(id).on_frame(gallery, match);
  };
  gallery.sim().run();

  ASSERT_EQ(gallery.match(server).phase(), Phase::finished);
  std::set<std::pair<int, std::uint64_t>> judged;
  for (const Receipt& receipt : gallery.receipts[server]) {
    ASSERT_TRUE(judged.emplace(receipt.player, receipt.tag).second) << "twice: " << receipt.tag;
    ASSERT_NO_FATAL_FAILURE(expect_true_verdict(gallery, marksmen.at(receipt.player), receipt));
  }
  for (MachineId id = 0; id < gallery.options.players; ++id) {
    const bool left = std::ranges::any_of(gallery.scenario.incidents, [id](const Incident& one) {
      return one.kind == Kind::leave && one.machine == id;
    });
    if (left) continue;
    gallery.expect_same_receipts(id, id);
    EXPECT_TRUE(id == 1 || gallery.receipts[0].size() == marksmen[0].sightings.size());
  }
}

TEST(SightChaos, EveryFrameIsSoundAndEveryShotGetsOneVerdictWhichIsWhatWasSeen) {
  const char* chosen = std::getenv("RETCON_CHAOS_SEEDS");
  const std::string range = chosen != nullptr ? chosen : "1-30";
  const std::uint64_t last = std::stoull(range.substr(range.find('-') + 1));
  for (std::uint64_t seed = std::stoull(range); seed <= last && !HasFailure(); ++seed) check(seed);
}

}  // namespace
}  // namespace retcon::test
