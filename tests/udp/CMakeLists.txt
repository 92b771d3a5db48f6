add_library(udp_test_fixture OBJECT fixture.cpp)
retcon_compile_options(udp_test_fixture)
target_link_libraries(udp_test_fixture PUBLIC retcon::udp GTest::gmock)

retcon_add_test(udp_test
  SOURCES address_test.cpp connect_test.cpp failure_test.cpp impairment_test.cpp junk_test.cpp
    match_test.cpp migration_test.cpp rematch_test.cpp secure_test.cpp
  LIBRARIES udp_test_fixture)
target_link_options(udp_test PRIVATE LINKER:--wrap=sendto)

retcon_add_test(udp_allocation_test SOURCES allocation_test.cpp LIBRARIES udp_test_fixture)
target_link_options(udp_allocation_test PRIVATE LINKER:--wrap=malloc,--wrap=aligned_alloc)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME Quickstart.CPlaysCpp
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/quickstart_test.py
    $<TARGET_FILE:quickstart> $<TARGET_FILE:quickstart-c>)
set_tests_properties(Quickstart.CPlaysCpp PROPERTIES TIMEOUT 300)
