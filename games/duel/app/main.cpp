#include <fmt/core.h>

#include <csignal>
#include <cstdio>
#include <optional>

#include "duel/app/chronicle.hpp"
#include "duel/app/connection.hpp"
#include "duel/app/keymap.hpp"
#include "duel/app/launch.hpp"
#include "duel/app/screen.hpp"

namespace duel {
namespace {

volatile std::sig_atomic_t interrupted = 0;

int complain(const std::string& message, int status) {
  fmt::print(stderr, "duel: {}\n", message);
  return status;
}

// One run of the program, from the first packet to the last.
class Bout {
 public:
  Bout(const Launch& launch, Seat& seat, Connection& connection)
      : launch_(launch),
        seat_(seat),
        connection_(connection),
        match_(connection.match()),
        chronicle_(connection, launch.player()),
        tuning_(launch.tuning) {}

  retcon::Result<> play_in(Screen& screen) {
    // Without a set length, the window stays to show how the match ended.
    while (interrupted == 0 && (match_.active() || launch_.ticks == 0)) {
      const window::Tuning before = tuning_;
      screen.draw(connection_, chronicle_, seat_, tuning_);
      if (!screen.poll()) break;
      auto status =
          retune(before)
              .and_then([&] { return seat_.press(match_, read_input(screen.window().controls())); })
              .and_then([&] { return advance(); });
      if (!status) return status;
    }
    screen.draw(connection_, chronicle_, seat_, tuning_);
    return {};
  }

  // Leaving takes a few more updates, so that the opponent hears of it.
  retcon::Result<> play_out(bool leaving) {
    while (match_.active()) {
      if (leaving || interrupted != 0) match_.leave();
      if (auto status = advance(); !status) return status;
    }
    return {};
  }

  [[nodiscard]] int conclude() const {
    fmt::print("{}", chronicle_.summary(tuning_));
    return chronicle_.went_well() ? 0 : exit_failed;
  }

 private:
  retcon::Result<> advance() {
    return connection_.advance().map([&] { chronicle_.update(); });
  }

  retcon::Result<> retune(const window::Tuning& before) {
    if (tuning_ == before || !match_.active()) return {};
    if (tuning_.input_delay() != before.input_delay()) {
      auto status = match_.set_input_delay(launch_.player(), tuning_.input_delay());
      if (!status) return status;
    }
    return connection_.impair(tuning_.impairment());
  }

  const Launch& launch_;
  Seat& seat_;
  Connection& connection_;
  retcon::Match& match_;
  Chronicle chronicle_;
  window::Tuning tuning_;
};

int run(const Launch& launch) {
  Seat seat(launch);
  const OpenedConnection connection = launch.role == Launch::Role::local
                                          ? connect_to_simulated_bot(launch, seat)
                                          : connect_over_udp(launch, seat);
  if (!connection) {
    const bool misused = connection.error().status == RETCON_INVALID_ARGUMENT;
    return complain(connection.error().message, misused ? exit_bad_usage : exit_failed);
  }

  std::optional<Screen> screen;
  if (!launch.headless) {
    auto opened = window::Window::open("Retcon duel");
    if (!opened) {
      return complain(fmt::format("{}; --headless plays without one", opened.error().message),
                      exit_bad_usage);
    }
    screen.emplace(std::move(*opened), launch);
  }
  fmt::print("player {}, {}\n", launch.player(), (*connection)->description());
  std::fflush(stdout);

  Bout bout(launch, seat, **connection);
  retcon::Result<> status = screen ? bout.play_in(*screen) : retcon::Result<>{};
  if (status) status = bout.play_out(/*leaving=*/screen.has_value());
  if (status && !launch.screenshot.empty()) {
    status = screen->window().save_screenshot(launch.screenshot);
  }
  const int exit_status = bout.conclude();
  return status ? exit_status : complain(status.error().message, exit_failed);
}

}  // namespace
}  // namespace duel

int main(int argc, char** argv) {
  const auto launch = duel::parse_command_line(argc, argv);
  if (!launch) return launch.error();
  for (const int signal : {SIGINT, SIGTERM})
    std::signal(signal, [](int) { duel::interrupted = 1; });
  return duel::run(*launch);
}
