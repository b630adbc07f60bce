# Read only when the tree stands under ns-3's contrib/; see cmake/standalone.cmake otherwise.
file(GLOB examples RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
foreach(source IN LISTS examples)
  get_filename_component(name ${source} NAME_WE)
  build_lib_example(NAME ${name} SOURCE_FILES ${source} LIBRARIES_TO_LINK hipsec)
endforeach()
