// Speaks for a host to the Agones SDK's REST interface, from a thread of its own.
#pragma once

#include <httplib.h>

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>
#include <thread>

#include "log.hpp"
#include "retcon/rooms.hpp"

namespace retcon::rooms {

class Agones {
 public:
  // The host must outlive it.
  Agones(const Host& host, const AgonesOptions& settings, int idle_ms, Log log);
  Agones(const Agones&) = delete;
  Agones& operator=(const Agones&) = delete;
  // Asks for the shutdown.
  ~Agones();

  // Agones is shutting the server down, or it is allocated and has had no room for `idle_ms`.
  [[nodiscard]] bool done() const { return done_; }

 private:
  void run();
  void report();
  bool post(const std::string& path);
  std::string read_state();
  bool succeeded(const std::string& path, const httplib::Result& result);

  const Host& host_;
  std::chrono::milliseconds period_;
  std::int64_t idle_us_;
  Log log_;
  httplib::Client client_;

  bool ready_ = false;
  bool allocated_ = false;
  std::string failing_path_;
  std::int64_t needed_us_ = 0;
  std::atomic<bool> done_ = false;

  std::mutex mutex_;
  std::condition_variable stop_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace retcon::rooms
