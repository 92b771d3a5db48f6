retcon_add_test(history_test SOURCES history_test.cpp LIBRARIES retcon::testkit)
