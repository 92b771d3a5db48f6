#include "containment.hpp"

namespace retcon::detail {
namespace {

template <class Returned, class... Arguments>
void wrap(rooms::Fault& fault, std::function<Returned(Arguments...)>& call) {
  if (!call) return;
  call = [&fault, inner = std::move(call)](Arguments... arguments) {
    return rooms::contained(fault, [&] { return inner(arguments...); });
  };
}

template <class Signature>
void wrap(rooms::Fault& fault, ByType<Signature>& calls, TypeKey key) {
  if (calls.of(key) == nullptr) return;
  std::function<Signature> call = *calls.of(key);
  wrap(fault, call);
  calls.set(key, std::move(call));
}

}  // namespace

void Containment::contain(Declaration& declared, Fault& fault) {
  const auto wrap_all = [&](auto&... calls) { (wrap(fault, calls), ...); };
  // `release` must still free its saves after a fault, so it is left as it is.
  wrap_all(declared.setup, declared.step, declared.save, declared.load, declared.hash,
           declared.sample, declared.guess, declared.confirmed, declared.shot, declared.collider,
           declared.map);
  for (const TypeKey key : declared.keys.entities) {
    wrap(fault, declared.filters, key);
    wrap(fault, declared.constraints, key);
    wrap(fault, declared.shapes, key);
  }
}

}  // namespace retcon::detail
