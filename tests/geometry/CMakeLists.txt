add_library(geometry_oracle OBJECT oracle.cpp)
retcon_compile_options(geometry_oracle)
target_link_libraries(geometry_oracle PUBLIC retcon::retcon)

retcon_add_test(geometry_test SOURCES collision_test.cpp motion_test.cpp LIBRARIES geometry_oracle)
