// A recording's figures, gathered into a bounded number of columns however long the match.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "retcon/recording.hpp"

namespace retcon::tool {

class SeriesTable {
 public:
  static constexpr Tick most_columns = 3600;
  static constexpr std::size_t most_fields = 256;
  static constexpr MachineId most_plotted_links = 8;

  struct Key {
    retcon_figure_kind kind = 0;
    MachineId machine = no_machine;  // for a link's figure: all links together
    std::string entity_type = {};
    std::string field = {};

    bool operator<(const Key& other) const {
      return std::tie(kind, machine, entity_type, field) <
             std::tie(other.kind, other.machine, other.entity_type, other.field);
    }
  };

  struct Cell {
    void add(double amount, double share) {
      sum += amount * share;
      samples += share;
      peak = std::max(peak, amount);
    }

    double sum = 0;
    double samples = 0;
    double peak = 0;
  };

  struct Link {
    Cell rtt_us;
    Cell loss_permille;
  };

  explicit SeriesTable(const RecordingInfo& info)
      : first_tick_(info.first_tick),
        ticks_(std::max<Tick>(info.end_tick - info.first_tick, 1)),
        column_ticks_(info.tick_rate * ((ticks_ - 1) / (most_columns * info.tick_rate) + 1)) {}

  [[nodiscard]] Tick column_ticks() const { return column_ticks_; }
  [[nodiscard]] const std::map<Key, std::vector<Cell>>& series() const { return series_; }
  [[nodiscard]] const std::map<MachineId, Link>& links() const { return links_; }

  static bool is_of_link(retcon_figure_kind kind) {
    return kind == RETCON_FIGURE_RTT_US || kind == RETCON_FIGURE_LOSS_PERMILLE;
  }

  void add(const Figure& figure) {
    if (figure.kind < RETCON_FIGURE_RTT_US || figure.kind > RETCON_FIGURE_FIELD_BYTES) return;
    if (is_of_link(figure.kind)) return add_link(figure);
    Key key{figure.kind};
    if (figure.kind >= RETCON_FIGURE_CORRECTIONS) {
      key = {figure.kind, no_machine, figure.entity_type, figure.field};
      if (!series_.contains(key) && ++new_fields_ > most_fields) {
        key = {figure.kind, no_machine, "(further types)", "(all fields)"};
      }
    }
    spread(key, figure);
  }

 private:
  void add_link(const Figure& figure) {
    if (figure.machine < server || figure.machine >= RETCON_MAX_CLIENTS) return;
    if (figure.machine == no_machine) return;
    Link& link = links_[figure.machine];
    Cell& whole = figure.kind == RETCON_FIGURE_RTT_US ? link.rtt_us : link.loss_permille;
    whole.add(static_cast<double>(figure.value), 1);
    spread({figure.kind}, figure);
    if (links_.size() <= most_plotted_links) spread({figure.kind, figure.machine}, figure);
  }

  // A sample seldom lines up with a column, so each gets the share that it overlaps.
  void spread(const Key& key, const Figure& figure) {
    std::vector<Cell>& cells = series_[key];
    cells.resize((ticks_ - 1) / column_ticks_ + 1);
    const Tick end = std::clamp(figure.tick, first_tick_ + 1, first_tick_ + ticks_) - first_tick_;
    const Tick length = std::clamp<Tick>(figure.ticks, 1, std::min(end, 4 * column_ticks_));
    for (Tick at = end - length; at < end;) {
      const Tick next = std::min(end, (at / column_ticks_ + 1) * column_ticks_);
      cells[at / column_ticks_].add(static_cast<double>(figure.value),
                                    static_cast<double>(next - at) / static_cast<double>(length));
      at = next;
    }
  }

  Tick first_tick_;
  Tick ticks_;
  Tick column_ticks_;
  std::size_t new_fields_ = 0;
  std::map<Key, std::vector<Cell>> series_;
  std::map<MachineId, Link> links_;
};

}  // namespace retcon::tool
