find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_test(NAME Abi.Example COMMAND Python3::Interpreter -B -m unittest abi_test.Example
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(Abi.Example PROPERTIES
  ENVIRONMENT "TANKS=$<TARGET_FILE:tanks>;TANKS_C=$<TARGET_FILE:tanks-c>")

if(TARGET retcon_shared)
  add_test(NAME Abi.Library COMMAND Python3::Interpreter -B -m unittest abi_test.Library
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Abi.Library PROPERTIES ENVIRONMENT "LIBRARY=$<TARGET_FILE:retcon_shared>")
endif()

add_executable(sizes_test sizes_test.c)
retcon_compile_options(sizes_test)
set_target_properties(sizes_test PROPERTIES
  C_STANDARD 99 C_EXTENSIONS OFF RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(sizes_test PRIVATE retcon::secure retcon::testkit retcon::udp)
add_test(NAME Abi.StructsOfOtherSizes COMMAND sizes_test)
