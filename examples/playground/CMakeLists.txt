set(package ${PROJECT_BINARY_DIR}/bindings/typescript)

add_test(NAME playground.build
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/build ${CMAKE_CURRENT_BINARY_DIR} ${package})
add_test(NAME playground.page COMMAND ${package}/node/bin/node test/page.test.js)
set_tests_properties(playground.build PROPERTIES FIXTURES_SETUP playground)
set_tests_properties(playground.page PROPERTIES FIXTURES_REQUIRED playground TIMEOUT 300)
