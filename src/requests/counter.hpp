#pragma once

#include "requests/docket.hpp"
#include "requests/outbox.hpp"

namespace retcon::core {

// How one role takes requests to the step, and brings back what it decides.
class Counter : public LocalInputs::Passengers {
 public:
  // Before each step, and after one whose docket is not empty.
  virtual void open(const World& world, const retcon_step& step, bool is_replay) = 0;
  virtual void close(const World& world) = 0;

 protected:
  Counter(const Schema& schema, Docket& docket, Outbox& outbox)
      : schema_(schema), docket_(docket), outbox_(outbox) {}
  ~Counter() = default;

  const Schema& schema_;
  Docket& docket_;
  Outbox& outbox_;
};

}  // namespace retcon::core
