retcon_add_library(testkit
  check.cpp observer.cpp profile.cpp scenario.cpp simulator.cpp subject.cpp verdict.cpp)
target_include_directories(retcon_testkit PRIVATE ${PROJECT_SOURCE_DIR}/transports)
target_link_libraries(retcon_testkit PUBLIC retcon::retcon)
