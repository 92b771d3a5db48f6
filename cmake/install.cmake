install(DIRECTORY include/retcon TYPE INCLUDE)
