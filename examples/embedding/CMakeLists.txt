cmake_minimum_required(VERSION 3.18)
project(swarm C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()

# By default, the system's mruby: Debian's libmruby-dev. For another, set these two, and
# MRBAOT_FLAGS to its tree and config, such as "--mruby;/path/to/mruby;--config;/path/to/build_config.rb".
find_path(MRUBY_INCLUDE_DIR mruby.h REQUIRED)
find_library(MRUBY_LIBRARY mruby REQUIRED)
find_program(MRBAOT mrbaot REQUIRED)
set(MRBAOT_FLAGS "" CACHE STRING "More arguments for mrbaot embed")

# In place of: mrbc -B game -o game.c game.rb
add_custom_command(
  OUTPUT game.c
  COMMAND ${MRBAOT} embed game.rb -B game -o ${CMAKE_CURRENT_BINARY_DIR}/game.c ${MRBAOT_FLAGS}
  DEPENDS game.rb ${MRBAOT}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)

add_executable(swarm host.c game.c)
target_include_directories(swarm SYSTEM PRIVATE ${MRUBY_INCLUDE_DIR})
target_link_libraries(swarm PRIVATE ${MRUBY_LIBRARY} m)
