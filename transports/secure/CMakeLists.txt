retcon_add_library(secure abi.cpp gate.cpp handshake.cpp)
target_link_libraries(retcon_secure PUBLIC retcon::retcon PRIVATE retcon::sodium)
