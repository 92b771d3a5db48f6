find_package(PkgConfig REQUIRED)
pkg_check_modules(RETCON_GIO REQUIRED gio-2.0)

retcon_add_adapter(ice abi.cpp agent.cpp)
target_include_directories(retcon_ice SYSTEM PRIVATE ${RETCON_GIO_INCLUDE_DIRS})
target_link_libraries(retcon_ice PRIVATE retcon::libnice retcon::gobject retcon::glib)
