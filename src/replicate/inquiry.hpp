#pragma once

#include <optional>

#include "image/image.hpp"
#include "replicate/audit.hpp"

namespace retcon::core {

// Finds the first word in which two machines' images of one state differ.
//
// Each claim has the hashes of the sixteen parts of a range, and its receiver goes on with the
// first part that differs. In the last range the parts are words, which are sent as they are.
class Inquiry {
 public:
  struct Finding {
    bool is_named = false;
    std::size_t index = 0;
    std::uint64_t their_word = 0;
  };

  void begin(const Catalogue& catalogue);
  // `ours` is null if that state is no longer kept.
  void compose(const Image* ours, Claim& claim) const;
  // Returns something once there is no more to learn.
  std::optional<Finding> hear(const Image& ours, const Claim& claim);

 private:
  std::int64_t first_ = 0;
  int level_ = 0;  // a part has 16 to this power of words
};

}  // namespace retcon::core
