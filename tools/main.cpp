// The command line of `retcon`.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <charconv>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <string>

#include "bench.hpp"
#include "commands.hpp"
#include "output.hpp"

namespace retcon::tool {
namespace {

// CLI11 would wrap -1 round, and read 010 as octal.
std::uint64_t parse_number(const std::string& flag, const std::string& text, std::uint64_t min = 0,
                           std::uint64_t max = UINT64_MAX) {
  std::uint64_t number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error == std::errc{} && stop == end && number >= min && number <= max) return number;
  throw UsageError(flag + ": must be an integer from " + std::to_string(min) + " to " +
                   (max == UINT64_MAX ? "2^64 - 1" : std::to_string(max)) + ", not \"" + text +
                   "\"");
}

void add_scenario_options(CLI::App& command, RunArguments& arguments) {
  command.add_option("SCENARIO", arguments.scenario, "A TOML file")->required();
  command.add_flag("--json", arguments.json, "Print the report as one JSON object");
  command
      .add_option_function<std::string>(
          "--seed", [&](const std::string& text) { arguments.seed = parse_number("--seed", text); },
          "Replace the scenario's seed")
      ->type_name("N");
}

void add_run_options(CLI::App& command, RunArguments& arguments) {
  add_scenario_options(command, arguments);
  command.add_option("--trace", arguments.trace_directory, "Write each machine's trace here")
      ->type_name("DIR");
  command.add_option("--record", arguments.record_file, "Write a recording of the match")
      ->type_name("FILE");
}

void add_replay_commands(CLI::App& replay, ReplayArguments& arguments, bool& json) {
  replay.require_subcommand(0, 1);
  const auto add = [&](const char* name, const char* description, const char* file) -> CLI::App& {
    CLI::App& command = *replay.add_subcommand(name, description);
    command.add_option(file, arguments.file, "A recording")->required();
    command.add_flag("--json", json, "Print the result as one JSON object");
    return command;
  };
  add("verify", "Run its inputs again, and compare every state", "FILE")
      .add_option("--tracks", arguments.tracks, "Where the file of a tracks match is now")
      ->type_name("FILE");
  add("diff", "Find the first tick and field in which two differ", "A")
      .add_option("B", arguments.other_file, "Another of the same match")
      ->required();
  add("info", "Describe it", "FILE");
  add("report", "Plot it in one HTML page", "FILE")
      .add_option("-o,--output", arguments.output, "Where to write it (default FILE.html)")
      ->type_name("PAGE");
}

ExitStatus run_replay(const CLI::App& command, const ReplayArguments& arguments) {
  if (command.got_subcommand("verify")) return replay_verify(arguments);
  if (command.got_subcommand("diff")) return replay_diff(arguments);
  if (command.got_subcommand("info")) return replay_info(arguments);
  if (command.got_subcommand("report")) return replay_report(arguments);
  throw UsageError("replay needs a command: verify, diff, info or report (see --help)");
}

void add_play_options(CLI::App& command, PlayArguments& network) {
  command.add_option("--machine", network.machine, "Which one to run: a number, or \"server\"")
      ->type_name("M")
      ->required();
  command.add_option("--listen", network.listen, "This machine's address")
      ->type_name("HOST:PORT")
      ->required();
  command.add_option("--peer", network.peers, "Another machine's address; may be repeated")
      ->type_name("M=HOST:PORT")
      ->allow_extra_args(false);
  const auto set_wait = [&](double seconds) {
    if (!(seconds >= 0 && seconds <= double{RETCON_MAX_TIMEOUT_MS} / 1000)) {
      throw UsageError("--wait: must be from 0 to 86400 seconds");
    }
    network.wait_seconds = seconds;
  };
  command
      .add_option_function<double>("--wait", set_wait,
                                   "How long to wait for the others (default 15; 0: for ever)")
      ->type_name("SECONDS");
  CLI::Option* key =
      command.add_option("--key", network.key_file, "The 32 bytes that a secure match shares")
          ->type_name("FILE");
  command.add_option("--token", network.token_file, "This client's token for its server")
      ->type_name("FILE")
      ->excludes(key);
}

void add_token_options(CLI::App& command, TokenArguments& token, bool& json) {
  const auto add_number = [&](const std::string& flag, std::uint64_t& number, const char* help,
                              std::uint64_t min = 0, std::uint64_t max = UINT64_MAX) {
    const auto set = [=, &number](const std::string& text) {
      number = parse_number(flag, text, min, max);
    };
    return command.add_option_function<std::string>(flag, set, help)->type_name("N");
  };
  constexpr std::uint64_t year_seconds = 365 * 86'400;
  command.add_option("--key", token.key_file, "The 32 bytes that the servers have too")
      ->type_name("FILE")
      ->required();
  add_number("--room", token.room, "Its room (default 0)");
  add_number("--machine", token.machine, "Its seat", 0, RETCON_MAX_CLIENTS - 1)->required();
  add_number("--user", token.user, "Your own number for its holder (default 0)");
  add_number("--expires-in", token.expires_in_seconds, "Seconds (default 60)", 1, year_seconds);
  command.add_option("-o,--output", token.output, "Where to write it")
      ->type_name("FILE")
      ->required();
  command.add_flag("--json", json, "Print its claims as one JSON object");
}

CLI::App& add_serve_command(CLI::App& app, ServeArguments& arguments) {
  CLI::App& command = *app.add_subcommand("serve", "Host many rooms on one UDP port");
  command.add_option("CONFIG", arguments.config, "A TOML file")->required();
  command.add_flag("--open-without-key", arguments.open_without_key,
                   "Listen beyond loopback with no key_file, so that anyone can take a seat");
  command.add_flag("--check", arguments.check, "Describe the file and stop, reading no secret");
  return command;
}

CLI::App& add_load_command(CLI::App& app, LoadArguments& arguments, bool& json) {
  CLI::App& command =
      *app.add_subcommand("load", "Fill a running server with bots, and measure it");
  command.add_option("CONFIG", arguments.config, "The server's file")->required();
  command.add_option("--kind", arguments.kind, "Which kind of room, if there are several");
  command.add_option("--rooms", arguments.rooms, "How many to fill (default 1)")
      ->check(CLI::Range(1, 65535));
  command.add_option("--seconds", arguments.seconds, "How long to measure (default 10)")
      ->check(CLI::Range(0.0, 86400.0));
  command.add_option("--threads", arguments.threads, "For the clients (default 1)")
      ->check(CLI::Range(1, 1024));
  command.add_option("--server", arguments.server, "In place of the file's listen")
      ->type_name("HOST:PORT");
  command.add_option("--api", arguments.api, "In place of its api.listen")->type_name("HOST:PORT");
  command.add_flag("--json", json, "Print the figures as one JSON object");
  return command;
}

CLI::App& add_soak_command(CLI::App& app, SoakArguments& arguments, bool& json) {
  CLI::App& command = *app.add_subcommand("soak", "Play random matches with random faults");
  command.add_flag("--json", json, "Print the counts and failures as one JSON object");
  const auto set_seeds = [&](const std::string& text) {
    const std::size_t dash = text.find('-', 1);
    arguments.first_seed = parse_number("--seeds", text.substr(0, dash), 0, INT64_MAX);
    arguments.last_seed = dash == std::string::npos ? arguments.first_seed
                                                    : parse_number("--seeds", text.substr(dash + 1),
                                                                   arguments.first_seed, INT64_MAX);
  };
  command
      .add_option_function<std::string>("--seeds", set_seeds, "One, or a range (default 1-1000)")
      ->type_name("A-B");
  command.add_option("--mode", arguments.mode, "Only peers, lockstep, relay or server");
  command.add_option("--game", arguments.game, "mixer (the default), mixer-analog, duel or arena");
  command.add_option("--threads", arguments.threads, "Matches at a time (default 1)")
      ->check(CLI::Range(1, 1024));
  command
      .add_option("--trace", arguments.trace_directory, "Write one seed's story and traces here")
      ->type_name("DIR");
  const auto set_leak = [&](const std::string& text) {
    arguments.leak_at_tick = parse_number("--leak-at-tick", text, 0, RETCON_MAX_TICK);
  };
  command
      .add_option_function<std::string>("--leak-at-tick", set_leak,
                                        "Plant a bug in a mixer, to see the soak fail")
      ->type_name("T");
  return command;
}

int run(int argc, char** argv, RunArguments& arguments) {
  CLI::App app("Runs Retcon's reference games, in a simulator or over UDP.", "retcon");
  app.set_version_flag("--version", std::string("retcon ") + retcon_version());
  app.require_subcommand(0, 1);

  CLI::App& sim_command = *app.add_subcommand("sim", "Run every machine, in simulated time");
  add_run_options(sim_command, arguments);
  sim_command.add_option("--record-all", arguments.record_directory, "Write each machine's here")
      ->type_name("DIR");
  PlayArguments network;
  CLI::App& play_command = *app.add_subcommand("play", "Run one machine, in real time over UDP");
  add_run_options(play_command, arguments);
  add_play_options(play_command, network);
  CLI::App& check_command = *app.add_subcommand("check", "Force rollbacks on one machine");
  add_scenario_options(check_command, arguments);
  ReplayArguments recordings;
  CLI::App& replay_command = *app.add_subcommand("replay", "Work with recordings");
  add_replay_commands(replay_command, recordings, arguments.json);
  TokenArguments token;
  CLI::App& token_command = *app.add_subcommand("token", "Issue a connect token for one seat");
  add_token_options(token_command, token, arguments.json);
  std::string benchmark;
  CLI::App& bench_command = *app.add_subcommand("bench", "Run one benchmark");
  bench_command
      .add_option(
          "NAME", benchmark,
          "room, history, hits, rewind or effects; or for callgrind, room-once or hits-once")
      ->required();
  bench_command.add_flag("--json", arguments.json, "Print the figures as one JSON object");
  ServeArguments serving;
  const CLI::App& serve_command = add_serve_command(app, serving);
  LoadArguments loading;
  const CLI::App& load_command = add_load_command(app, loading, arguments.json);
  SoakArguments soaking;
  const CLI::App& soak_command = add_soak_command(app, soaking, arguments.json);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + " (see --help)");
  }
  if (std::error_code ignored; std::filesystem::equivalent(arguments.record_file.value_or(""),
                                                           arguments.scenario, ignored)) {
    throw UsageError("--record: " + *arguments.record_file + " is the scenario itself");
  }
  if (sim_command.parsed()) return sim(arguments);
  if (play_command.parsed()) return play(arguments, network);
  if (check_command.parsed()) return check(arguments);
  recordings.json = arguments.json;
  if (replay_command.parsed()) return run_replay(replay_command, recordings);
  if (token_command.parsed()) return make_token(token, arguments.json);
  if (serve_command.parsed()) return serve(serving);
  loading.json = arguments.json;
  if (load_command.parsed()) return load(loading);
  soaking.json = arguments.json;
  if (soak_command.parsed()) return soak(soaking);
  if (bench_command.parsed()) return run_bench(benchmark, arguments.json);
  throw UsageError(
      "a command is required: sim, play, check, soak, replay, token, serve, load or bench "
      "(see --help)");
}

}  // namespace
}  // namespace retcon::tool

int main(int argc, char** argv) {
  using namespace retcon::tool;
  RunArguments arguments;
  try {
    return run(argc, argv, arguments);
  } catch (const UsageError& error) {
    print_error(error.what(), arguments.json);
    return exit_bad_usage;
  } catch (const BadRecording& error) {
    print_refusal(error, arguments.json);
    return exit_bad_match;
  } catch (const std::exception& error) {
    print_error(error.what(), arguments.json);
    return exit_bad_match;
  }
}
