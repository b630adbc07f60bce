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
    std::string extends;
    std::optional<double> clockScale;
    bool powerIsOfRows = false;
};

/// Reads the text of a TOML or CSV profile (docs/devices.md). Throws InputError.
ProfileFile ReadProfile(const std::string& name,
                        std::string_view text,
                        const std::string& device = {});

bool IsTomlProfile(const std::string& name);

/// The device chooses among those that its rows extend.
ProfileFile ReadCsvProfile(const std::string& name,
                           std::string_view text,
                           const std::string& device);

/// Empty unless it extends several devices, and just one of them for this role.
std::string DeviceForRole(const std::string& name, std::string_view text, const std::string& role);

} // namespace ns3::hipsec

#endif // HIPSEC_PROFILE_FILE_H
