// A client written from RFC 6455, that asks for what a browser does.
#include "retcon/websocket.hpp"

#include "harness.hpp"

namespace retcon::transports_test {
namespace {

using namespace std::string_literals;

class WebSocketClient : public testing::Test {
 protected:
  WebSocketClient() {
    EXPECT_EQ(dial(descriptor, INADDR_LOOPBACK), 0);
    write(
        "GET / HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        "Origin: http://localhost\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n"
        "Sec-WebSocket-Extensions: permessage-deflate; client_max_window_bits\r\n"
        "Sec-WebSocket-Version: 13\r\n\r\n");
    await([&] { return heard.ends_with("\r\n\r\n"); });
    greeting = std::exchange(heard, {});
  }
  ~WebSocketClient() override { close(descriptor); }

  [[nodiscard]] int dial(int from, std::uint32_t host) const {
    const sockaddr_in to{AF_INET, htons(listener.port()), {htonl(host)}};
    return connect(from, reinterpret_cast<const sockaddr*>(&to), sizeof to);
  }

  void write(const std::string& bytes) const {
    EXPECT_EQ(send(descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL), std::ssize(bytes));
  }

  void await(const std::function<bool()>& done) {
    poll_until([&] {
      while (const retcon_incoming_kind kind = transport.receive(transport.context, &incoming)) {
        if (kind == RETCON_INCOMING_UNREACHABLE) closed = true;
        if (kind != RETCON_INCOMING_DATAGRAM) continue;
        messages.emplace_back(incoming.bytes, incoming.bytes + incoming.size);
      }
      for (char byte = 0; recv(descriptor, &byte, 1, MSG_DONTWAIT) == 1;) heard += byte;
      return done();
    });
  }

  void expect_to_be_dropped_for(const std::string& frame) {
    write(frame);
    await([&] { return closed; });
    EXPECT_TRUE(messages.empty());
  }

  WebSocket listener = must(WebSocket::open("127.0.0.1:0"));
  const retcon_transport& transport = listener.transport();
  int descriptor = socket(AF_INET, SOCK_STREAM, 0);
  retcon_incoming incoming{};
  std::vector<std::string> messages;
  std::string greeting;
  std::string heard;
  bool closed = false;
};

TEST_F(WebSocketClient, SwapsPlainBinaryMessages) {
  EXPECT_NE(greeting.find("s3pPLMBiTxaQ9kYGzzhZRbK+xOo="), std::string::npos) << greeting;
  EXPECT_EQ(greeting.find("Sec-WebSocket-Extensions"), std::string::npos) << greeting;
  EXPECT_EQ(greeting.find("Sec-WebSocket-Protocol"), std::string::npos) << greeting;

  write("\x02\x82\0\0\0\0he\x80\x83\0\0\0\0llo"s);  // in two fragments
  await([&] { return !messages.empty(); });
  EXPECT_EQ(messages, std::vector{"hello"s});
  EXPECT_EQ(transport.send(transport.context, &incoming.from, "hi", 2), nullptr);
  await([&] { return heard.size() >= 4; });
  EXPECT_EQ(heard, "\x82\x02hi");
}

TEST_F(WebSocketClient, IsDroppedForText) { expect_to_be_dropped_for("\x81\x82\0\0\0\0hi"s); }

TEST_F(WebSocketClient, IsDroppedForAnOversizedMessage) {
  expect_to_be_dropped_for("\x82\xfe\x04\xb1\0\0\0\0"s + std::string(1201, 'x'));
}

TEST_F(WebSocketClient, ThatNeverReadsFillsABoundedQueue) {
  write("\x82\x81\0\0\0\0x"s);
  await([&] { return !messages.empty(); });
  const Bytes message(1200);
  const char* failure = nullptr;
  for (int sent = 0; failure == nullptr && sent < 100'000; ++sent) {
    failure = transport.send(transport.context, &incoming.from, message.data(), message.size());
  }
  EXPECT_STREQ(failure, "the send queue is full");
}

TEST_F(WebSocketClient, FindsTheServerAtNoOtherAddress) {
  const int other = socket(AF_INET, SOCK_STREAM, 0);
  EXPECT_EQ(dial(other, INADDR_LOOPBACK + 1), -1);
  close(other);
}

}  // namespace
}  // namespace retcon::transports_test
