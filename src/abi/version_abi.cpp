#include "retcon/common.h"

#define RETCON_QUOTED(major, minor, patch) #major "." #minor "." #patch
#define RETCON_EXPANDED(...) RETCON_QUOTED(__VA_ARGS__)

const char* retcon_version() {
  return RETCON_EXPANDED(RETCON_VERSION_MAJOR, RETCON_VERSION_MINOR, RETCON_VERSION_PATCH);
}
