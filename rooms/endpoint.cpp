#include "retcon/rooms/endpoint.hpp"

#include <arpa/inet.h>

#include <array>
#include <charconv>

#include "basics.hpp"

namespace retcon::rooms {

Result<Endpoint> Endpoint::parse(std::string_view text) {
  const auto malformed =
      refusal("must be a numeric address and a port, as in 127.0.0.1:7000 or [::1]:7000");
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || text.find('\0') != std::string_view::npos)
    return malformed;
  const std::string_view name = text.substr(0, colon);
  const bool bracketed = name.starts_with('[') && name.ends_with(']');
  const int family = bracketed ? AF_INET6 : AF_INET;
  const std::string bare(bracketed ? name.substr(1, name.size() - 2) : name);
  in6_addr number{};
  if (inet_pton(family, bare.c_str(), &number) != 1) return malformed;

  std::array<char, INET6_ADDRSTRLEN> shortest{};
  Endpoint endpoint{inet_ntop(family, &number, shortest.data(), shortest.size())};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + colon + 1, end, endpoint.port);
  if (error != std::errc{} || stop != end) return refusal("the port must be from 0 to 65535");
  return endpoint;
}

}  // namespace retcon::rooms
