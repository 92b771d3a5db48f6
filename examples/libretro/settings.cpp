#include "settings.hpp"

#include <CLI/CLI.hpp>
#include <vector>

#include "pads.hpp"
#include "retcon/retcon.h"

namespace frontend {
namespace {

void add_peer(Settings& settings, const std::string& peer) {
  const int machine = peer.find('=') == 1 ? peer[0] - '0' : -1;
  if (machine < 0 || machine >= max_players) {
    throw CLI::ValidationError("--peer", "expected MACHINE=HOST:PORT, as in 0=127.0.0.1:7000");
  }
  settings.peers[machine] = peer.substr(2);
}

void declare_network_flags(CLI::App& app, Settings& settings) {
  CLI::Option* offline = app.add_flag("--offline", settings.offline, "Run alone, without Retcon");
  const auto add_peers = [&settings](const std::vector<std::string>& peers) {
    for (const std::string& peer : peers) add_peer(settings, peer);
  };
  for (CLI::Option* option : {
           app.add_option("--machine", settings.machine, "Which player this is, from 0"),
           app.add_option("--listen", settings.listen, "This machine's HOST:PORT"),
           app.add_option_function<std::vector<std::string>>(
                  "--peer", add_peers, "MACHINE=HOST:PORT; one side of each pair needs it")
               ->allow_extra_args(false),
           app.add_option("--loss", settings.link.loss, "Lose this share of packets sent, 0 to 1"),
           app.add_option("--rtt-ms", settings.link.rtt_ms, "Hold packets sent for half of this"),
           app.add_option("--jitter-ms", settings.link.jitter_ms, "Vary that by up to this"),
       }) {
    option->excludes(offline);
  }
}

}  // namespace

void declare_flags(CLI::App& app, Settings& settings) {
  app.option_defaults()->always_capture_default();
  app.add_option("core", settings.core_path, "A libretro core, such as nestopia_libretro.so")
      ->required()
      ->check(CLI::ExistingFile);
  app.add_option("rom", settings.rom_path, "The game")->required()->check(CLI::ExistingFile);

  app.add_option("--players", settings.players, "One on each machine")
      ->check(CLI::Range(2, max_players));
  app.add_flag("--share-pad", settings.share_pad, "Everyone holds the first pad");
  app.add_option("--delay", settings.delay_ticks, "Input delay in ticks")
      ->check(CLI::Range(0, int{RETCON_MAX_INPUT_DELAY_TICKS}));
  CLI::Option* ticks = app.add_option("--ticks", settings.ticks, "Stop after this many")
                           ->check(CLI::Range(std::int64_t{1}, RETCON_MAX_TICK));
  app.add_option("--tick-rate", settings.tick_rate, "Ticks a second, in place of the core's own")
      ->check(CLI::Range(1, int{RETCON_MAX_TICK_RATE}));

  app.add_flag("--bot", settings.bot, "A seeded bot plays; with --offline, for every player");
  app.add_flag("--headless", settings.headless, "No window or sound; implies --bot")->needs(ticks);
  app.add_option("--seed", settings.seed, "For the bot and the bad link");
  app.add_option("--screenshot", settings.screenshot_path, "Save the last frame as this PNG file");
  declare_network_flags(app, settings);
}

}  // namespace frontend
