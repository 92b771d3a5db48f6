#include "window/command_line.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <string>
#include <string_view>

namespace window {
namespace {

constexpr Tuning bad_link = {.delay_ms = 60, .jitter_ms = 10, .loss_percent = 5};

void add_match_options(CLI::App& app, const Usage& usage, Launch& launch) {
  app.add_option("--ticks", launch.ticks, "End after this many ticks, at 60 a second")
      ->check(CLI::Range(retcon::Tick{1}, RETCON_MAX_TICK));
  for (const NumberFlag& flag : usage.numbers) {
    app.add_option(flag.name, *flag.value, flag.help)->check(CLI::Range(flag.lowest, flag.highest));
  }
  for (const Switch& flag : usage.switches) app.add_flag(flag.name, *flag.value, flag.help);
  app.add_flag("--bot", launch.bot, "A bot plays for you until you press a key");
  app.add_option("--skill", launch.skill, "Of the bots; at 0 they stand still")
      ->check(CLI::Range(0, usage.top_skill))
      ->capture_default_str();
  app.add_option("--seed", launch.seed, "For the bots and the link's faults")
      ->capture_default_str();
  app.add_option("--fps", launch.frames_per_second, "Frames a second")
      ->check(CLI::Range(60, 240))
      ->capture_default_str();
  app.add_flag("--mute", launch.mute, "No sound");
  CLI::Option* headless = app.add_flag("--headless", launch.headless, "No window; a bot plays");
  app.add_option("--screenshot", launch.screenshot, "Write the last frame to this PNG file")
      ->excludes(headless);
}

void add_recording_options(CLI::App& app, Launch& launch) {
  CLI::Option* record = app.add_option("--record", launch.record, "Record the match to this file");
  app.add_option("--replay", launch.replay, "Watch this recording, in place of playing")
      ->excludes(record)
      ->excludes("--bot");
}

void add_link_options(CLI::App& app, Tuning& tuning) {
  app.add_option("--delay", tuning.delay_ms, "Milliseconds that each packet is held")
      ->check(CLI::Range(0, Tuning::max_delay_ms));
  app.add_option("--jitter", tuning.jitter_ms, "Milliseconds by which that varies, either way")
      ->check(CLI::Range(0, Tuning::max_jitter_ms));
  app.add_option("--loss", tuning.loss_percent, "Percent of packets that are lost")
      ->check(CLI::Range(0, Tuning::max_loss_percent));
  app.add_option("--kbps", tuning.kbps, "Kilobits a second that a link carries; 0 is no limit")
      ->check(CLI::Range(0, Tuning::max_kbps));
  CLI::Option* fixed_delay =
      app.add_option("--input-delay", tuning.input_delay_ticks, "Ticks before your input acts")
          ->check(CLI::Range(0, Tuning::max_input_delay_ticks))
          ->capture_default_str();
  app.add_flag("--auto-input-delay", tuning.auto_input_delay, "Let the ping decide that")
      ->excludes(fixed_delay);
}

void add_aid_options(CLI::App& app, const Usage& usage, Tuning& tuning) {
  const auto add = [&](const char* name, bool& aid, const char* help) {
    app.add_flag_callback(
        name, [&aid] { aid = false; }, help);
  };
  add("--no-smoothing", tuning.smoothing, "Draw each state as it comes");
  if (!usage.has_server) return;
  add("--no-prediction", tuning.prediction, "Draw yourself as the server last told");
  add("--no-compensation", tuning.compensation, "Have your shots judged in the server's present");
}

// Of the host's family, and open to the network only if the host is out there.
std::string listen_address_to_reach(std::string_view host) {
  if (host.starts_with("127.") || host.starts_with("localhost:")) return "127.0.0.1:0";
  if (host.starts_with("[::1]")) return "[::1]:0";
  return host.starts_with('[') ? "[::]:0" : "0.0.0.0:0";
}

void add_commands(CLI::App& app, const Usage& usage, Launch& launch) {
  const auto command = [&](const char* name, const char* help, Launch::Role role) {
    return app.add_subcommand(name, help)
        ->callback([&launch, role] { launch.role = role; })
        ->footer(fmt::format("The flags of `{} --help` work here too.", usage.program));
  };
  const auto listening = [&](CLI::App* host) {
    host->add_option("--listen", launch.listen_address, "host:port; port 0 takes a free one")
        ->default_str(usage.default_address);
  };
  listening(command("host", "Play, and let others join over UDP", Launch::Role::host));
  if (usage.has_server) {
    listening(command("serve", "Run a server with no window and no player", Launch::Role::serve));
  }
  CLI::App* join = command("join", "Join a host over UDP", Launch::Role::join);
  join->add_option("address", launch.host_address, "The host's host:port")
      ->default_val(usage.default_address);
  join->add_option("--listen", launch.listen_address,
                   "Your own host:port; default: one that suits the host's");
}

// Fills in the defaults that depend on the command.
void settle(const CLI::App& app, const Usage& usage, Launch& launch) {
  if (!launch.replay.empty()) {
    if (launch.role == Launch::Role::local) return;
    throw CLI::ValidationError("--replay", "takes no subcommand");
  }
  if (launch.role == Launch::Role::local) {
    if (app.count("--delay") == 0) launch.tuning.delay_ms = bad_link.delay_ms;
    if (app.count("--jitter") == 0) launch.tuning.jitter_ms = bad_link.jitter_ms;
    if (app.count("--loss") == 0) launch.tuning.loss_percent = bad_link.loss_percent;
  } else if (app.get_subcommands().front()->count("--listen") == 0) {
    launch.listen_address = launch.role == Launch::Role::join
                                ? listen_address_to_reach(launch.host_address)
                                : usage.default_address;
  }
  if (launch.role == Launch::Role::serve) {
    if (!launch.screenshot.empty()) throw CLI::ValidationError("--screenshot", "needs a window");
    launch.headless = true;
  }
  launch.bot = launch.bot || launch.headless;
}

}  // namespace

std::optional<int> parse_command_line(int argc, const char* const* argv, const Usage& usage,
                                      Launch& launch) {
  CLI::App app(usage.description, usage.program);
  app.fallthrough()->require_subcommand(0, 1);
  add_match_options(app, usage, launch);
  add_recording_options(app, launch);
  add_link_options(app, launch.tuning);
  add_aid_options(app, usage, launch.tuning);
  add_commands(app, usage, launch);
  try {
    app.parse(argc, argv);
    settle(app, usage, launch);
    const std::string fault = usage.fault && launch.replay.empty() ? usage.fault() : "";
    if (!fault.empty()) throw CLI::ValidationError(fault);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_bad_usage;
  }
  return {};
}

}  // namespace window
