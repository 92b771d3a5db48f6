if(RETCON_UDP)
  add_subdirectory(udp)
endif()
