find_library(CRYPTOPP_LIBRARY NAMES cryptopp crypto++)
find_path(CRYPTOPP_INCLUDE_DIR cryptopp/cryptlib.h)
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h)
find_path(BOOST_HEADERS_INCLUDE_DIR boost/endian/conversion.hpp)
if(NOT (CRYPTOPP_LIBRARY AND CRYPTOPP_INCLUDE_DIR AND TOMLPLUSPLUS_INCLUDE_DIR AND BOOST_HEADERS_INCLUDE_DIR))
  message(FATAL_ERROR "hipsec needs Crypto++, toml++ and Boost's headers. On Debian and Ubuntu: "
                      "apt install libcrypto++-dev libtomlplusplus-dev libboost-dev")
endif()
set(hipsec_include_dirs ${CRYPTOPP_INCLUDE_DIR} ${TOMLPLUSPLUS_INCLUDE_DIR} ${BOOST_HEADERS_INCLUDE_DIR})
