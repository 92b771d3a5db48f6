// The C API. It checks arguments and keeps exceptions from crossing.
#include "driver.hpp"
#include "guarded.hpp"
#include "retcon/detail/sized_struct.hpp"

using retcon::driving::fail;
using retcon::driving::guarded;

retcon_status retcon_driver_create(const retcon_transport* transport, retcon_driver** driver,
                                   retcon_error* error) {
  if (driver != nullptr) *driver = nullptr;
  if (transport == nullptr || driver == nullptr) {
    return fail(error, "transport and driver must not be NULL");
  }
  if (!retcon::detail::reaches(transport, &retcon_transport::shares_addresses)) {
    return fail(error, "the transport's struct_size is too small");
  }
  if (transport->send == nullptr || transport->receive == nullptr) {
    return fail(error, "a transport needs send and receive");
  }
  return guarded(error, [&] {
    *driver = new retcon_driver(retcon::detail::read_sized(transport));
    return retcon::Result<>();
  });
}

void retcon_driver_destroy(retcon_driver* driver) { delete driver; }

const retcon_transport* retcon_driver_transport(const retcon_driver* driver) {
  return driver != nullptr ? &driver->transport() : nullptr;
}

retcon_status retcon_driver_add_peer(retcon_driver* driver, retcon_machine machine,
                                     const retcon_address* address, retcon_error* error) {
  if (driver == nullptr || address == nullptr) {
    return fail(error, "driver and address must not be NULL");
  }
  return guarded(error, [&] { return driver->add_peer(machine, *address); });
}

bool retcon_driver_address(const retcon_driver* driver, retcon_machine machine,
                           retcon_address* address) {
  if (driver == nullptr || address == nullptr || !retcon::driving::is_machine(machine))
    return false;
  const std::optional<retcon_address>& known = driver->addresses().address_of(machine);
  if (known) *address = *known;
  return known.has_value();
}

retcon_status retcon_driver_impair(retcon_driver* driver, const retcon_impairment* impairment,
                                   uint64_t seed, retcon_error* error) {
  if (driver == nullptr || impairment == nullptr) {
    return fail(error, "driver and impairment must not be NULL");
  }
  if (const char* fault = retcon::impairment::find_fault(*impairment)) return fail(error, fault);
  driver->impair(*impairment, seed);
  return RETCON_OK;
}

int64_t retcon_driver_now_us() { return retcon::driving::now_us(); }

retcon_status retcon_driver_update(retcon_driver* driver, retcon_match* match,
                                   retcon_error* error) {
  if (driver == nullptr || match == nullptr)
    return fail(error, "driver and match must not be NULL");
  const int64_t now_us = retcon_driver_now_us();
  retcon_driver_receive(driver, match, now_us);
  const retcon_status status = retcon_match_update(match, now_us, error);
  retcon_driver_send(driver, match);
  return status;
}

void retcon_driver_receive(retcon_driver* driver, retcon_match* match, int64_t now_us) {
  if (driver != nullptr && match != nullptr) driver->receive(match, now_us);
}

void retcon_driver_send(retcon_driver* driver, retcon_match* match) {
  if (driver == nullptr || match == nullptr) return;
  try {
    driver->send(match);
  } catch (const std::exception& exception) {
    retcon_match_report_transport_error(match, RETCON_NO_MACHINE, exception.what());
  }
}

void retcon_driver_wait(retcon_driver* driver, const retcon_match* match) {
  if (driver != nullptr && match != nullptr) driver->wait(match);
}

void retcon_driver_wait_until(retcon_driver* driver, int64_t deadline_us) {
  if (driver != nullptr) driver->wait_until(deadline_us);
}

void retcon_driver_flush(retcon_driver* driver) {
  if (driver != nullptr) driver->flush();
}

void retcon_driver_traffic(const retcon_driver* driver, retcon_traffic* traffic) {
  if (driver == nullptr || traffic == nullptr) return;
  retcon::detail::write_sized(driver->traffic(), traffic);
}
