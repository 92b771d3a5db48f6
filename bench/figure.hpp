// One figure over several runs, and its row in a table.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <string_view>

namespace bench {

class Figure {
 public:
  void add(double value) {
    sum_ += value;
    highest_ = std::max(highest_, value);
    lowest_ = std::min(lowest_, value);
    ++count_;
  }
  [[nodiscard]] double mean() const { return sum_ / count_; }
  [[nodiscard]] double highest() const { return highest_; }
  [[nodiscard]] double lowest() const { return lowest_; }

 private:
  double sum_ = 0;
  double highest_ = 0;
  double lowest_ = std::numeric_limits<double>::infinity();
  int count_ = 0;
};

enum class Better { lower, higher };

inline void print_heading(std::string_view name) {
  fmt::print("{:<30}{:>9}{:>9}{:>9}\n", name, "mean", "worst", "target");
}

// Returns whether the mean meets the target.
inline bool print_row(std::string_view name, const Figure& figure, std::optional<double> target,
                      Better better = Better::lower) {
  const bool lower = better == Better::lower;
  const bool met = !target || (lower ? figure.mean() <= *target : figure.mean() >= *target);
  fmt::print("  {:<28}{:>9.2f}{:>9.2f}{:>9}{}\n", name, figure.mean(),
             lower ? figure.highest() : figure.lowest(), target ? fmt::format("{:g}", *target) : "",
             met ? "" : "  MISSED");
  return met;
}

}  // namespace bench
