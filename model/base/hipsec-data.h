// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_DATA_H
#define HIPSEC_DATA_H

#include <map>
#include <string>
#include <string_view>

namespace ns3::hipsec
{

/// The files of model/data, embedded by the build, by path ("profiles/n810.toml").
const std::map<std::string, std::string_view>& EmbeddedData();

} // namespace ns3::hipsec

#endif // HIPSEC_DATA_H
