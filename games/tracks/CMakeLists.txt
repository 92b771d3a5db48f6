find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(retcon_tracks STATIC recording.cpp)
retcon_compile_options(retcon_tracks)
target_include_directories(retcon_tracks PUBLIC ${PROJECT_SOURCE_DIR}/games)
target_link_libraries(retcon_tracks PUBLIC retcon::retcon
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
