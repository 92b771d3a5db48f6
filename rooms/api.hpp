// The HTTP API of a host.
#pragma once

#include <atomic>
#include <memory>
#include <thread>

#include "bounded_server.hpp"
#include "retcon/rooms.hpp"
#include "retcon/rooms/endpoint.hpp"

namespace retcon::rooms {

class Api {
 public:
  // Both must outlive it.
  Api(Host& host, const ServiceOptions& settings);
  Api(const Api&) = delete;
  Api& operator=(const Api&) = delete;
  ~Api();

  // Returns where it listens.
  Result<Endpoint> start();
  void note_draining() { draining_ = true; }

 private:
  using Request = httplib::Request;
  using Response = httplib::Response;

  bool admit(const Request& request, Response& response) const;
  void create_room(const Request& request, Response& response);
  void list_rooms(Response& response) const;
  void close_room(const Request& request, Response& response);
  void tell_health(Response& response) const;

  Host& host_;
  const ServiceOptions& settings_;
  std::atomic<bool> draining_ = false;
  BoundedServer server_;
  std::thread listener_;
};

}  // namespace retcon::rooms
