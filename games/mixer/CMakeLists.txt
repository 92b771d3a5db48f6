add_library(retcon_mixer INTERFACE)
target_include_directories(retcon_mixer INTERFACE ${PROJECT_SOURCE_DIR}/games)
target_link_libraries(retcon_mixer INTERFACE retcon::retcon)
