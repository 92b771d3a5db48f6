// One TCP connection of the API: a request comes in and an answer goes out. No call blocks.
#pragma once

#include <poll.h>

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

namespace retcon::rooms {

class Connection {
 public:
  static constexpr std::size_t most_body_bytes = 1024;

  // Takes over a socket that does not block.
  explicit Connection(int descriptor);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  [[nodiscard]] pollfd wanted() const;
  // Once what it wanted is so. Returns true if that has ended the request.
  bool move_bytes();
  // From then until `answer`, it belongs to the thread that answers, and is never over.
  [[nodiscard]] bool awaits_answer() const { return stage_ == Stage::answering; }
  [[nodiscard]] std::string_view request() const { return text_; }
  void answer(std::string text);
  [[nodiscard]] bool over() const;

 private:
  enum class Stage : std::uint8_t { reading, answering, writing, parting, over };

  bool end_request();
  void write_answer();

  const int descriptor_;
  std::atomic<Stage> stage_ = Stage::reading;
  std::int64_t deadline_us_;
  std::string text_;  // the request, and then what is left of the answer
};

}  // namespace retcon::rooms
