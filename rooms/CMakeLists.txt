if(NOT RETCON_SECURE OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  message(FATAL_ERROR "RETCON_ROOMS needs RETCON_SECURE, and Linux.")
endif()
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(RETCON_HTTP REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
pkg_check_modules(RETCON_SERVICE REQUIRED cpp-httplib nlohmann_json prometheus-cpp-core spdlog)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
retcon_add_library(rooms ${sources})
target_compile_options(retcon_rooms PRIVATE ${RETCON_SERVICE_CFLAGS} -fexceptions -frtti)
# By name, so that a project which finds the installed package but has no rooms needs none of them.
target_link_libraries(retcon_rooms PUBLIC retcon::retcon retcon::secure
  PRIVATE retcon::sodium Threads::Threads ${RETCON_SERVICE_LDFLAGS})
# Most of its compile time goes on the headers of those libraries.
set_target_properties(retcon_rooms PROPERTIES UNITY_BUILD "${CMAKE_UNITY_BUILD}")
