// The calls that `retcon load` makes to a room server's API. Each throws if it fails.
#pragma once

#include <map>
#include <string>
#include <utility>

#include "retcon/rooms/blueprint.hpp"
#include "retcon/rooms/endpoint.hpp"

namespace retcon::tool {

// By name, with any labels as they are written.
using Metrics = std::map<std::string, double>;

class RoomApi {
 public:
  RoomApi(rooms::Endpoint endpoint, std::string secret)
      : endpoint_(std::move(endpoint)), secret_(std::move(secret)) {}

  [[nodiscard]] rooms::RoomId create(const std::string& kind) const;
  // Never throws: the room or the server may have gone already.
  void close(rooms::RoomId room) const;
  [[nodiscard]] Metrics metrics() const;

 private:
  std::string call(const char* method, const std::string& path, const std::string& body) const;

  rooms::Endpoint endpoint_;
  std::string secret_;
};

}  // namespace retcon::tool
