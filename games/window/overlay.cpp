#include "window/overlay.hpp"

#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "window/connection.hpp"

namespace window {
namespace {

using retcon::Stats;

constexpr float plot_height = 88;
constexpr float slider_width = 170;
constexpr float column_gap = 22;

constexpr ImU32 panel = IM_COL32(13, 10, 26, 255);
constexpr ImU32 well = IM_COL32(28, 23, 50, 255);
constexpr ImU32 lit_well = IM_COL32(46, 38, 80, 255);
constexpr ImU32 grab = IM_COL32(110, 92, 200, 255);
constexpr ImU32 dim = IM_COL32(150, 142, 185, 255);
constexpr ImU32 bright = IM_COL32(238, 234, 255, 255);
constexpr ImU32 teal = IM_COL32(70, 225, 215, 255);
constexpr ImU32 amber = IM_COL32(255, 176, 66, 255);
constexpr ImU32 red = IM_COL32(255, 96, 112, 255);

constexpr auto aid_switches =
    std::to_array<AidSwitch>({{"F2 smoothing", SDL_SCANCODE_F2, &Tuning::smoothing},
                              {"F3 prediction", SDL_SCANCODE_F3, &Tuning::prediction},
                              {"F4 compensation", SDL_SCANCODE_F4, &Tuning::compensation}});

void apply_theme() {
  ImGuiStyle& style = ImGui::GetStyle();
  style.WindowPadding = {18, 10};
  style.WindowBorderSize = 0;
  style.FramePadding = {4, 3};
  style.ItemSpacing = {8, 6};
  const auto color = [&](ImU32 value, std::initializer_list<ImGuiCol> parts) {
    for (const ImGuiCol part : parts) style.Colors[part] = ImColor(value);
  };
  color(panel, {ImGuiCol_WindowBg});
  color(bright, {ImGuiCol_Text});
  color(well, {ImGuiCol_FrameBg});
  color(lit_well, {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive});
  color(grab, {ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive});
  color(teal, {ImGuiCol_CheckMark});
}

void write(const std::string& text, ImU32 color) {
  ImGui::PushStyleColor(ImGuiCol_Text, color);
  ImGui::TextUnformatted(text.c_str());
  ImGui::PopStyleColor();
}

// Upright rectangles only, which SDL's software renderer draws fast and exactly. Where `alarms` is
// above 0, a bar is red.
void plot(const char* title, const std::string& reading, std::span<const float> values,
          float scale_step, ImU32 color, float plot_width, std::span<const float> alarms = {}) {
  const ImVec2 plot_size = {plot_width, plot_height};
  const float top = scale_step * (1 + std::floor(std::ranges::max(values) / scale_step));
  ImGui::BeginGroup();
  write(title, dim);
  ImGui::SameLine();
  write(reading, color);

  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const float floor_y = corner.y + plot_size.y;
  list.AddRectFilled(corner, {corner.x + plot_size.x, floor_y}, well);
  const float bar_width = plot_size.x / static_cast<float>(values.size());
  float x = corner.x;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const float left = std::round(x);
    x += bar_width;
    if (values[i] <= 0) continue;
    const ImU32 edge = i < alarms.size() && alarms[i] > 0 ? red : color;
    const ImU32 shade = (edge & ~IM_COL32_A_MASK) | IM_COL32(0, 0, 0, 130);
    const float y = std::round(floor_y - plot_size.y * values[i] / top);
    list.AddRectFilled({left, y}, {std::round(x), floor_y}, shade);
    list.AddRectFilled({left, y - 2}, {std::round(x), y}, edge);
  }
  list.AddText({corner.x + 4, corner.y}, dim, fmt::format("{:.0f}", top).c_str());
  ImGui::Dummy(plot_size);
  ImGui::EndGroup();
  ImGui::SameLine(0, column_gap);
}

void figure(const char* name, const std::string& value, ImU32 color = bright) {
  constexpr float name_width = 78;
  write(name, dim);
  ImGui::SameLine(name_width);
  write(value, color);
}

void figure_of_waiting(const retcon::Match& match) {
  std::string awaited;
  for (int player = 0; const auto stats = match.player_stats(player); ++player) {
    if (stats->awaited) awaited += fmt::format("player {} ", player);
  }
  figure("waiting for", awaited.empty() ? "nobody" : awaited, awaited.empty() ? bright : amber);
}

void draw_mispredictions(const retcon::Match& match) {
  constexpr int rows = 4;
  write("MISPREDICTED, WORST ERROR", dim);
  int shown = 0;
  for (const retcon::FieldStats& each : match.field_stats()) {
    if (each.corrections == 0 || shown++ == rows) break;
    const bool existence = *each.field == '\0';
    write(fmt::format("{} {}", each.entity_type, existence ? "spawn or end" : each.field), bright);
    ImGui::SameLine(124);
    write(fmt::to_string(each.corrections), amber);
    if (existence) continue;
    ImGui::SameLine(166);
    write(fmt::format("{:.2f}", each.largest_error), dim);
  }
  if (shown == 0) write("nothing so far", bright);
}

void draw_latest_clients(const retcon::Match& server) {
  constexpr std::size_t rows = 4;
  std::vector<std::pair<int, retcon::PlayerStats>> clients;
  for (int player = 0; const auto stats = server.player_stats(player); ++player) {
    if (stats->present && stats->machine != retcon::server) clients.emplace_back(player, *stats);
  }
  std::ranges::stable_sort(clients, std::greater(),
                           [](const auto& client) { return client.second.late_inputs; });
  write("MOST LATE INPUTS, PING", dim);
  for (const auto& [player, stats] : std::span(clients).first(std::min(rows, clients.size()))) {
    const auto link = server.link_stats(stats.machine).value_or(retcon::LinkStats{});
    write(fmt::format("player {}", player), bright);
    ImGui::SameLine(80);
    write(fmt::to_string(stats.late_inputs), amber);
    ImGui::SameLine(130);
    write(fmt::format("{:.0f} ms", link.rtt_us / 1000.0), dim);
  }
  if (clients.empty()) write("no clients", bright);
}

void draw_tally(const Tally& tally) {
  const auto pair = [](const char* name, int count, ImU32 color) {
    write(name, dim);
    ImGui::SameLine(0, 4);
    write(fmt::to_string(count), color);
    ImGui::SameLine();
  };
  pair("effects", tally.started, bright);
  pair("cancelled", tally.cancelled, amber);
  ImGui::SameLine(slider_width + ImGui::GetStyle().ItemSpacing.x);
  pair("accepted", tally.accepted, bright);
  pair("refused", tally.rejected + tally.timed_out, amber);
}

template <class Draw>
void column(float x, const Draw& draw) {
  ImGui::SameLine(x);
  ImGui::BeginGroup();
  draw();
  ImGui::EndGroup();
}

}  // namespace

Overlay::Overlay(const retcon::Options& options)
    : player_(local_player(options)),
      role_(options.mode != retcon::Mode::server ? Role::peer
            : options.machine == retcon::server  ? Role::server
                                                 : Role::client) {}

std::span<const AidSwitch> Overlay::switches() const {
  return std::span(aid_switches).first(role_ == Role::client ? aid_switches.size() : 1);
}

float Overlay::per_second(const History& history) {
  // The newest sample is still filling.
  return std::accumulate(history.end() - 1 - samples_per_second, history.end() - 1, 0.0F);
}

void Overlay::record(const retcon::Match& match, double now_ms) {
  constexpr double sample_ms = 1000.0 / samples_per_second;
  sample_ends_ms_ = std::max(sample_ends_ms_, now_ms - samples * sample_ms);
  link_ = slowest_link(match);
  for (; sample_ends_ms_ <= now_ms; sample_ends_ms_ += sample_ms) {
    for (History* history : {&ping_ms_, &congested_, &upsets_, &sent_bytes_, &received_bytes_}) {
      std::shift_left(history->begin(), history->end(), 1);
      history->back() = 0;
    }
    ping_ms_.back() = static_cast<float>(link_.rtt_us) / 1000;
    congested_.back() = match.congested() ? 1 : 0;
  }

  // A frame may span several updates, so the totals say more than the latest update does.
  const Stats stats = match.stats();
  const auto gain = [&](std::int64_t Stats::*total) {
    return static_cast<float>(stats.*total - last_.*total);
  };
  if (role_ != Role::peer) {
    upsets_.back() += gain(role_ == Role::client ? &Stats::corrections : &Stats::late_inputs);
  } else if (stats.rollbacks > last_.rollbacks) {
    upsets_.back() =
        std::max(upsets_.back(), gain(&Stats::replayed_ticks) / gain(&Stats::rollbacks));
  }
  // Greetings to a machine whose address is unknown never leave.
  if (link_.connected) sent_bytes_.back() += gain(&Stats::sent_bytes);
  received_bytes_.back() += gain(&Stats::received_bytes);
  last_ = stats;
}

void Overlay::draw(const retcon::Match& match, const retcon::Match* server, const Tally& tally,
                   Tuning& tuning) const {
  apply_theme();
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({0, screen.y - height});
  ImGui::SetNextWindowSize({screen.x, height});
  ImGui::Begin(
      "network", nullptr,
      ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoScrollWithMouse);
  const float plot_width = role_ == Role::peer ? 250 : 160;
  draw_ping(match, plot_width);
  if (role_ == Role::peer) {
    plot("ROLLBACK DEPTH", fmt::format("up to {:.0f} ticks", std::ranges::max(upsets_)), upsets_, 4,
         amber, plot_width);
    draw_peer_figures(match);
  } else {
    plot(role_ == Role::client ? "CORRECTIONS" : "LATE INPUTS",
         fmt::format("{:.0f}/s", per_second(upsets_)), upsets_, 4, amber, plot_width);
    if (role_ == Role::client) draw_client_figures(match, server);
    if (role_ == Role::server) draw_server_figures(match);
  }
  column(912, [&] {
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {4, 1});
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {8, 4});
    draw_sliders(match, tuning);
    draw_tally(tally);
    ImGui::PopStyleVar(2);
  });
  ImGui::End();
}

void Overlay::draw_ping(const retcon::Match& match, float plot_width) const {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  plot(role_ == Role::server ? "WORST PING" : "PING", fmt::format("{:.0f} ms", ping_ms_.back()),
       ping_ms_, 100, teal, plot_width, congested_);
  if (!match.congested()) return;
  // The figures are of what this machine sends, and the queue may be on the way here.
  const std::string alarm =
      link_.allowed_bytes_per_second > 0
          ? fmt::format("CONGESTED, queue {} ms\nallowed {} B/s", link_.queue_delay_us / 1000,
                        link_.allowed_bytes_per_second)
          : "CONGESTED";
  const float floor_y = corner.y + ImGui::GetTextLineHeightWithSpacing() + plot_height;
  const ImVec2 size = ImGui::CalcTextSize(alarm.c_str());
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled({corner.x, floor_y - size.y - 4}, {corner.x + size.x + 8, floor_y}, well);
  list.AddText({corner.x + 4, floor_y - size.y - 2}, red, alarm.c_str());
}

void Overlay::draw_link_figures() const {
  figure("jitter", fmt::format("{:.1f} ms", link_.jitter_us / 1000.0));
  figure("loss", fmt::format("{:.1f}%", 100 * link_.loss));
  figure("sending", fmt::format("{:.0f} B/s", per_second(sent_bytes_)));
  figure("receiving", fmt::format("{:.0f} B/s", per_second(received_bytes_)));
}

void Overlay::draw_peer_figures(const retcon::Match& match) const {
  float lead_ticks = 0;  // the furthest either way
  for (int player = 0; const auto stats = match.player_stats(player); ++player) {
    if (std::abs(stats->lead_ticks) > std::abs(lead_ticks)) lead_ticks = stats->lead_ticks;
  }
  column(562, [&] {
    draw_link_figures();
    figure_of_waiting(match);
  });
  column(730, [&] {
    figure("lead", fmt::format("{:+.1f} ticks", lead_ticks));
    figure("unsettled", fmt::format("{} ticks", last_.tick - 1 - last_.confirmed_tick));
    figure("rollbacks", fmt::to_string(last_.rollbacks));
    figure("replayed", fmt::format("{} steps", last_.replayed_ticks));
    figure("stalled", fmt::format("{} ticks", last_.stalled_ticks));
  });
}

void Overlay::draw_client_figures(const retcon::Match& match, const retcon::Match* server) const {
  const auto on_server = server != nullptr ? server->player_stats(player_) : std::nullopt;
  column(376, [&] {
    draw_link_figures();
    figure("margin", fmt::format("{:.1f} ticks", last_.input_margin_ticks));
  });
  column(532, [&] {
    figure("prediction", last_.paused ? "paused" : "running", last_.paused ? amber : bright);
    figure("ahead", fmt::format("{} ticks", last_.tick - 1 - last_.confirmed_tick));
    figure("corrections", fmt::to_string(last_.corrections));
    figure("replayed", fmt::format("{} steps", last_.replayed_ticks));
    // Only a server counts them.
    if (on_server) figure("late inputs", fmt::to_string(on_server->late_inputs));
  });
  column(694, [&] { draw_mispredictions(match); });
}

void Overlay::draw_server_figures(const retcon::Match& match) const {
  column(376, [&] { draw_link_figures(); });
  column(532, [&] {
    figure("tick", fmt::to_string(last_.tick));
    figure("late inputs", fmt::to_string(last_.late_inputs));
    figure("rejected", fmt::to_string(last_.rejected_inputs));
    figure("largest", fmt::format("{} B", last_.largest_packet_bytes));
  });
  column(694, [&] { draw_latest_clients(match); });
}

void Overlay::draw_sliders(const retcon::Match& match, Tuning& tuning) const {
  // Its name is in its format, to leave room for two in a row.
  const auto slider = [](const char* id, int& value, int most, const char* format,
                         ImGuiSliderFlags flags = 0) {
    return ImGui::SliderInt(id, &value, 0, most, format, flags | ImGuiSliderFlags_NoInput);
  };
  ImGui::PushItemWidth(slider_width);
  slider("##delay", tuning.delay_ms, Tuning::max_delay_ms, "one-way delay %d ms");
  ImGui::SameLine();
  slider("##jitter", tuning.jitter_ms, Tuning::max_jitter_ms, "jitter %d ms");
  slider("##loss", tuning.loss_percent, Tuning::max_loss_percent, "packet loss %d%%");
  ImGui::SameLine();
  slider("##kbps", tuning.kbps, Tuning::max_kbps,
         tuning.kbps > 0 ? "bandwidth %d kbps" : "any bandwidth", ImGuiSliderFlags_Logarithmic);
  if (const auto own = match.player_stats(player_); own && tuning.auto_input_delay) {
    tuning.input_delay_ticks = own->input_delay_ticks;
  }
  if (slider("##input", tuning.input_delay_ticks, Tuning::max_input_delay_ticks,
             "input delay %d ticks")) {
    tuning.auto_input_delay = false;
  }
  ImGui::SameLine();
  ImGui::Checkbox("auto", &tuning.auto_input_delay);
  for (const AidSwitch& each : switches()) {
    if (&each != &switches().front()) ImGui::SameLine();
    ImGui::Checkbox(each.label, &(tuning.*each.aid));
  }
  ImGui::PopItemWidth();
}

}  // namespace window
