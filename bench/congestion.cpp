// Measures congestion control: how it meets a narrow link, and how seldom it sees one that is not.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <array>
#include <vector>

#include "figure.hpp"
#include "narrow_link.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

using retcon::Mode;
using retcon::server;
using Kind = Incident::Kind;

struct Sender {
  const char* name;
  Narrowing narrowing;
};

std::vector<Sender> senders() {
  const Scenario served{.options = {.mode = Mode::server, .players = 1}};
  Scenario served_20 = served;
  served_20.options.snapshot_every_ticks = 3;
  return {{"server", {served, 100, server, 0}},
          {"server, 20 Hz", {served_20, 100, server, 0}},
          {"server, large", {served, 1000, server, 0}},
          {"server, small", {served, 0, server, 0, true}},
          {"client", {served, 20, 0, server}},
          {"peer", {{}, 0, 0, 1}},
          {"peers, both ways", {{}, 0, 0, 1, true}},
          {"peer, 30 Hz", {{.options = {.tick_rate = 30}}, 0, 0, 1}},
          {"peer, 20 Hz", {{.options = {.tick_rate = 20}}, 0, 0, 1}},
          {"relay", {{.options = {.mode = Mode::relay, .players = 4}}, 0, server, 0}}};
}

struct NamedLink {
  const char* name;
  Impairment model;
};

constexpr std::array named_links{NamedLink{"perfect", perfect_link},
                                 NamedLink{"typical", typical_link}, NamedLink{"bad", bad_link}};

// Returns whether the queue is gone in time, on average.
bool measure_narrowing(const Sender& sender, const NamedLink& link, double at_ms, double share,
                       int seeds) {
  Figure settle;
  Figure late;
  Figure longest;
  Figure used;
  Figure recover;
  Figure events;
  Narrowing narrowing = sender.narrowing;
  narrowing.scenario.link = link.model;
  narrowing.at_ms = at_ms;
  narrowing.share = share;
  for (int seed = 1; seed <= seeds; ++seed) {
    narrowing.scenario.seed = seed;
    const Narrowed result = run(narrowing);
    settle.add(result.settle_ms / 1000);
    late.add(100 * result.late_share);
    longest.add(result.longest_queue_ms);
    used.add(100 * result.used_share);
    recover.add(result.recover_ms / 1000);
    events.add(result.congested[0]);
  }
  const bool met = at_ms == 0 || settle.mean() <= 2;
  fmt::print(
      "  {:<17}{:<8}{:>6.2f}{:>6.2f}{:>8.1f}{:>8.0f}{:>7.0f}{:>6.0f}{:>7.1f}{:>6.1f}{:>8.2f}{}\n",
      sender.name, link.name, settle.mean(), settle.highest(), late.mean(), longest.highest(),
      used.mean(), used.lowest(), recover.mean(), recover.highest(), events.mean(),
      met ? "" : "  MISSED");
  return met;
}

struct Trouble {
  const char* name;
  Scenario scenario;
};

// Every 6 s, one of these in turn.
std::vector<Incident> in_turn(std::vector<Incident> some) {
  std::vector<Incident> all;
  for (std::size_t i = 0; i < 10; ++i) {
    all.push_back(some[i % some.size()]);
    all.back().at_ms = 6000.0 * static_cast<double>(i + 1);
  }
  return all;
}

std::vector<Trouble> troubles() {
  const auto become = [](Impairment link) {
    return Incident{.kind = Kind::set_all_links, .link = link};
  };
  std::vector<Incident> outages;
  for (int at_ms = 5000; at_ms < 60000; at_ms += 5000) {
    outages.push_back(become({.loss = 1}));
    outages.back().at_ms = at_ms;
    outages.push_back(become(typical_link));
    outages.back().at_ms = at_ms + at_ms / 30.0;
  }
  return {{"typical", {.link = typical_link}},
          {"bad", {.link = bad_link}},
          {"30% loss", {.link = {.rtt_ms = 200, .jitter_ms = 30, .loss = 0.3}}},
          {"50% loss, doubles",
           {.link = {.rtt_ms = 200, .jitter_ms = 30, .loss = 0.5, .duplicate = 0.3}}},
          {"150 ms of jitter", {.link = {.rtt_ms = 300, .jitter_ms = 150, .loss = 0.05}}},
          {"clock 2% fast", {.link = bad_link, .machines = {{.clock_rate = 1.02}}}},
          {"clock 1% slow", {.link = {.rtt_ms = 30}, .machines = {{.clock_rate = 0.99}}}},
          {"12 frames a second", {.link = typical_link, .machines = {{.frame_rate = 12.1}}}},
          {"freezes",
           {.link = typical_link,
            .incidents = in_turn(
                {{.kind = Kind::freeze, .for_ms = 200}, {.kind = Kind::freeze, .for_ms = 1500}})}},
          {"outages", {.link = typical_link, .incidents = outages}},
          {"sudden storms",
           {.link = typical_link,
            .incidents = in_turn({become({400, 50, 0.5}), become(typical_link)})}},
          {"new routes",
           {.link = typical_link,
            .incidents = in_turn({become({400, 10, 0.02}), become(perfect_link), become(bad_link),
                                  become(typical_link)})}}};
}

void measure_alarms(const Trouble& trouble, int seeds) {
  fmt::print("  {:<22}", trouble.name);
  for (const Mode mode : {Mode::peers, Mode::server}) {
    for (const int tick_rate : {60, 20}) {
      Figure events;
      Figure limited;
      Scenario scenario = trouble.scenario;
      scenario.options = {
          .mode = mode, .players = mode == Mode::peers ? 2 : 1, .tick_rate = tick_rate};
      for (int seed = 1; seed <= seeds; ++seed) {
        scenario.seed = seed;
        const Alarms alarms = mode == Mode::peers ? count_alarms(scenario, 0, 1, 60000)
                                                  : count_alarms(scenario, 20, server, 60000);
        events.add(60 * alarms.events);
        limited.add(100 * alarms.limited_share);
      }
      fmt::print("{:>8.0f}{:>7.2f}%", events.mean(), limited.mean());
    }
  }
  fmt::print("\n");
}

// For scripts/bench: each sender's mean on each link, as bench-samples would print it.
void print_samples(int seeds, double share) {
  for (const Sender& sender : senders()) {
    for (const NamedLink& link : named_links) {
      Narrowing narrowing = sender.narrowing;
      narrowing.scenario.link = link.model;
      narrowing.share = share;
      Figure settle;
      for (int seed = 1; seed <= seeds; ++seed) {
        narrowing.scenario.seed = seed;
        settle.add(run(narrowing).settle_ms / 1000);
      }
      fmt::print("congestion.settle {}\n", settle.mean());
    }
  }
}

bool measure_all(int seeds, double share) {
  bool met = true;
  for (const double at_ms : {5000, 0}) {
    fmt::print("The link {} {:g} of what the game wants, for 15 s\n",
               at_ms > 0 ? "falls to" : "starts at", share);
    fmt::print("{:>39}{:>16}{:>13}{:>13}{:>8}\n", "settled, s", "queue since", "used, %",
               "recovered, s", "events");
    fmt::print("{:>33}{:>6}{:>8}{:>8}{:>7}{:>6}{:>7}{:>6}\n", "mean", "worst", "% late", "max ms",
               "mean", "worst", "mean", "worst");
    for (const Sender& sender : senders()) {
      for (const NamedLink& link : named_links)
        met = measure_narrowing(sender, link, at_ms, share, seeds) && met;
    }
  }
  fmt::print(
      "Unlimited links: false alarms an hour, and the share of the time under a trial cut\n");
  fmt::print("{:>40}{:>16}{:>16}{:>16}\n", "peers", "peers, 20 Hz", "server", "server, 20 Hz");
  for (const Trouble& trouble : troubles()) measure_alarms(trouble, 3 * seeds);
  return met;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  CLI::App app("Measures congestion control on simulated links.");
  int seeds = 10;
  double share = 0.25;
  app.add_option("--seeds", seeds, "How many seeds to run")->check(CLI::Range(1, 100000));
  app.add_option("--share", share, "What the narrow link carries, of what the game wants")
      ->check(CLI::Range(0.01, 1.0));
  bool samples = false;
  app.add_flag("--samples", samples, "Print only the times to settle, for scripts/bench");
  CLI11_PARSE(app, argc, argv);
  if (samples) {
    bench::print_samples(seeds, share);
    return 0;
  }
  return bench::measure_all(seeds, share) ? 0 : 1;
}
