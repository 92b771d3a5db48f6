// What the readers of a scenario's tables share. Each throws UsageError.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "games.hpp"
#include "scenario.hpp"
#include "toml_value.hpp"

namespace retcon::tool {

inline constexpr Tick max_named_tick = 2 * RETCON_MAX_TICK;
inline constexpr int max_delay_ms = 60'000;

void read_links(const TomlValue& table, testkit::Scenario& conditions);
void read_machine(const TomlValue& table, Scenario& scenario);
void read_events(const TomlValue& root, testkit::Scenario& conditions);
void read_players(const TomlValue& root, Scenario& scenario);
void read_game_options(const TomlValue& table, Scenario& scenario);

template <class Names>
[[noreturn]] void refuse_choice(const TomlValue& value, const Names& names) {
  value.fail(
      fmt::format("must be one of {}, not \"{:.40}\"", fmt::join(names, ", "), value.text()));
}

// `names` are in the order of the enum's values.
template <class Enum, std::size_t Count>
Enum read_choice(const TomlValue& value, const std::array<std::string_view, Count>& names) {
  const auto found = std::ranges::find(names, value.text());
  if (found == names.end()) refuse_choice(value, names);
  return static_cast<Enum>(found - names.begin());
}

inline void read_number(const TomlValue& table, std::string_view key, double& into, double low,
                        double high) {
  if (const auto value = table.find(key)) into = value->number(low, high);
}

inline void require_server_mode(const TomlValue& value, const Options& options) {
  if (options.mode != Mode::server) value.fail("is for mode = \"server\"");
}

inline void read_integer(const TomlValue& table, std::string_view key, int& into, int low,
                         int high) {
  if (const auto value = table.find(key)) into = value->small_integer(low, high);
}

inline void read_server_option(const TomlValue& table, std::string_view key, Options& options,
                               int Options::*member, int low, int high) {
  if (const auto value = table.find(key)) require_server_mode(*value, options);
  read_integer(table, key, options.*member, low, high);
}

inline int read_ticks_or_auto(const TomlValue& value, int most) {
  if (!value.is_text()) return value.small_integer(0, most);
  if (value.text() != "auto") value.fail("must be a number of ticks, or \"auto\"");
  return automatic;
}

inline int read_input_delay(const TomlValue& value) {
  return read_ticks_or_auto(value, RETCON_MAX_INPUT_DELAY_TICKS);
}

inline Tick read_fault_tick(const TomlValue& value, const GameKind& game) {
  if (!game.is_mixer) value.fail(fmt::format("is for the mixer games, not for {}", game.name));
  return value.integer(0, max_named_tick);
}

}  // namespace retcon::tool
