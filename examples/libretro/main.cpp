#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <exception>

#include "play.hpp"

namespace {

constexpr int exit_bad_match = 1;
constexpr int exit_bad_usage = 2;

int run(const frontend::Settings& settings) {
  frontend::Console console(settings);
  frontend::Ending ending;
  if (settings.offline) {
    play_offline(console, settings);
  } else {
    ending = play_online(console, settings);
  }
  if (ending.played) {
    const frontend::Emulator& emulator = console.emulator();
    fmt::print("frame: {:016x}\nram: {:016x}\n", emulator.picture_hash(), emulator.ram_hash());
    if (!settings.screenshot_path.empty()) emulator.picture().save_png(settings.screenshot_path);
  }
  return ending.ok ? 0 : exit_bad_match;
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Plays a game of a libretro core over UDP, with rollback.");
  app.footer("Keys: arrows, Z = B, X = A, Enter = Start, right Shift = Select, Escape quits.");
  frontend::Settings settings;
  declare_flags(app, settings);
  try {
    app.parse(argc, argv);
    return run(settings);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_bad_usage;
  } catch (const std::exception& error) {
    fmt::print(stderr, "retcon-libretro: {}\n", error.what());
    return exit_bad_usage;
  }
}
