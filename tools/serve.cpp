#include <fmt/format.h>

#include <atomic>
#include <charconv>
#include <csignal>
#include <cstdlib>

#include "commands.hpp"
#include "games.hpp"
#include "output.hpp"
#include "retcon/rooms/endpoint.hpp"
#include "serve_config.hpp"

namespace retcon::tool {
namespace {

std::atomic<bool> asked_to_drain = false;

// A second signal has its usual effect.
void drain_on_signals() {
  struct sigaction action = {};
  action.sa_handler = [](int /*number*/) { asked_to_drain = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

int agones_port(const ServeConfig& config) {
  const char* variable = std::getenv("AGONES_SDK_HTTP_PORT");
  const std::string_view text = variable != nullptr ? variable : "";
  std::uint16_t port = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), port);
  if (port == 0 || parsed.ptr != text.data() + text.size()) {
    config.root.require("agones").require("enabled").fail(
        "needs a port in the variable AGONES_SDK_HTTP_PORT, which Agones sets");
  }
  return port;
}

std::string config_summary(const ServeConfig& config) {
  const rooms::ServiceOptions& settings = config.settings;
  std::string text = fmt::format(
      "rooms on {} {} a key, API on {}, Agones {}\nat most {} rooms and {} seats\n",
      settings.host.listen, config.root.find("key_file") ? "with" : "without", settings.api_listen,
      settings.agones ? "on" : "off", settings.host.max_rooms, settings.host.max_seats);
  for (const auto& [name, scenario] : config.kinds) {
    const Options& options = scenario.conditions.options;
    text += fmt::format("kind {}: {} in {} mode, {} players at {} Hz\n", printable(name),
                        scenario.game->name, mode_names.at(static_cast<std::size_t>(options.mode)),
                        options.players, options.tick_rate);
  }
  return text;
}

}  // namespace

ExitStatus serve(const ServeArguments& arguments) {
  drain_on_signals();
  ServeConfig config = load_serve_config(arguments.config);
  rooms::ServiceOptions& settings = config.settings;
  settings.host.open_without_key = arguments.open_without_key;
  if (!config.root.find("key_file") && !arguments.open_without_key &&
      !rooms::Endpoint::parse(settings.host.listen)->is_loopback()) {
    config.root.require("listen").fail(
        "beyond loopback, a server needs key_file, or the flag --open-without-key");
  }
  if (arguments.check) {
    print(config_summary(config));
    return exit_good;
  }
  load_secrets(config);
  if (settings.agones) settings.agones->port = agones_port(config);
  for (auto& [name, scenario] : config.kinds) {
    load_server_files(scenario, Clients::elsewhere);
    rooms::Blueprint blueprint = scenario.game->blueprint(scenario);
    // A room that has some of its players waits for the rest as long as an empty one would.
    blueprint.options.connect_timeout_ms = settings.host.idle_ms;
    settings.kinds.emplace(name, std::move(blueprint));
  }
  Result<> served = rooms::serve(std::move(settings), [] { return asked_to_drain.load(); });
  if (served) return exit_good;
  std::string& cause = served.error().message;
  if (cause.starts_with("api_")) cause[3] = '.';
  throw UsageError(config.path + ": " + cause);
}

}  // namespace retcon::tool
