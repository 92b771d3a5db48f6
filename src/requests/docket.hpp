#pragma once

#include <optional>
#include <span>
#include <utility>

#include "requests/petition.hpp"
#include "timeline/world.hpp"

namespace retcon::core {

// The requests that one step is given, and the limits that they must pass first. What those limits
// remember is kept in the world, so that it rolls back.
class Docket {
 public:
  // The end of each type's cooldown, then the token bucket.
  static std::uint32_t words_per_player(const Schema& schema) {
    return schema.requests().empty() ? 0 : 1 + static_cast<std::uint32_t>(schema.requests().size());
  }

  Docket(const Schema& schema, int players, Memory& memory);

  // Each returns a refusal, or nothing. The first counts the request against its player.
  [[nodiscard]] std::optional<Decision> check_rate(const World& world,
                                                   const Petition& petition) const;
  [[nodiscard]] static std::optional<Decision> check(const World& world, const Petition& petition);

  // `tag` comes back from `close`.
  void add(const Petition& petition, std::int64_t tag = 0);
  [[nodiscard]] bool empty() const { return count_ == 0; }
  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] const Petition& petition(std::size_t index) const { return items_[index].petition; }
  [[nodiscard]] retcon_request* at(std::uint32_t index) const {
    return index < count_ ? &items_[index].request : nullptr;
  }

  // After the step: calls `call(petition, tag, decision)` for each, in order.
  template <class Call>
  void close(const World& world, Call call) {
    for (const Item& item : items_.first(std::exchange(count_, 0)))
      call(item.petition, item.tag, decide(world, item));
  }

 private:
  struct Item {
    Petition petition;
    std::int64_t tag;
    retcon_request request;
  };

  [[nodiscard]] Decision decide(const World& world, const Item& item) const;

  const Schema& schema_;
  std::span<Item> items_;
  std::size_t count_ = 0;
};

}  // namespace retcon::core
