// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-authority.h"

#include "ns3/hipsec-input-error.h"
#include "ns3/hipsec-symmetric.h"

namespace ns3::hipsec
{
namespace
{

constexpr auto ORGANISATION = "hipsec";
constexpr int64_t VALIDITY_SECONDS = 20LL * 365 * 24 * 3600;

Bytes
KeyId(const PublicKey& key)
{
    return symmetric::Hash(Catalogue::Builtin().Get("sha1"), key.value);
}

} // namespace

Authority::Authority(std::unique_ptr<Provider> provider, const Algorithm& algorithm)
    : m_provider(std::move(provider)),
      m_name(DistinguishedName(ORGANISATION, "hipsec root CA"))
{
    if (algorithm.kind != AlgorithmKind::Signature || algorithm.certificateless)
    {
        throw InputError(algorithm.name + " has no certificates; leave certificates at auto");
    }
    m_key = m_provider->GenerateKeyPair(algorithm, {});
    Certificate root;
    root.subject = m_name;
    root.key = m_key.publicKey;
    root.isCa = true;
    m_root = Sign(root);
}

const Bytes&
Authority::Root() const
{
    return m_root;
}

Bytes
Authority::Issue(const PublicKey& key, std::string_view commonName, std::vector<AltName> altNames)
{
    Certificate certificate;
    certificate.subject = DistinguishedName(ORGANISATION, commonName);
    certificate.key = key;
    certificate.altNames = std::move(altNames);
    return Sign(certificate);
}

Bytes
Authority::Sign(Certificate certificate)
{
    certificate.serial =
        Writer().U8(0x40).Put(m_provider->Random().Take(7)).Take(); // always 8 bytes
    certificate.issuer = m_name;
    certificate.notBefore = SIMULATION_EPOCH;
    certificate.notAfter = SIMULATION_EPOCH + VALIDITY_SECONDS;
    certificate.keyId = KeyId(certificate.key);
    certificate.authorityKeyId = KeyId(m_key.publicKey);
    const Algorithm& algorithm = *m_key.publicKey.algorithm;
    const Bytes signedPart = certificate.EncodeSignedPart(algorithm);
    return Certificate::Assemble(
        signedPart,
        algorithm,
        m_provider->Sign(m_key, {algorithm.hash, false, true}, signedPart));
}

TrustStore::TrustStore(int64_t epoch)
    : m_epoch(epoch)
{
}

void
TrustStore::Add(ByteView root)
{
    m_roots.push_back(
        Certificate::Parse(root, Catalogue::Builtin().All({AlgorithmKind::Signature})));
}

const std::vector<Certificate>&
TrustStore::Roots() const
{
    return m_roots;
}

std::optional<std::string>
TrustStore::Fault(Meter& meter, const Certificate& certificate, Duration now) const
{
    const int64_t date = m_epoch + std::chrono::duration_cast<std::chrono::seconds>(now).count();
    if (date < certificate.notBefore || date > certificate.notAfter)
    {
        return "the certificate has expired or is not valid yet";
    }
    if (!certificate.maySign)
    {
        return "the certificate's key is not for signatures";
    }
    for (const Certificate& root : m_roots)
    {
        if (root.subject == certificate.issuer &&
            root.key.algorithm->family == certificate.signatureFamily &&
            (certificate.authorityKeyId.empty() || root.keyId.empty() ||
             root.keyId == certificate.authorityKeyId) &&
            meter.Verify(root.key,
                         {certificate.signatureHash, false, true},
                         certificate.signedPart,
                         certificate.signature))
        {
            return std::nullopt;
        }
    }
    return "the certificate is not from a trusted CA";
}

} // namespace ns3::hipsec
