// In place of guard.cpp, in a build without libsodium.
#include "guard.hpp"

namespace retcon::testkit {

Result<std::unique_ptr<Guard>> Guard::create(const Options& /*options*/, MachineId /*machine*/,
                                             std::uint64_t /*seed*/) {
  return tl::make_unexpected(
      Error{RETCON_INVALID_OPTIONS, "secure needs a build with RETCON_SECURE=ON"});
}

}  // namespace retcon::testkit
