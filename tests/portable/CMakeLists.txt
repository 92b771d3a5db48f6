retcon_add_test(portable_test SOURCES helpers_test.cpp LIBRARIES retcon::fixed retcon::testkit)

add_executable(crossplay crossplay.cpp)
retcon_compile_options(crossplay)
target_compile_options(crossplay PRIVATE -O0)
target_link_libraries(crossplay PRIVATE retcon_arena_game retcon_duel_game retcon::testkit)
set_target_properties(crossplay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# Recordings in format 1, and the hash that each match ended with. scripts/matrix remakes them.
foreach(game arena duel)
  set(sample ${CMAKE_CURRENT_SOURCE_DIR}/samples/${game})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sample}.hash)
  file(READ ${sample}.hash hash)
  add_test(NAME Samples.${game} COMMAND crossplay verify ${game} ${sample}.rec)
  set_tests_properties(Samples.${game} PROPERTIES PASS_REGULAR_EXPRESSION "^${hash}$" TIMEOUT 300)
endforeach()
