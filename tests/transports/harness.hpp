// What the tests of all transports share. They run in real time, and no test asks for speed.
#pragma once

#include <sys/prctl.h>
#include <sys/wait.h>
#include <csignal>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "../udp/fixture.hpp"
#include "../udp/raw_socket.hpp"
#include "retcon/ice.hpp"

namespace retcon::transports_test {

using udp_test::Bytes;
using udp_test::must;
using udp_test::RawSocket;

inline void poll_until(const std::function<bool()>& done) {
  const std::int64_t deadline_us = Driver::now_us() + 60'000'000;
  while (!done()) {
    if (Driver::now_us() > deadline_us) throw std::runtime_error("nothing came of a minute's wait");
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
}

template <class T>
void expect_refused(const Result<T>& result, const std::string& cause) {
  ASSERT_FALSE(result) << cause;
  EXPECT_NE(result.error().message.find(cause), std::string::npos) << result.error().message;
}

// Debian's STUN and TURN server. It listens on loopback, and relays to nothing else.
class Coturn {
 public:
  Coturn() {
    std::filesystem::create_directory(folder_);
    std::vector<std::string> words = {TURNSERVER,
                                      "-n",
                                      "--listening-ip=127.0.0.1",
                                      "--listening-port=" + std::to_string(port_),
                                      "--relay-ip=127.0.0.1",
                                      "--allow-loopback-peers",
                                      "--no-multicast-peers",
                                      "--denied-peer-ip=0.0.0.0-255.255.255.255",
                                      "--allowed-peer-ip=127.0.0.1",
                                      "--no-tcp",
                                      "--no-tcp-relay",
                                      "--no-tls",
                                      "--no-dtls",
                                      "--no-cli",
                                      "--no-rfc5780",
                                      "--relay-threads=0",
                                      "--lt-cred-mech",
                                      "--realm=test",
                                      "--user=player:secret",
                                      "--no-stdout-log",
                                      "--simple-log",
                                      "--log-file=" + folder_ + "/log",
                                      "--pidfile=" + folder_ + "/pid",
                                      "--db=" + folder_ + "/db"};
    std::vector<char*> arguments(words.size() + 1);
    std::transform(words.begin(), words.end(), arguments.begin(),
                   [](auto& word) { return word.data(); });
    process_ = fork();
    if (process_ < 0) throw std::system_error(errno, std::generic_category());
    if (process_ == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      close(STDOUT_FILENO);
      execv(arguments[0], arguments.data());
      _exit(1);
    }
    const RawSocket probe;
    Bytes binding_request = {0, 1, 0, 0, 0x21, 0x12, 0xa4, 0x42};
    binding_request.resize(20, 7);
    poll_until([&] {
      probe.send(port_, binding_request);
      return !probe.receive_all().empty();
    });
  }
  Coturn(const Coturn&) = delete;
  Coturn& operator=(const Coturn&) = delete;
  ~Coturn() {
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
    std::filesystem::remove_all(folder_);
  }

  [[nodiscard]] std::uint16_t port() const { return port_; }

  [[nodiscard]] retcon_ice_options relay_only(MachineId machine) const {
    return {.machine = machine,
            .local_ip = "127.0.0.1",
            .turn_server = address_.c_str(),
            .turn_user = "player",
            .turn_password = "secret",
            .relay_only = true};
  }

 private:
  // Below the ports that the system hands out, so that no other test takes it before coturn does.
  static std::uint16_t find_port() {
    auto port = static_cast<std::uint16_t>(20'000 + getpid() % 10'000);
    while (!Udp::open("127.0.0.1:" + std::to_string(port))) ++port;
    return port;
  }

  std::uint16_t port_ = find_port();
  std::string address_ = "127.0.0.1:" + std::to_string(port_);
  std::string folder_ = testing::TempDir() + "retcon-coturn-" + std::to_string(getpid());
  pid_t process_ = 0;
};

// Does what a game's signalling would, and waits for the path.
inline void swap_offers(Ice& first, MachineId first_id, Ice& second, MachineId second_id,
                        Ice::Path expected) {
  must(first.add_peer(second_id));
  must(second.add_peer(first_id));
  poll_until([&] { return first.offer(second_id) && second.offer(first_id); });
  must(first.accept(second_id, *second.offer(first_id)));
  must(second.accept(first_id, *first.offer(second_id)));
  poll_until([&] {
    const Ice::Path there = first.path_to(second_id);
    return second.path_to(first_id) != Ice::Path::pending && there != Ice::Path::pending;
  });
  EXPECT_EQ(first.path_to(second_id), expected);
  EXPECT_EQ(second.path_to(first_id), expected);
}

}  // namespace retcon::transports_test
