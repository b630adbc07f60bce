// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_PEM_H
#define HIPSEC_PEM_H

#include "ns3/hipsec-bytes.h"

namespace ns3::hipsec
{

std::string ToBase64(ByteView bytes);
/// Ignores white space. Throws Malformed.
Bytes FromBase64(std::string_view text);

std::string ToPem(std::string_view label, ByteView contents);
/// The contents of each block whose label ends so (RFC 7468). Throws Malformed.
std::vector<Bytes> FromPem(std::string_view text, std::string_view label);

} // namespace ns3::hipsec

#endif // HIPSEC_PEM_H
