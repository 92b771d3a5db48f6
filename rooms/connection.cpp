#include "connection.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <cstdlib>

#include "basics.hpp"

namespace retcon::rooms {
namespace {

constexpr std::size_t most_request_bytes = 16 << 10;
constexpr std::int64_t connection_patience_us = 5 * us_per_second;

}  // namespace

Connection::Connection(int descriptor)
    : descriptor_(descriptor), deadline_us_(steady_us() + connection_patience_us) {}

Connection::~Connection() { close(descriptor_); }

pollfd Connection::wanted() const {
  const Stage stage = stage_;
  if (stage == Stage::answering) return {.fd = -1};
  return stage == Stage::writing ? pollfd{descriptor_, POLLOUT} : pollfd{descriptor_, POLLIN};
}

bool Connection::move_bytes() {
  if (stage_ == Stage::writing) {
    write_answer();
    return false;
  }
  std::array<char, most_request_bytes> bytes;
  const ssize_t count = recv(descriptor_, bytes.data(), bytes.size() - text_.size(), 0);
  if (count == 0 || (count < 0 && errno != EAGAIN)) stage_ = Stage::over;
  if (count <= 0 || stage_ != Stage::reading) return false;
  text_.append(bytes.data(), count);
  if (!end_request()) return false;
  stage_ = Stage::answering;
  return true;
}

// False if more is to come. One that is cut short here is answered as malformed.
bool Connection::end_request() {
  constexpr std::string_view gap = "\r\n\r\n";
  constexpr std::string_view length_name = "\ncontent-length:";
  const bool is_full = text_.size() == most_request_bytes;
  const std::size_t gap_at = text_.find(gap);
  if (gap_at == std::string::npos && !is_full) return false;
  std::string head = text_.substr(0, gap_at);
  for (char& each : head) each = static_cast<char>(std::tolower(static_cast<unsigned char>(each)));
  // Ranges could make a small request repeat its answer many times, even if that is an error.
  if (const std::size_t range_at = head.find("\nrange:"); range_at != std::string::npos) {
    text_.resize(range_at + 1);
    return true;
  }
  const std::size_t length_at = head.find(length_name);
  if (is_full || length_at == std::string::npos) return true;
  const auto length = std::strtoull(head.c_str() + length_at + length_name.size(), nullptr, 10);
  return length > most_body_bytes || text_.size() >= gap_at + gap.size() + length;
}

void Connection::answer(std::string text) {
  text_ = std::move(text);
  deadline_us_ = steady_us() + connection_patience_us;
  stage_ = Stage::writing;
}

void Connection::write_answer() {
  const ssize_t count = send(descriptor_, text_.data(), text_.size(), MSG_NOSIGNAL);
  if (count < 0) {
    if (errno != EAGAIN) stage_ = Stage::over;
    return;
  }
  if (!text_.erase(0, count).empty()) return;
  // Closing with a refused body unread would reset the connection, and lose the answer.
  shutdown(descriptor_, SHUT_WR);
  stage_ = Stage::parting;
}

bool Connection::over() const {
  return !awaits_answer() && (stage_ == Stage::over || steady_us() > deadline_us_);
}

}  // namespace retcon::rooms
