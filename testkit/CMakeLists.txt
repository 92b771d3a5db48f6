retcon_add_library(testkit
  abi.cpp check.cpp lives.cpp observer.cpp profile.cpp random_scenario.cpp scenario.cpp simulator.cpp
  soak.cpp subject.cpp verdict.cpp)
target_include_directories(retcon_testkit PRIVATE ${PROJECT_SOURCE_DIR}/transports)
target_link_libraries(retcon_testkit PUBLIC retcon::retcon)
if(RETCON_SECURE)
  target_sources(retcon_testkit PRIVATE guard.cpp)
  target_link_libraries(retcon_testkit PRIVATE retcon::secure)
else()
  target_sources(retcon_testkit PRIVATE no_guard.cpp)
endif()
