# The C API of the static libraries in one file, for languages that load it at run time.
if(NOT RETCON_UDP OR NOT RETCON_SECURE OR NOT RETCON_TESTKIT)
  message(FATAL_ERROR "The shared library needs RETCON_UDP, RETCON_SECURE and RETCON_TESTKIT.")
endif()
set(parts retcon_retcon retcon_secure retcon_testkit retcon_transport retcon_udp)
list(TRANSFORM parts REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(retcon_shared SHARED ${objects})
add_library(retcon::shared ALIAS retcon_shared)
# For the libraries that they use.
target_link_libraries(retcon_shared PRIVATE ${parts})
target_include_directories(retcon_shared INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(retcon_shared PRIVATE LINKER:--version-script=${exports},--no-undefined)
set_target_properties(retcon_shared PROPERTIES
  OUTPUT_NAME retcon EXPORT_NAME shared LINKER_LANGUAGE CXX LINK_DEPENDS ${exports}
  SOVERSION ${PROJECT_VERSION_MAJOR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS retcon_shared EXPORT retcon-targets)
