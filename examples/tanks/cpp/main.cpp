// Plays tanks with a bot: one machine of a match, or without --listen a whole one in the simulator.
// Each machine prints one line of JSON.
#include <CLI/CLI.hpp>
#include <cinttypes>
#include <cstdio>
#include <map>
#include <random>
#include <retcon/testkit/simulator.hpp>
#include <retcon/udp.hpp>
#include <retcon/websocket.hpp>
#include <stdexcept>

#include "tanks.hpp"

namespace {

template <class T>
T must(retcon::Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

retcon::MachineId machine_named(const std::string& name) {
  return name == "server" ? retcon::server : std::stoi(name);
}

// What a game would do with its screen: aim, and show what happens.
class Crew {
 public:
  void after_update(retcon::Match& match, const retcon::Options& options, int player) {
    while (const auto receipt = match.next_receipt()) hits_ += receipt->hit() ? 1 : 0;
    while (const auto effect = match.next_effect())
      blasts_ += effect->action == retcon::Action::confirm ? 1 : 0;

    const retcon::View view = match.view();
    const auto own = view.controlled_by<tanks::Tank>(player);
    if (player < 0 || !own || match.phase() != retcon::Phase::running) return;
    landing_ = tanks::landing_point(view, player, *own);
    const auto target = view.controlled_by<tanks::Tank>((player + 1) % options.players);
    const retcon::Tick tick = match.stats().tick;
    if (options.mode != retcon::Mode::server || !target || tick < next_shot_) return;
    next_shot_ = tick + 15;
    match.shoot(retcon::ray(own->position, target->position - own->position));
  }

  void print(const retcon::Match& match, retcon::MachineId machine) const {
    const retcon::Stats stats = match.stats();
    std::printf("{\"machine\": %d, \"finished\": %s, \"tick\": %" PRId64 ", \"hash\": \"%016" PRIx64
                "\", \"hits\": %d, \"blasts\": %d, \"landing_z\": %.3f}\n",
                machine, match.phase() == retcon::Phase::finished ? "true" : "false",
                stats.confirmed_tick, stats.confirmed_hash, hits_, blasts_, landing_.z);
  }

 private:
  int hits_ = 0;
  int blasts_ = 0;
  retcon::Tick next_shot_ = 0;
  retcon::Vec3 landing_{};
};

bool simulate(const retcon::Options& options) {
  const retcon::testkit::Scenario scenario{.options = options,
                                           .link = {.rtt_ms = 100, .jitter_ms = 10, .loss = 0.02}};
  auto simulator =
      must(retcon::testkit::Simulator::create(scenario, tanks::game().sample(tanks::bot)));
  std::map<retcon::MachineId, Crew> crews;
  simulator.after_update([&](retcon::MachineId machine, retcon::Match& match) {
    crews[machine].after_update(match, options, machine);
  });
  const retcon::testkit::Report report = simulator.run();
  for (const auto& [machine, crew] : crews) crew.print(*simulator.match(machine), machine);
  return report.ok;
}

template <class Transport>
bool play(Transport transport, const retcon::Options& options,
          const std::vector<std::string>& peers) {
  for (const std::string& peer : peers) {
    const std::size_t equals = peer.find('=');
    must(transport.add_peer(machine_named(peer.substr(0, equals)), peer.substr(equals + 1)));
  }
  retcon::Match match = must(retcon::Match::create(tanks::game().sample(tanks::bot), options));
  Crew crew;
  while (match.active()) {
    must(transport.update(match));
    crew.after_update(match, options, options.machine);
    for (const retcon::Event& event : match.events()) {
      if (event.kind == retcon::EventKind::ended || event.kind == retcon::EventKind::desync)
        std::fprintf(stderr, "%s\n", event.message.data());
    }
    transport.wait(match);
  }
  crew.print(match, options.machine);
  return match.phase() == retcon::Phase::finished;
}

}  // namespace

int main(int argc, char** argv) try {
  retcon::Options options{
      .tick_rate = tanks::tick_rate, .ticks = 90, .nonce = std::random_device()()};
  std::string mode = "server";
  std::string machine = "0";
  std::string listen;
  std::vector<std::string> peers;
  bool websocket = false;
  CLI::App app("Plays tanks with a bot.");
  app.add_option("--mode", mode)->check(CLI::IsMember({"peers", "server"}));
  app.add_option("--players", options.players);
  app.add_option("--ticks", options.ticks);
  app.add_option("--machine", machine, "This one: a number, or server");
  app.add_option("--listen", listen, "HOST:PORT");
  app.add_option("--peer", peers, "MACHINE=HOST:PORT");
  app.add_flag("--websocket", websocket, "In place of UDP, for a browser");
  CLI11_PARSE(app, argc, argv);

  options.mode = mode == "server" ? retcon::Mode::server : retcon::Mode::peers;
  if (listen.empty()) return simulate(options) ? 0 : 1;
  options.machine = machine_named(machine);
  for (int player = 0; options.machine == retcon::server && player < options.players; ++player)
    options.awaited_machines.push_back(player);
  const bool finished = websocket ? play(must(retcon::WebSocket::open(listen)), options, peers)
                                  : play(must(retcon::Udp::open(listen)), options, peers);
  return finished ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "tanks: %s\n", error.what());
  return 2;
}
