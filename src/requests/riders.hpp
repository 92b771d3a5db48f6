#pragma once

#include "requests/counter.hpp"

namespace retcon::core {

// Among peers a request rides in hidden lanes of an input, which no guess repeats. So it reaches
// every machine once, in the same tick, and rolls back with that.
class Riders final : public Counter {
 public:
  Riders(const Schema& schema, const InputLayout& layout, const LocalInputs& local, Docket& docket,
         Outbox& outbox)
      : Counter(schema, docket, outbox), layout_(layout), local_(local) {}

  void board(int player, Tick tick, InputWord* input) override;
  void open(const World& world, const retcon_step& step, bool is_replay) override;
  void close(const World& world) override;

 private:
  void note(const Petition& petition, const Decision& decision) const;

  const InputLayout& layout_;
  const LocalInputs& local_;
};

}  // namespace retcon::core
