if(NOT RETCON_UDP)
  message(FATAL_ERROR "RETCON_GGPO needs RETCON_UDP.")
endif()

retcon_add_library(ggpo
  src/api.cpp src/contact.cpp src/feed.cpp src/game.cpp src/log.cpp src/network.cpp
  src/peer_seating.cpp src/peer_session.cpp src/spectator_session.cpp src/sync_test.cpp)
target_link_libraries(retcon_ggpo PRIVATE retcon::udp)
# In a folder of its own, so that it hides GGPO's header only from those who link this target.
target_include_directories(retcon_ggpo PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/retcon/ggpo>)
# An old game keeps its own language level.
set_property(TARGET retcon_ggpo PROPERTY INTERFACE_COMPILE_FEATURES)
if(BUILD_SHARED_LIBS)
  target_compile_definitions(retcon_ggpo PUBLIC GGPO_SHARED_LIB PRIVATE GGPO_SDK_EXPORT)
endif()
if(NOT MSVC)
  # A game's exception passes through, even inside a project that turns them off.
  target_compile_options(retcon_ggpo PRIVATE -fexceptions)
endif()
if(PROJECT_IS_TOP_LEVEL)
  install(FILES include/ggponet.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/retcon/ggpo
    COMPONENT headers)
endif()
