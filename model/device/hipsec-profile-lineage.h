// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_PROFILE_LINEAGE_H
#define HIPSEC_PROFILE_LINEAGE_H

#include "hipsec-profile-file.h"

namespace ns3::hipsec
{

/// A built-in profile or a file, with all that it extends. Throws InputError.
ProfileFile ReadLineage(const std::string& name);

/// The file of a name such as "FILE#DEVICE", and the device, which is mostly empty.
std::pair<std::string, std::string> SplitProfileName(const std::string& name);

} // namespace ns3::hipsec

#endif // HIPSEC_PROFILE_LINEAGE_H
