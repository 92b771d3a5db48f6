retcon_add_library(testkit observer.cpp scenario.cpp simulator.cpp verdict.cpp)
target_include_directories(retcon_testkit PRIVATE ${PROJECT_SOURCE_DIR}/transports)
target_link_libraries(retcon_testkit PUBLIC retcon::retcon)
