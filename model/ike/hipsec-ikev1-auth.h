// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_IKEV1_AUTH_H
#define HIPSEC_IKEV1_AUTH_H

#include "hipsec-ikev1-keys.h"

#include "ns3/hipsec-credentials.h"
#include "ns3/hipsec-ip-address.h"

/// How the two sides of main mode prove who they are (RFC 2409 sections 5.1 and 5.4).
namespace ns3::hipsec::ike
{

/// | type | protocol | port | data | (RFC 2407 section 4.6.2).
struct Identity
{
    enum class Type : uint8_t
    {
        Ipv4 = 1,
        Fqdn = 2,
        UserFqdn = 3,
        Ipv6 = 5,
        DistinguishedName = 9,
    };

    Type type{};
    Bytes data;

    static Identity Of(const IpAddress& address);
    /// Throws Malformed.
    static Identity Parse(ByteView body);
    Bytes Encode() const;
    std::optional<IpAddress> AsAddress() const;
    bool IsIn(const Certificate& certificate) const;

    bool operator==(const Identity&) const = default;
};

/// A peer that proved nothing, in a message that was otherwise in order.
class AuthenticationFailure : public Malformed
{
  public:
    using Malformed::Malformed;
};

/// A node's own credentials and its way to find those of peers.
struct Authenticator
{
    Identity identity;
    Credentials credentials;
    /// A peer's key, where it is known beforehand and no certificates are used.
    std::function<std::optional<PublicKey>(const Identity&)> knownKey;

    /// The nonce, and whatever else a message 3 or 4 carries for authentication.
    void AddNonce(Meter& meter, Payloads& payloads) const;
    /// The npk in a peer's message 3 or 4; empty unless the scheme is certificateless.
    Bytes ReadCertificatelessKey(const Payloads& payloads) const;
    void AddCertificateRequests(Payloads& payloads) const;

    /// The payloads of message 5 or 6.
    Payloads Prove(Meter& meter, const Phase1& phase1, bool asInitiator) const;
    /// Who sent a message 5 or 6. Throws AuthenticationFailure or Malformed.
    Identity Check(Meter& meter,
                   const Phase1& phase1,
                   bool ofInitiator,
                   const Payloads& payloads,
                   ByteView certificatelessKey,
                   Duration now) const;
};

} // namespace ns3::hipsec::ike

#endif // HIPSEC_IKEV1_AUTH_H
