# The package for find_package(retcon). retcon_add_library installs each library itself.
include(CMakePackageConfigHelpers)

# The headers of what is not built stay behind.
set(left_out "")
if(NOT RETCON_UDP)
  list(APPEND left_out PATTERN udp.h EXCLUDE PATTERN udp.hpp EXCLUDE)
endif()
if(NOT RETCON_SECURE)
  list(APPEND left_out PATTERN secure.h EXCLUDE PATTERN secure.hpp EXCLUDE)
endif()
foreach(name enet ice websocket)
  if(NOT TARGET retcon::${name})
    list(APPEND left_out PATTERN ${name}.h EXCLUDE PATTERN ${name}.hpp EXCLUDE)
  endif()
endforeach()
if(NOT RETCON_FIXED)
  list(APPEND left_out PATTERN fixed.hpp EXCLUDE)
endif()
if(NOT RETCON_TESTKIT)
  list(APPEND left_out PATTERN testkit EXCLUDE)
endif()
if(NOT TARGET retcon::transport)
  list(APPEND left_out PATTERN transport.h EXCLUDE PATTERN transport.hpp EXCLUDE)
endif()
if(NOT TARGET retcon::transport AND NOT RETCON_TESTKIT)
  list(APPEND left_out PATTERN impairment.h EXCLUDE)
endif()
install(DIRECTORY include/retcon TYPE INCLUDE COMPONENT headers ${left_out})

# A project that has only C links with the C compiler, which leaves out the C++ runtime.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM cxx_runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
foreach(library IN LISTS cxx_runtime)
  target_link_libraries(retcon_retcon INTERFACE
    $<INSTALL_INTERFACE:$<$<LINK_LANGUAGE:C>:${library}>>)
endforeach()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/retcon)
configure_package_config_file(cmake/retcon-config.cmake.in package/retcon-config.cmake
  INSTALL_DESTINATION ${package_dir} NO_SET_AND_CHECK_MACRO)
# Before 1.0, a new minor version may change the API.
write_basic_package_version_file(package/retcon-config-version.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_dir})
install(FILES cmake/dependencies.cmake DESTINATION ${package_dir})
install(EXPORT retcon-targets NAMESPACE retcon:: DESTINATION ${package_dir})
install(FILES LICENSE TYPE DOC)
