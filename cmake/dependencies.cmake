# The libraries that have no CMake package on every system. The installed package includes this file
# too, so that it holds no path of the machine that built it.

# Makes retcon::<name>, or adds `name` to retcon_missing. To use a copy of your own, set
# RETCON_<NAME>_INCLUDE_DIR, and RETCON_<NAME>_LIBRARY to a file or a target.
function(retcon_import name header)
  string(TOUPPER RETCON_${name} setting)
  find_path(${setting}_INCLUDE_DIR ${header})
  find_library(${setting}_LIBRARY NAMES ${ARGN})
  if(NOT ${setting}_INCLUDE_DIR OR NOT ${setting}_LIBRARY)
    set(retcon_missing ${retcon_missing} ${name} PARENT_SCOPE)
  elseif(NOT TARGET retcon::${name})
    add_library(retcon::${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(retcon::${name} INTERFACE ${${setting}_INCLUDE_DIR})
    target_link_libraries(retcon::${name} INTERFACE ${${setting}_LIBRARY})
  endif()
endfunction()

set(retcon_missing "")
retcon_import(zstd zstd.h zstd zstd_static)
if(retcon_with_fixed)
  retcon_import(fixmath libfixmath/fix16.h libfixmath fixmath)
endif()
if(retcon_with_secure)
  retcon_import(sodium sodium.h sodium libsodium)
endif()
list(JOIN retcon_missing " and " retcon_missing)
