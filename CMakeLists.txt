# Builds against ns-3's PyPI wheel, or as a module when the tree stands under ns-3's contrib/.
if(NOT COMMAND build_lib)
  cmake_minimum_required(VERSION 3.22)
  project(hipsec LANGUAGES CXX)
endif()

include(cmake/dependencies.cmake)
include(cmake/embed-data.cmake)
include(cmake/unity.cmake)

file(GLOB_RECURSE hipsec_sources CONFIGURE_DEPENDS model/*.cc helper/*.cc)
file(GLOB_RECURSE hipsec_headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} model/*.h helper/*.h)
file(GLOB hipsec_tests CONFIGURE_DEPENDS test/cpp/*-test.cc test/cpp/hipsec-test-*.cc)
hipsec_embed_data(${CMAKE_CURRENT_BINARY_DIR}/hipsec-data.cc)
list(APPEND hipsec_sources ${CMAKE_CURRENT_BINARY_DIR}/hipsec-data.cc)

file(GLOB_RECURSE hipsec_model_files model/*.h model/*.cc model/*.toml helper/*.h helper/*.cc)
set(hipsec_version_file ${CMAKE_CURRENT_BINARY_DIR}/hipsec-model-version.cc)
add_custom_command(
  OUTPUT ${hipsec_version_file} DEPENDS ${hipsec_model_files} VERBATIM
  COMMAND ${CMAKE_COMMAND} -Droot=${CMAKE_CURRENT_SOURCE_DIR} -Doutput=${hipsec_version_file}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/model-version.cmake
)
list(APPEND hipsec_sources ${hipsec_version_file})

if(COMMAND build_lib)
  include(cmake/ns3-version.cmake)
  include_directories(SYSTEM ${hipsec_include_dirs})
  # ns-3 finds what a module needs by reading these names in this file, so the examples' are here too.
  build_lib(
    LIBNAME hipsec
    SOURCE_FILES ${hipsec_sources}
    HEADER_FILES ${hipsec_headers}
    LIBRARIES_TO_LINK
      ${libcore} ${libnetwork} ${libinternet} ${libtraffic-control} ${libvirtual-net-device} ${libmobility}
      ${libpropagation} ${libspectrum} ${libwifi} ${liblr-wpan} ${libsixlowpan} ${libpoint-to-point}
      ${libapplications} ${libinternet-apps} ${libenergy} ${libflow-monitor} ${libolsr} ${libcsma}
      ${hipsec_libraries}
    TEST_SOURCES ${hipsec_tests}
  )
  foreach(target IN ITEMS hipsec hipsec-test)
    if(TARGET ${target})
      hipsec_unite(${target} ${hipsec_sources} ${hipsec_tests})
      # GCC's optimiser warns falsely about ns-3's Ptr, and ns-3 may make warnings errors.
      target_compile_options(${target} PRIVATE -Wno-error)
    endif()
  endforeach()
else()
  include(cmake/standalone.cmake)
endif()
