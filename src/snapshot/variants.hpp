#pragma once

#include <algorithm>
#include <utility>

#include "snapshot/directory.hpp"

namespace retcon::core {

// By how much a client's newest baseline may be passed over, in order to share.
inline constexpr int max_extra_age = 3;

// Whether a client who holds the `usable` baselines can do with `ages`, which are not too few.
constexpr bool serves(Ages ages, Ages usable) {
  return (ages & ~usable) == 0 && (has_all_baselines(ages) || ages == usable);
}

// The same blocks, coded against different baselines. Clients on different links hold different
// ones, so a client will take slightly older baselines than it could, in order to share.
// An `Item` has `newest_age` and `next`.
template <class Item>
class Variants {
 public:
  [[nodiscard]] int size() const { return count_; }
  // The one with the newest baselines, or null.
  [[nodiscard]] const Item* first() const { return first_; }

  void add(Item& item) {
    Item** place = &first_;
    while (*place != nullptr && (*place)->newest_age <= item.newest_age) place = &(*place)->next;
    item.next = std::exchange(*place, &item);
    ++count_;
  }

  // The one with the newest baselines that `suits` a client who holds the `usable` ones, or null.
  template <class Test>
  [[nodiscard]] Item* find(Ages usable, Test suits) const {
    // The more clients differ, the more each gives up.
    const int oldest_age = newest_of(usable) + std::min(count_, max_extra_age);
    for (Item* item = first_; item != nullptr && item->newest_age <= oldest_age;
         item = item->next) {
      if (suits(*item)) return item;
    }
    return nullptr;
  }

 private:
  Item* first_ = nullptr;
  int count_ = 0;
};

}  // namespace retcon::core
