# What a release has promised: see docs/compatibility.md. A program or sample here is never edited.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

add_executable(compatibility_c c/version_1.c)
set_target_properties(compatibility_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
add_executable(compatibility_cpp cpp/version_1.cpp)
target_compile_options(compatibility_cpp PRIVATE -fno-exceptions -fno-rtti)
target_link_libraries(compatibility_cpp PRIVATE retcon::fixed retcon::rooms)
foreach(language c cpp)
  set(program compatibility_${language})
  retcon_compile_options(${program})
  target_compile_options(${program} PRIVATE -O0)
  target_link_libraries(${program} PRIVATE retcon::secure retcon::testkit retcon::udp)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME Compatibility.${language} COMMAND ${program} ${CMAKE_CURRENT_SOURCE_DIR}/samples)
endforeach()

add_test(NAME Compatibility.tool COMMAND Python3::Interpreter -B -m unittest tool_test
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(Compatibility.tool PROPERTIES
  ENVIRONMENT "RETCON=$<TARGET_FILE:retcon_tool>" LABELS unsanitized)
set_tests_properties(Compatibility.c Compatibility.cpp Compatibility.tool PROPERTIES TIMEOUT 300)

if(RETCON_BINDINGS)
  include(bindings.cmake OPTIONAL)
endif()
