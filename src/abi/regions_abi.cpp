#include "retcon/regions.h"
#include "timeline/block_set.hpp"

void retcon_changes_tell(retcon_changes* changes, const void* data, size_t size) {
  if (changes == nullptr || changes->listener == nullptr) return;
  static_cast<retcon::core::BlockSet*>(changes->listener)->add_bytes(data, size);
}
