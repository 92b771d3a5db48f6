// An HTTP server that takes one small request from each connection, and waits for none of them.
#pragma once

#include <httplib.h>

#include <atomic>
#include <list>

#include "connection.hpp"

namespace retcon::rooms {

// httplib gives a connection a thread for as long as it cares to be silent. Here one thread moves
// every connection's bytes, and httplib sees only requests that have arrived whole.
class BoundedServer : public httplib::Server {
 public:
  BoundedServer();
  BoundedServer(const BoundedServer&) = delete;
  BoundedServer& operator=(const BoundedServer&) = delete;
  ~BoundedServer() override;

  // In place of `listen_after_bind` and `stop`.
  void run();
  void halt();

 private:
  void accept_some();
  bool drop_oldest();
  void answer(Connection& connection);

  const int bell_;  // an eventfd that wakes `run`
  std::atomic<bool> halted_ = false;
  std::list<Connection> connections_;  // the oldest first
};

}  // namespace retcon::rooms
