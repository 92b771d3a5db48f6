retcon_add_adapter(websocket abi.cpp adapter.cpp)
target_link_libraries(retcon_websocket PRIVATE retcon::libwebsockets)
