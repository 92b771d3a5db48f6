find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)

# The page that `replay report` fills in is part of the program.
foreach(part page.css page.js chart.js)
  string(MAKE_C_IDENTIFIER ${part} variable)
  file(READ report/${part} ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/${part})
endforeach()
configure_file(report/page.hpp.in report_page.hpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(retcon_tool ${sources})
target_include_directories(retcon_tool PRIVATE
  ${PROJECT_SOURCE_DIR}/testkit ${PROJECT_SOURCE_DIR}/transports ${CMAKE_CURRENT_BINARY_DIR})
retcon_compile_options(retcon_tool)
set_target_properties(retcon_tool PROPERTIES OUTPUT_NAME retcon)
if(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  # What is inlined into a timed loop must not depend on the rest of the tool.
  file(GLOB timed bench_*.cpp)
  set_source_files_properties(${timed} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
target_link_libraries(retcon_tool PRIVATE retcon::testkit retcon::udp retcon::secure
  retcon_duel_game retcon_mixer
  retcon_arena_game retcon_tracks CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  tomlplusplus::tomlplusplus)
target_link_libraries(retcon_tool PRIVATE retcon::rooms PkgConfig::RETCON_HTTP)
