// One figure over several runs.
#pragma once

#include <algorithm>
#include <limits>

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

}  // namespace bench
