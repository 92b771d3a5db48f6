// The C API. It checks arguments and keeps exceptions from crossing.
#include "adapter.hpp"
#include "retcon/detail/sized_struct.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): the C API names it.
struct retcon_ice : retcon::ice::Adapter {
  using Adapter::Adapter;
  retcon_driver* driver = nullptr;
};

namespace {

namespace driving = retcon::driving;
using retcon::Result;
using retcon::ice::Agent;

Result<> look_up(const char* option, const char* address,
                 std::optional<retcon::udp::Ipv4>& server) {
  if (address == nullptr) return {};
  const auto found = retcon::udp::resolve_peer_ipv4(address);
  if (!found) return driving::refusal(std::string(option) + ": " + found.error().message);
  server = *found;
  return {};
}

Result<> open_ice(const retcon_ice_options& options, retcon_ice*& ice) {
  retcon::ice::Settings settings{.machine = options.machine, .relay_only = options.relay_only};
  if (options.local_ip != nullptr) {
    nice_address_init(&settings.local.emplace());
    if (nice_address_set_from_string(&*settings.local, options.local_ip) == FALSE) {
      return driving::refusal("local_ip must be an IP address in digits, with no port");
    }
  }
  if (options.turn_server != nullptr) {
    if (options.turn_user == nullptr || options.turn_password == nullptr) {
      return driving::refusal("turn_server needs turn_user and turn_password");
    }
    settings.turn_user = options.turn_user;
    settings.turn_password = options.turn_password;
  } else if (options.relay_only) {
    return driving::refusal("relay_only needs turn_server");
  }
  return look_up("stun_server", options.stun_server, settings.stun)
      .and_then([&] { return look_up("turn_server", options.turn_server, settings.turn); })
      .and_then([&] { return driving::drive(std::make_unique<retcon_ice>(settings), ice); });
}

}  // namespace

retcon_status retcon_ice_open(const retcon_ice_options* options, retcon_ice** ice,
                              retcon_error* error) {
  if (ice != nullptr) *ice = nullptr;
  if (options == nullptr || ice == nullptr) {
    return driving::fail(error, "options and ice must not be NULL");
  }
  if (!retcon::detail::reaches(options, &retcon_ice_options::relay_only)) {
    return driving::fail(error, "the options' struct_size is too small");
  }
  return driving::guarded(error,
                          [&] { return open_ice(retcon::detail::read_sized(options), *ice); });
}

retcon_driver* retcon_ice_driver(retcon_ice* ice) { return ice != nullptr ? ice->driver : nullptr; }

retcon_status retcon_ice_add_peer(retcon_ice* ice, retcon_machine machine, retcon_error* error) {
  if (ice == nullptr) return driving::fail(error, "ice must not be NULL");
  if (machine == ice->machine()) return driving::fail(error, "a machine cannot be its own peer");
  return driving::guarded(error, [&] {
    return driving::add_peer(ice->driver, machine, driving::to_address(machine)).and_then([&] {
      return ice->start(machine);
    });
  });
}

const char* retcon_ice_offer(retcon_ice* ice, retcon_machine machine) {
  if (ice == nullptr) return nullptr;
  return ice->with_agent<const char*>(machine, nullptr, [](Agent& agent) { return agent.offer(); });
}

retcon_status retcon_ice_accept(retcon_ice* ice, retcon_machine machine, const char* offer,
                                retcon_error* error) {
  if (ice == nullptr || offer == nullptr) {
    return driving::fail(error, "ice and offer must not be NULL");
  }
  return driving::guarded(error, [&] {
    return ice->with_agent<Result<>>(
        machine, driving::refusal("add that machine as a peer first", RETCON_OUT_OF_ORDER),
        [&](Agent& agent) { return agent.accept(offer); });
  });
}

retcon_ice_path retcon_ice_path_to(retcon_ice* ice, retcon_machine machine) {
  if (ice == nullptr) return RETCON_ICE_PATH_NONE;
  return ice->with_agent<retcon_ice_path>(machine, RETCON_ICE_PATH_NONE,
                                          [](Agent& agent) { return agent.path(); });
}
