// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_PROFILE_FILE_H
#define HIPSEC_PROFILE_FILE_H

#include "hipsec-derivation.h"

namespace ns3::hipsec
{

/// What a profile's file says, before its gaps are filled.
struct ProfileFile
{
    Profile profile;
    std::optional<Slowdown> slowdown;
};

/// Reads the text of a TOML or CSV profile (docs/devices.md). Throws InputError.
ProfileFile ReadProfile(const std::string& name, std::string_view text);

} // namespace ns3::hipsec

#endif // HIPSEC_PROFILE_FILE_H
