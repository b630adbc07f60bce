// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-ikev1-auth.h"

#include <algorithm>

namespace ns3::hipsec::ike
{
namespace
{

constexpr uint8_t X509_SIGNATURE = 4;
constexpr size_t NONCE_BYTES = 32;
constexpr size_t LONGEST_NONCE = 256;

/// HASH_I and HASH_R are signed as they are (RFC 2409 section 5.1, RFC 4754 section 7).
constexpr SignatureForm OF_DIGEST{};

/// Ahmad et al. (section IV) send npk as the nonce, where it fits.
bool
KeyIsNonce(const Algorithm& algorithm)
{
    return algorithm.certificateless && algorithm.publicKeyBytes <= LONGEST_NONCE;
}

PublicKey
CertifiedKey(Meter& meter,
             const Credentials& credentials,
             const Identity& identity,
             const Payloads& payloads,
             Duration now)
{
    Reader in(payloads.Find(PayloadType::Certificate).value_or(ByteView()));
    if (in.Left() == 0 || in.U8() != X509_SIGNATURE)
    {
        throw AuthenticationFailure("the peer sent no certificate");
    }
    Certificate certificate;
    try
    {
        certificate = Certificate::Parse(in.Rest(), credentials.accepted);
    }
    catch (const Malformed& problem)
    {
        throw AuthenticationFailure(problem.what());
    }
    if (!identity.IsIn(certificate))
    {
        throw AuthenticationFailure("the certificate is for another identity");
    }
    if (const auto fault = credentials.trust->Fault(meter, certificate, now))
    {
        throw AuthenticationFailure(*fault);
    }
    return certificate.key;
}

} // namespace

Identity
Identity::Of(const IpAddress& address)
{
    return {address.IsV4() ? Type::Ipv4 : Type::Ipv6, Copy(address.View())};
}

Identity
Identity::Parse(ByteView body)
{
    constexpr uint8_t UDP = 17;
    Reader in(body);
    const auto type = static_cast<Type>(in.U8());
    const uint8_t protocol = in.U8();
    const uint16_t port = in.U16();
    if ((protocol != 0 && protocol != UDP) || (port != 0 && port != ip::IKE_PORT))
    {
        throw AuthenticationFailure("the identity names another protocol or port");
    }
    return {type, Copy(in.Rest())};
}

Bytes
Identity::Encode() const
{
    return Writer().U8(static_cast<uint8_t>(type)).Zeros(3).Put(data).Take();
}

std::optional<IpAddress>
Identity::AsAddress() const
{
    const bool isAddress =
        (type == Type::Ipv4 && data.size() == 4) || (type == Type::Ipv6 && data.size() == 16);
    return isAddress ? std::optional(IpAddress(data)) : std::nullopt;
}

bool
Identity::IsIn(const Certificate& certificate) const
{
    auto has = [&](AltName::Type kind) {
        return std::ranges::count(certificate.altNames, AltName{kind, data}) > 0;
    };
    return (type == Type::DistinguishedName && data == certificate.subject) ||
           (type == Type::Fqdn && has(AltName::Type::Dns)) ||
           (type == Type::UserFqdn && has(AltName::Type::Email)) ||
           (AsAddress() && has(AltName::Type::Ip));
}

void
Authenticator::AddNonce(Meter& meter, Payloads& payloads) const
{
    const Algorithm& algorithm = credentials.OwnAlgorithm();
    const Bytes& npk = credentials.key.publicKey.value;
    payloads.Add(PayloadType::Nonce, KeyIsNonce(algorithm) ? npk : meter.Random(NONCE_BYTES));
    if (algorithm.certificateless && !KeyIsNonce(algorithm))
    {
        payloads.Add(PayloadType::CertificatelessKey, npk);
    }
}

Bytes
Authenticator::ReadCertificatelessKey(const Payloads& payloads) const
{
    const Algorithm& algorithm = credentials.OwnAlgorithm();
    if (!algorithm.certificateless)
    {
        return {};
    }
    return MakeKey({&algorithm},
                   algorithm.family,
                   payloads.Get(KeyIsNonce(algorithm) ? PayloadType::Nonce
                                                      : PayloadType::CertificatelessKey))
        .value;
}

void
Authenticator::AddCertificateRequests(Payloads& payloads) const
{
    std::vector<Bytes> names;
    for (const Certificate& root :
         credentials.trust ? std::span(credentials.trust->Roots()) : std::span<const Certificate>())
    {
        if (std::ranges::count(names, root.subject) == 0)
        {
            payloads.Add(PayloadType::CertificateRequest,
                         Writer().U8(X509_SIGNATURE).Put(names.emplace_back(root.subject)).Take());
        }
    }
}

Payloads
Authenticator::Prove(Meter& meter, const Phase1& phase1, bool asInitiator) const
{
    Payloads payloads{{PayloadType::Id, identity.Encode()}};
    const Bytes hash = phase1.AuthHash(meter, asInitiator, identity.Encode());
    if (credentials.OwnAlgorithm().kind == AlgorithmKind::SharedKey)
    {
        payloads.Add(PayloadType::Hash, hash);
        return payloads;
    }
    if (!credentials.certificate.empty())
    {
        payloads.Add(PayloadType::Certificate,
                     Writer().U8(X509_SIGNATURE).Put(credentials.certificate).Take());
    }
    payloads.Add(PayloadType::Signature, meter.Sign(credentials.key, OF_DIGEST, hash));
    if (asInitiator)
    {
        AddCertificateRequests(payloads);
    }
    return payloads;
}

Identity
Authenticator::Check(Meter& meter,
                     const Phase1& phase1,
                     bool ofInitiator,
                     const Payloads& payloads,
                     ByteView certificatelessKey,
                     Duration now) const
{
    const Algorithm& algorithm = credentials.OwnAlgorithm();
    Identity peer = Identity::Parse(payloads.Get(PayloadType::Id));
    const Bytes hash = phase1.AuthHash(meter, ofInitiator, payloads.Get(PayloadType::Id));
    if (algorithm.kind == AlgorithmKind::SharedKey)
    {
        if (!Equal(payloads.Get(PayloadType::Hash), hash))
        {
            throw AuthenticationFailure("wrong hash");
        }
        return peer;
    }
    std::optional<PublicKey> key;
    if (algorithm.certificateless)
    {
        key = {&algorithm, Copy(certificatelessKey), peer.Encode()};
    }
    else if (credentials.trust)
    {
        key = CertifiedKey(meter, credentials, peer, payloads, now);
    }
    else if (knownKey)
    {
        key = knownKey(peer);
    }
    if (!key || !key->algorithm->HasCode("ikev1", algorithm.Code("ikev1").value))
    {
        throw AuthenticationFailure("no key for the peer and this method");
    }
    if (!meter.Verify(*key, OF_DIGEST, hash, payloads.Get(PayloadType::Signature)))
    {
        throw AuthenticationFailure("wrong signature");
    }
    return peer;
}

} // namespace ns3::hipsec::ike
