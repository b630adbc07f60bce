// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_TSIG_H
#define HIPSEC_TSIG_H

#include "hipsec-dns-message.h"

#include "ns3/hipsec-meter.h"

/// Transaction signatures with HMAC-SHA256 (RFC 8945). Dates are in seconds since 1970.
namespace ns3::hipsec::dns
{

struct TsigKey
{
    Name name;
    Bytes secret;

    /// As BIND's files have it: a domain name, and base 64. Throws InputError.
    static TsigKey Read(const std::string& name, const std::string& secret);
};

enum class TsigError : uint16_t
{
    None = 0,
    BadSig = 16,
    BadKey = 17,
    BadTime = 18,
};

/// | algorithm | time signed | fudge | MAC size | MAC | original id | error | other size | other |
struct Tsig
{
    Name keyName;
    Name algorithm = MakeName("hmac-sha256");
    int64_t date{};
    uint16_t fudge = 300;
    Bytes mac{};
    TsigError error{};
    Bytes other{};
    Bytes covered{}; ///< the message without this record

    /// Empty if the message is not signed. Throws Malformed.
    static std::optional<Tsig> Of(ByteView message);

    /// The request's MAC is empty unless this is a response.
    TsigError Check(Meter& meter, const TsigKey& key, ByteView requestMac, int64_t now) const;
    /// Fills in the MAC.
    void Sign(Meter& meter, const TsigKey& key, ByteView requestMac);
    /// The covered message with this record at its end.
    Bytes Attach() const;
};

} // namespace ns3::hipsec::dns

#endif // HIPSEC_TSIG_H
