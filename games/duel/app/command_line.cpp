#include <CLI/CLI.hpp>
#include <string>
#include <string_view>

#include "duel/app/launch.hpp"
#include "duel/bot.hpp"

namespace duel {
namespace {

using window::Tuning;

constexpr const char* default_host_address = "127.0.0.1:7460";
constexpr Tuning bad_link = {.delay_ms = 60, .jitter_ms = 10, .loss_percent = 5};

void add_match_options(CLI::App& app, Launch& launch) {
  app.add_option("--ticks", launch.ticks, "End after this many ticks, at 60 a second")
      ->check(CLI::Range(retcon::Tick{1}, RETCON_MAX_TICK));
  app.add_option("--rounds", launch.rounds_to_win, "End when a player has won this many rounds")
      ->check(CLI::Range(1, 99));
  app.add_flag("--bot", launch.bot, "A bot plays your fighter until you press a key");
  app.add_option("--skill", launch.skill, "Of the bots; at 0 they stand still")
      ->check(CLI::Range(0, Bot::top_skill))
      ->capture_default_str();
  app.add_option("--seed", launch.seed, "For the bots and the link's faults")
      ->capture_default_str();
  CLI::Option* headless = app.add_flag("--headless", launch.headless, "No window; a bot plays");
  app.add_option("--screenshot", launch.screenshot, "Write the last frame to this PNG file")
      ->excludes(headless);
}

void add_link_options(CLI::App& app, Tuning& tuning) {
  app.add_option("--delay", tuning.delay_ms, "Milliseconds that each packet is held")
      ->check(CLI::Range(0, Tuning::max_delay_ms));
  app.add_option("--jitter", tuning.jitter_ms, "Milliseconds by which that varies, either way")
      ->check(CLI::Range(0, Tuning::max_jitter_ms));
  app.add_option("--loss", tuning.loss_percent, "Percent of packets that are lost")
      ->check(CLI::Range(0, Tuning::max_loss_percent));
  CLI::Option* fixed_delay =
      app.add_option("--input-delay", tuning.input_delay_ticks, "Ticks before your input acts")
          ->check(CLI::Range(0, Tuning::max_input_delay_ticks))
          ->capture_default_str();
  app.add_flag("--auto-input-delay", tuning.auto_input_delay, "Let the ping decide that")
      ->excludes(fixed_delay);
}

// Of the host's family, and open to the network only if the host is out there.
std::string listen_address_to_reach(std::string_view host) {
  if (host.starts_with("127.") || host.starts_with("localhost:")) return "127.0.0.1:0";
  if (host.starts_with("[::1]")) return "[::1]:0";
  return host.starts_with('[') ? "[::]:0" : "0.0.0.0:0";
}

void settle_local_play(const CLI::App& app, Launch& launch) {
  if (app.count("--delay") == 0) launch.tuning.delay_ms = bad_link.delay_ms;
  if (app.count("--jitter") == 0) launch.tuning.jitter_ms = bad_link.jitter_ms;
  if (app.count("--loss") == 0) launch.tuning.loss_percent = bad_link.loss_percent;
  const bool ends = launch.ticks > 0 || (launch.rounds_to_win > 0 && launch.skill > 0);
  if (launch.headless && !ends) {
    throw CLI::ValidationError("--headless", "needs --ticks, or --rounds and bots that fight");
  }
}

}  // namespace

tl::expected<Launch, int> parse_command_line(int argc, const char* const* argv) {
  Launch launch;
  CLI::App app(
      "A fighting game on Retcon. With no subcommand, you play a bot across a simulated bad link.",
      "duel");
  app.fallthrough()->require_subcommand(0, 1);
  add_match_options(app, launch);
  add_link_options(app, launch.tuning);

  CLI::App* host = app.add_subcommand("host", "Wait for a player to join over UDP");
  host->add_option("--listen", launch.listen_address, "host:port; port 0 takes a free one")
      ->default_str(default_host_address);
  CLI::App* join = app.add_subcommand("join", "Join a host over UDP");
  join->add_option("address", launch.host_address, "The host's host:port")
      ->default_val(default_host_address);
  join->add_option("--listen", launch.listen_address,
                   "Your own host:port; default: one that suits the host's");
  for (CLI::App* command : {host, join})
    command->footer("The flags of `duel --help` work here too.");

  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) settle_local_play(app, launch);
  } catch (const CLI::ParseError& error) {
    return tl::make_unexpected(app.exit(error) == 0 ? 0 : exit_bad_usage);
  }
  for (const CLI::App* chosen : app.get_subcommands()) {
    launch.role = chosen == host ? Launch::Role::host : Launch::Role::join;
    if (!chosen->get_option("--listen")->empty()) continue;
    launch.listen_address =
        chosen == host ? default_host_address : listen_address_to_reach(launch.host_address);
  }
  launch.bot = launch.bot || launch.headless;
  return launch;
}

}  // namespace duel
