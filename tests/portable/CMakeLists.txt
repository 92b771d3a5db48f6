retcon_add_test(portable_test SOURCES helpers_test.cpp LIBRARIES retcon::fixed retcon::testkit)
