retcon_add_test(ggpo_test
  SOURCES
    leaving_test.cpp
    machine.cpp
    misuse_test.cpp
    play_test.cpp
    room.cpp
    spectator_test.cpp
    sync_test_test.cpp
  LIBRARIES retcon::ggpo GTest::gmock)

add_executable(ggpo_abi_test abi_test.c)
retcon_compile_options(ggpo_abi_test)
set_target_properties(ggpo_abi_test PROPERTIES
  C_STANDARD 99 C_EXTENSIONS OFF RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(ggpo_abi_test PRIVATE retcon::ggpo)
add_test(NAME GgpoAbi.HasTheValuesAndLayoutsOfGgpo COMMAND ggpo_abi_test)
