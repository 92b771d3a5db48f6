retcon_add_adapter(enet enet.cpp)
target_link_libraries(retcon_enet PRIVATE retcon::libenet)
