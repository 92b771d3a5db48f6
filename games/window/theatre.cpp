#include "window/theatre.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <thread>

#include "window/key_hints.hpp"
#include "window/notice.hpp"
#include "window/time_bar.hpp"

namespace window {
namespace {

constexpr auto replay_hints = std::to_array<KeyHint>({{"SPACE", "pause"},
                                                      {"COMMA PERIOD", "step"},
                                                      {"LEFT RIGHT", "5 seconds"},
                                                      {"UP DOWN", "speed"},
                                                      {"HOME END", "start, end"},
                                                      {"ESC", "leave"}});

}  // namespace

Theatre::Theatre(const Launch& launch, Program& program, Replay& replay, Mixer& mixer,
                 const volatile std::sig_atomic_t& stop)
    : launch_(launch),
      program_(program),
      replay_(replay),
      mixer_(mixer),
      interrupted_(stop),
      last_tick_(replay.info().end_tick) {
  if (launch.ticks > 0) last_tick_ = std::min(last_tick_, replay.info().first_tick + launch.ticks);
}

retcon::Result<> Theatre::show_in(Window& window) {
  using Time = std::chrono::steady_clock;
  const std::chrono::microseconds frame_time(1'000'000 / launch_.frames_per_second);
  // A window that was held up carries on from where it was.
  constexpr double longest_frame_seconds = 0.133;

  retcon::Result<> status = advance(0);
  draw(window);
  for (auto last = Time::now(); status && interrupted_ == 0; draw(window)) {
    if (launch_.ticks > 0 && replay_.tick() >= last_tick_) break;
    std::this_thread::sleep_until(last + frame_time);
    if (!window.poll(height) || window.controls().pressed({{SDL_SCANCODE_ESCAPE}})) break;
    const bool obeyed = replay_.obey(window.controls());
    const auto now = Time::now();
    const std::chrono::duration<double> elapsed = now - std::exchange(last, now);
    status = advance(std::min(elapsed.count(), longest_frame_seconds));
    if (!obeyed) continue;
    fmt::print("tick {}: {}\n", replay_.tick(), replay_.pace());
    std::fflush(stdout);
  }
  return status;
}

retcon::Result<> Theatre::run_through() {
  retcon::Result<> status;
  while (status && interrupted_ == 0 && replay_.tick() < last_tick_ && replay_.match().active()) {
    replay_.step(1);
    status = advance(0);
  }
  return status;
}

retcon::Result<> Theatre::advance(double elapsed_seconds) {
  return replay_.advance(elapsed_seconds).map([&] {
    retcon::Match& match = replay_.match();
    while (const auto effect = match.next_effect()) {
      program_.on_effect(*effect, mixer_, replay_.seconds());
    }
    match.set_aids({.smoothing = launch_.tuning.smoothing});
    program_.follow(match, launch_.tuning, replay_.seconds());
  });
}

void Theatre::draw(Window& window) {
  Canvas& canvas = window.begin_frame();
  program_.draw(canvas,
                {replay_.match().view(), replay_.seconds(), time_bar_top - hints_height, false});
  draw_key_hints(canvas, replay_hints, time_bar_top);
  draw_time_bar(canvas, replay_.info(), replay_.tick(), replay_.pace());
  if (const auto& desync = replay_.desync()) draw_notice(canvas, {"DESYNC", *desync, true});
  window.end_frame();
}

Rows Theatre::summary() const {
  const retcon::Match& match = replay_.match();
  const char* ending = replay_.info().cut_off ? "cut off" : "finished";
  if (replay_.tick() < replay_.info().end_tick) ending = "left";
  Rows rows = program_.standings(match.state());
  rows.emplace(rows.begin(), "outcome",
               replay_.desync() ? fmt::format("desync: {}", *replay_.desync()) : ending);
  rows.emplace_back("ticks", fmt::to_string(replay_.tick()));
  rows.emplace_back("final state", fmt::format("{:016x}", match.stats().confirmed_hash));
  return rows;
}

}  // namespace window
