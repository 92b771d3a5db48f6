# Somebody else's project. It takes Retcon from RETCON_GIT_URL if that is set, or else as a package.
cmake_minimum_required(VERSION 3.25)
project(cpp_game VERSION 1.0 LANGUAGES CXX)

string(APPEND CMAKE_CXX_FLAGS " -fno-exceptions -fno-rtti")

function(describe_settings out)
  get_directory_property(options COMPILE_OPTIONS)
  set(${out} "${options}" "${CMAKE_BUILD_TYPE}" "${CMAKE_CXX_FLAGS}" "${CMAKE_CXX_STANDARD}"
    "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" "${CMAKE_INSTALL_LIBDIR}" "${BUILD_SHARED_LIBS}"
    "${BUILD_TESTING}" "${CMAKE_POSITION_INDEPENDENT_CODE}" "${CMAKE_MODULE_PATH}" PARENT_SCOPE)
endfunction()

describe_settings(before)
if(RETCON_GIT_URL)
  set(RETCON_FIXED ON)
  include(FetchContent)
  FetchContent_Declare(retcon GIT_REPOSITORY ${RETCON_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(retcon)
else()
  find_package(retcon 1.0 REQUIRED COMPONENTS fixed udp testkit)
endif()
describe_settings(after)
if(NOT before STREQUAL after)
  message(FATAL_ERROR "Retcon changed this project's settings from ${before} to ${after}")
endif()

add_executable(game game.cpp)
target_link_libraries(game PRIVATE retcon::retcon retcon::fixed retcon::testkit retcon::udp)
install(TARGETS game)
