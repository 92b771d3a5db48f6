#include "load_api.hpp"

#include <httplib.h>

#include <sstream>
#include <stdexcept>

#include "json.hpp"

namespace retcon::tool {

std::string RoomApi::call(const char* method, const std::string& path,
                          const std::string& body) const {
  httplib::Client client(endpoint_.host, endpoint_.port);
  client.set_connection_timeout(5);
  client.set_read_timeout(30);
  client.set_bearer_token_auth(secret_);
  httplib::Request request;
  request.method = method;
  request.path = path;
  request.body = body;
  const httplib::Result result = client.send(request);
  if (result && result->status / 100 == 2) return result->body;
  const std::string cause = result ? result->body.substr(0, result->body.find('\n'))
                                   : "no answer (" + httplib::to_string(result.error()) + ")";
  throw std::runtime_error(request.method + " " + endpoint_.text() + path + ": " + cause);
}

rooms::RoomId RoomApi::create(const std::string& kind) const {
  return Json::parse(call("POST", "/rooms", json_line({{"kind", kind}}))).at("id");
}

void RoomApi::close(rooms::RoomId room) const {
  try {
    call("DELETE", "/rooms/" + std::to_string(room), "");
  } catch (const std::runtime_error&) {
    return;
  }
}

Metrics RoomApi::metrics() const {
  Metrics all;
  std::istringstream text(call("GET", "/metrics", ""));
  for (std::string line; std::getline(text, line);) {
    const std::size_t space = line.rfind(' ');
    if (line.starts_with('#') || space == std::string::npos) continue;
    all[line.substr(0, space)] = std::stod(line.substr(space));
  }
  return all;
}

}  // namespace retcon::tool
