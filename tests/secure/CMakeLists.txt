find_package(Threads REQUIRED)

retcon_add_test(secure_test
  SOURCES allocations.cpp gate_test.cpp hostile_test.cpp match_test.cpp token_test.cpp
  LIBRARIES retcon::secure retcon::testkit retcon_mixer Threads::Threads)
target_compile_definitions(secure_test PRIVATE SAMPLES="${PROJECT_SOURCE_DIR}/tests/compatibility/samples/")
