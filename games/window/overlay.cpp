#include "window/overlay.hpp"

#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <string>

namespace window {
namespace {

const ImVec2 plot_size = {250, 88};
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

// Upright rectangles only, which SDL's software renderer draws fast and exactly.
void plot(const char* title, const std::string& reading, std::span<const float> values,
          float scale_step, ImU32 color) {
  const float top = scale_step * (1 + std::floor(std::ranges::max(values) / scale_step));
  ImGui::BeginGroup();
  write(title, dim);
  ImGui::SameLine();
  write(reading, color);

  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const float floor_y = corner.y + plot_size.y;
  list.AddRectFilled(corner, {corner.x + plot_size.x, floor_y}, well);
  const ImU32 shade = (color & ~IM_COL32_A_MASK) | IM_COL32(0, 0, 0, 130);
  const float bar_width = plot_size.x / static_cast<float>(values.size());
  float x = corner.x;
  for (const float value : values) {
    const float left = std::round(x);
    x += bar_width;
    if (value <= 0) continue;
    const float y = std::round(floor_y - plot_size.y * value / top);
    list.AddRectFilled({left, y}, {std::round(x), floor_y}, shade);
    list.AddRectFilled({left, y - 2}, {std::round(x), y}, color);
  }
  list.AddText({corner.x + 4, corner.y}, dim, fmt::format("{:.0f}", top).c_str());
  ImGui::Dummy(plot_size);
  ImGui::EndGroup();
  ImGui::SameLine(0, column_gap);
}

void figure(const char* name, const std::string& value, ImU32 color = bright) {
  constexpr float name_width = 74;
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

}  // namespace

void Overlay::record(const retcon::Match& match, double now_ms) {
  constexpr double sample_ms = 1000.0 / samples_per_second;
  sample_ends_ms_ = std::max(sample_ends_ms_, now_ms - samples * sample_ms);
  const auto link = match.link_stats(remote_).value_or(retcon::LinkStats{});
  for (; sample_ends_ms_ <= now_ms; sample_ends_ms_ += sample_ms) {
    for (History* history : {&ping_ms_, &rollback_ticks_, &sent_bytes_}) {
      std::shift_left(history->begin(), history->end(), 1);
      history->back() = 0;
    }
    ping_ms_.back() = static_cast<float>(link.rtt_us) / 1000;
  }

  // A frame may span several updates, so the totals say more than the latest update does.
  const retcon::Stats stats = match.stats();
  if (stats.rollbacks > last_.rollbacks) {
    const auto depth = static_cast<float>(stats.resimulated_ticks - last_.resimulated_ticks) /
                       static_cast<float>(stats.rollbacks - last_.rollbacks);
    rollback_ticks_.back() = std::max(rollback_ticks_.back(), depth);
  }
  // Greetings to a machine whose address is unknown never leave.
  if (link.connected) sent_bytes_.back() += static_cast<float>(stats.sent_bytes - last_.sent_bytes);
  last_ = stats;
}

void Overlay::draw(const retcon::Match& match, Tuning& tuning) const {
  apply_theme();
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({0, screen.y - height});
  ImGui::SetNextWindowSize({screen.x, height});
  ImGui::Begin(
      "network", nullptr,
      ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoScrollWithMouse);
  plot("PING", fmt::format("{:.0f} ms", ping_ms_.back()), ping_ms_, 100, teal);
  plot("ROLLBACK DEPTH", fmt::format("up to {:.0f} ticks", std::ranges::max(rollback_ticks_)),
       rollback_ticks_, 4, amber);
  draw_figures(match);
  draw_sliders(match, tuning);
  ImGui::End();
}

void Overlay::draw_figures(const retcon::Match& match) const {
  constexpr float second_column_x = 730;
  const auto link = match.link_stats(remote_).value_or(retcon::LinkStats{});
  float lead_ticks = 0;
  for (int player = 0; const auto stats = match.player_stats(player); ++player) {
    if (stats->machine == remote_) lead_ticks = stats->lead_ticks;
  }
  // The newest sample is still filling.
  const auto whole_samples_end = sent_bytes_.end() - 1;
  const float bytes_per_second =
      std::accumulate(whole_samples_end - samples_per_second, whole_samples_end, 0.0F);

  ImGui::BeginGroup();
  figure("jitter", fmt::format("{:.1f} ms", link.jitter_us / 1000.0));
  figure("loss", fmt::format("{:.1f}%", 100 * link.loss));
  figure("lead", fmt::format("{:+.1f} ticks", lead_ticks));
  figure("sending", fmt::format("{:.0f} B/s", bytes_per_second));
  figure_of_waiting(match);
  ImGui::EndGroup();
  ImGui::SameLine(second_column_x);
  ImGui::BeginGroup();
  figure("tick", fmt::to_string(last_.tick));
  figure("unsettled", fmt::format("{} ticks", last_.tick - 1 - last_.confirmed_tick));
  figure("rollbacks", fmt::to_string(last_.rollbacks));
  figure("replayed", fmt::format("{} steps", last_.resimulated_ticks));
  figure("stalled", fmt::format("{} ticks", last_.stalled_ticks));
  ImGui::EndGroup();
}

void Overlay::draw_sliders(const retcon::Match& match, Tuning& tuning) const {
  constexpr float column_x = 920;
  const auto slider = [](const char* label, int& value, int most, const char* format) {
    return ImGui::SliderInt(label, &value, 0, most, format, ImGuiSliderFlags_NoInput);
  };
  ImGui::SameLine(column_x);
  ImGui::BeginGroup();
  ImGui::PushItemWidth(slider_width);
  slider("network delay, one way", tuning.delay_ms, Tuning::max_delay_ms, "%d ms");
  slider("jitter", tuning.jitter_ms, Tuning::max_jitter_ms, "%d ms");
  slider("packet loss", tuning.loss_percent, Tuning::max_loss_percent, "%d%%");
  if (const auto own = match.player_stats(player_); own && tuning.auto_input_delay) {
    tuning.input_delay_ticks = own->input_delay_ticks;
  }
  if (slider("input delay", tuning.input_delay_ticks, Tuning::max_input_delay_ticks, "%d ticks")) {
    tuning.auto_input_delay = false;
  }
  ImGui::SameLine(0, column_gap);
  ImGui::Checkbox("auto", &tuning.auto_input_delay);
  ImGui::PopItemWidth();
  ImGui::EndGroup();
}

}  // namespace window
