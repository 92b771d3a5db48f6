#include "api.hpp"

#include <sodium.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "basics.hpp"
#include "json.hpp"
#include "metrics.hpp"

namespace retcon::rooms {
namespace {

void answer(httplib::Response& response, int status, const Json& body) {
  response.status = status;
  response.set_content(to_text(body) + "\n", "application/json");
}

void answer_with(httplib::Response& response, int status, const char* key, std::string_view text) {
  Json body;
  body[key] = text;
  answer(response, status, body);
}

void decline(httplib::Response& response, int status, std::string_view cause) {
  answer_with(response, status, "error", cause);
}

// Comparing hashes hides the length too.
bool is_same_secret(const std::string& given, const std::string& wanted) {
  const auto digest = [](const std::string& text) {
    std::array<unsigned char, crypto_generichash_BYTES> hash{};
    crypto_generichash(hash.data(), hash.size(),
                       reinterpret_cast<const unsigned char*>(text.data()), text.size(), nullptr,
                       0);
    return hash;
  };
  return sodium_memcmp(digest(given).data(), digest(wanted).data(), crypto_generichash_BYTES) == 0;
}

Json room_json(const RoomInfo& room) {
  Json json;
  json["id"] = room.id;
  json["kind"] = room.kind;
  json["phase"] = room.phase == Phase::connecting ? "connecting"
                  : room.phase == Phase::running  ? "running"
                                                  : "ending";
  json["seats"] = room.seats;
  json["clients"] = room.clients;
  json["tick"] = room.tick;
  json["memory_bytes"] = room.memory_bytes;
  return json;
}

}  // namespace

Api::Api(Host& host, const ServiceOptions& settings) : host_(host), settings_(settings) {
  using Handling = httplib::Server::HandlerResponse;
  // httplib's default would let a second server share the port, and take half of the requests.
  server_.set_socket_options([](socket_t listener) {
    const int on = 1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  server_.set_pre_routing_handler([this](const Request& request, Response& response) {
    return admit(request, response) ? Handling::Unhandled : Handling::Handled;
  });
  server_.set_error_handler([](const Request& /*request*/, Response& response) {
    if (!response.body.empty()) return;
    decline(response, response.status,
            response.status == 404   ? "there is no such call"
            : response.status == 413 ? "the body is over 1024 bytes"
                                     : "the request is malformed or too large");
  });
  server_.Post("/rooms", [this](const Request& in, Response& out) { create_room(in, out); });
  server_.Get("/rooms", [this](const Request& /*in*/, Response& out) { list_rooms(out); });
  server_.Delete(R"(/rooms/(\d{1,16}))",
                 [this](const Request& in, Response& out) { close_room(in, out); });
  server_.Get("/health", [this](const Request& /*in*/, Response& out) { tell_health(out); });
  server_.Get("/metrics", [this](const Request& /*in*/, Response& out) {
    out.set_content(metrics_text(host_), "text/plain; version=0.0.4");
  });
}

Api::~Api() {
  server_.halt();
  if (listener_.joinable()) listener_.join();
}

Result<Endpoint> Api::start() {
  Result<Endpoint> local = Endpoint::parse(settings_.api_listen);
  if (!local) return local;
  const int port = local->port == 0 ? server_.bind_to_any_port(local->host)
                   : server_.bind_to_port(local->host, local->port) ? local->port
                                                                    : -1;
  if (port < 0) {
    const std::string cause = std::system_category().message(errno);
    return refusal("cannot bind " + local->text() + ": " + cause, RETCON_TRANSPORT_FAILED);
  }
  listener_ = std::thread([this] { server_.run(); });
  local->port = static_cast<std::uint16_t>(port);
  return local;
}

// Runs before the body is looked at.
bool Api::admit(const Request& request, Response& response) const {
  const bool is_public =
      (request.method == "GET" || request.method == "HEAD") && request.path == "/health";
  if (!is_public && !is_same_secret(request.get_header_value("Authorization"),
                                    "Bearer " + settings_.api_secret)) {
    response.set_header("WWW-Authenticate", "Bearer");
    decline(response, 401, "this call needs the header Authorization: Bearer SECRET");
    return false;
  }
  // A compressed body could unpack to any size.
  for (const char* header : {"Content-Encoding", "Transfer-Encoding"}) {
    if (!request.has_header(header)) continue;
    decline(response, 400, std::string(header) + " is not supported");
    return false;
  }
  return true;
}

void Api::create_room(const Request& request, Response& response) {
  const Json body = Json::parse(request.body, nullptr, false);
  if (!body.is_object() || body.size() != 1 || !body.contains("kind") ||
      !body["kind"].is_string()) {
    return decline(response, 400, R"(the body must be {"kind": NAME})");
  }
  const auto kind = settings_.kinds.find(body["kind"].get<std::string>());
  if (kind == settings_.kinds.end()) {
    std::string cause = "kind: there is none of that name; the kinds are";
    for (const auto& known : settings_.kinds) cause += " " + known.first;
    return decline(response, 400, cause);
  }
  const Result<RoomInfo> room = host_.create(kind->second, kind->first);
  if (room) return answer(response, 201, room_json(*room));
  const retcon_status status = room.error().status;
  const bool try_elsewhere = status == RETCON_BUFFER_FULL || status == RETCON_OUT_OF_ORDER;
  decline(response, try_elsewhere ? 503 : 500, room.error().message);
}

void Api::list_rooms(Response& response) const {
  Json body;
  Json& rooms = body["rooms"] = Json::array();
  for (const RoomInfo& room : host_.rooms()) rooms.push_back(room_json(room));
  answer(response, 200, body);
}

void Api::close_room(const Request& request, Response& response) {
  if (!host_.close(std::stoull(request.matches[1]))) {
    return decline(response, 404, "there is no such room");
  }
  answer_with(response, 202, "status", "closing");
}

void Api::tell_health(Response& response) const {
  if (!host_.healthy()) return answer_with(response, 503, "status", "stalled");
  answer_with(response, 200, "status", draining_ ? "draining" : "serving");
}

}  // namespace retcon::rooms
