#include "serve_config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "errors.hpp"
#include "file.hpp"
#include "retcon/rooms/endpoint.hpp"

namespace retcon::tool {
namespace {

constexpr int config_version = 1;
constexpr std::size_t most_secret_bytes = 1024;

std::string path_beside(const ServeConfig& config, const TomlValue& value) {
  if (value.text().empty() || value.text().find('\0') != std::string_view::npos) {
    value.fail("must name a file");
  }
  return std::filesystem::path(config.path).parent_path() / value.text();
}

std::string read_listen(const TomlValue& table, const char* usual) {
  const auto value = table.find("listen");
  if (!value) return usual;
  const Result<rooms::Endpoint> endpoint = rooms::Endpoint::parse(value->text());
  if (!endpoint) value->fail(endpoint.error().message);
  return endpoint->text();
}

void read_setting(const TomlValue& table, std::string_view key, int& into, int low, int high) {
  if (const auto value = table.find(key)) into = value->small_integer(low, high);
}

Scenario load_room_scenario(const ServeConfig& config, const TomlValue& value) {
  const std::string path = path_beside(config, value);
  try {
    Scenario scenario = load_scenario(path);
    Options& options = scenario.conditions.options;
    if (options.mode != Mode::server && options.mode != Mode::relay) {
      throw UsageError(path + R"(: mode: must be "server" or "relay" for a room)");
    }
    if (options.host_migration)
      throw UsageError(path + ": host_migration: a room's clients cannot reach each other");
    options.state_transfer = true;  // so that a relay's players can come back
    options.awaited_machines = testkit::awaited_machines_of(scenario.conditions);
    return scenario;
  } catch (const UsageError& error) {
    value.fail(error.what());
  }
}

void read_kinds(ServeConfig& config) {
  for (const TomlValue& table : config.root.list("kind")) {
    table.allow_only({"name", "scenario"});
    const TomlValue name = table.require("name");
    if (name.text().empty() || name.text().size() > RETCON_MAX_NAME_BYTES) {
      name.fail("must have from 1 to 63 bytes");
    }
    Scenario scenario = load_room_scenario(config, table.require("scenario"));
    if (!config.kinds.emplace(name.text(), std::move(scenario)).second) {
      name.fail("another kind has that name");
    }
  }
  if (config.kinds.empty()) config.root.require("kind").fail("needs at least one [[kind]]");
}

// No failure shows the value, which may be a secret that was put in place of its file's name.
std::string read_secret_file(const ServeConfig& config, const TomlValue& value) {
  const File file(std::fopen(path_beside(config, value).c_str(), "rb"));
  std::string bytes(most_secret_bytes + 1, '\0');
  if (file) bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0) {
    value.fail(fmt::format("cannot read that file: {}", std::strerror(errno)));
  }
  return bytes;
}

}  // namespace

ServeConfig load_serve_config(const std::string& path) {
  ServeConfig config{path, TomlValue::load(path, TomlValue::Lines::secret)};
  const TomlValue& root = config.root;
  root.check_version("the file", config_version);
  root.allow_only({"version", "listen", "key_file", "threads", "max_rooms", "max_seats", "idle_ms",
                   "overload_ms", "drain_ms", "api", "agones", "kind"});
  rooms::ServiceOptions& settings = config.settings;
  rooms::HostOptions& host = settings.host;
  host.listen = read_listen(root, "127.0.0.1:7000");
  if (const auto file = root.find("key_file")) path_beside(config, *file);
  read_setting(root, "threads", host.threads, 0, 1024);
  read_setting(root, "max_rooms", host.max_rooms, 1, RETCON_MAX_SESSIONS - 1);
  read_setting(root, "max_seats", host.max_seats, 1, RETCON_MAX_SESSIONS - 1);
  read_setting(root, "idle_ms", host.idle_ms, 1, RETCON_MAX_TIMEOUT_MS);
  read_setting(root, "overload_ms", host.overload_ms, 1, RETCON_MAX_TIMEOUT_MS);
  read_setting(root, "drain_ms", settings.drain_ms, 0, RETCON_MAX_TIMEOUT_MS);

  const TomlValue api = root.require("api");
  api.allow_only({"listen", "secret_file"});
  settings.api_listen = read_listen(api, "127.0.0.1:7001");
  path_beside(config, api.require("secret_file"));
  if (const auto agones = root.find("agones")) {
    agones->allow_only({"enabled", "period_ms"});
    rooms::AgonesOptions sdk;
    read_setting(*agones, "period_ms", sdk.period_ms, 10, 60'000);
    if (agones->require("enabled").boolean()) settings.agones = sdk;
  }
  read_kinds(config);
  return config;
}

void load_secrets(ServeConfig& config) {
  if (const auto file = config.root.find("key_file")) {
    const std::string bytes = read_secret_file(config, *file);
    if (bytes.size() != RETCON_KEY_BYTES) file->fail("that file must hold exactly 32 raw bytes");
    if (bytes.find_first_not_of('\0') == std::string::npos) file->fail("that key is all zeros");
    std::memcpy(config.settings.host.key.emplace().bytes, bytes.data(), bytes.size());
  }
  const TomlValue file = config.root.require("api").require("secret_file");
  std::string secret = read_secret_file(config, file);
  secret.erase(secret.find_last_not_of(" \r\n") + 1);
  // httplib would decode a % in the header that carries it.
  const auto fits = [](char c) { return c > ' ' && c <= '~' && c != '%'; };
  if (secret.size() < rooms::min_secret_bytes || secret.size() > most_secret_bytes ||
      !std::ranges::all_of(secret, fits)) {
    file.fail("that file must hold 16 to 1024 ASCII characters, with no space or %");
  }
  config.settings.api_secret = std::move(secret);
}

}  // namespace retcon::tool
