// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-trust-store.h"

#include <algorithm>

namespace ns3::hipsec
{
namespace
{

const Certificate*
FindIssuer(const Certificate& of, std::span<const Certificate> candidates)
{
    const auto found = std::ranges::find_if(candidates, [&](const Certificate& issuer) {
        return issuer.subject == of.issuer &&
               issuer.key.algorithm->family == of.signatureId.family &&
               (of.authorityKeyId.empty() || issuer.keyId.empty() ||
                issuer.keyId == of.authorityKeyId);
    });
    return found == candidates.end() ? nullptr : &*found;
}

} // namespace

TrustStore::TrustStore(int64_t epoch)
    : m_epoch(epoch)
{
}

void
TrustStore::Add(ByteView root)
{
    m_roots.push_back(
        Certificate::Parse(root, Catalogue::Current().All({AlgorithmKind::Signature})));
}

int64_t
TrustStore::Date(Duration now) const
{
    return m_epoch + (now / std::chrono::seconds(1));
}

const std::vector<Certificate>&
TrustStore::Roots() const
{
    return m_roots;
}

const Certificate&
TrustStore::Check(Meter& meter, const std::vector<Certificate>& chain, Duration now) const
{
    if (chain.empty())
    {
        throw Malformed("the peer sent no certificate");
    }
    if (!chain[0].maySign)
    {
        throw Malformed("the certificate's key is not for signatures");
    }
    const int64_t date = Date(now);
    std::vector<const Certificate*> path{chain.data()};
    while (path.size() <= LONGEST_CHAIN)
    {
        const Certificate& last = *path.back();
        if (date < last.notBefore || date > last.notAfter)
        {
            throw Malformed("the certificate has expired or is not valid yet");
        }
        const Certificate* root = FindIssuer(last, m_roots);
        const Certificate* issuer =
            root != nullptr ? root : FindIssuer(last, std::span(chain).subspan(1));
        if (issuer == nullptr || issuer == &last || issuer->pathLength < path.size() - 1 ||
            (root == nullptr && !(issuer->isCa && issuer->mayCertify)) ||
            !last.signatureId.Verifies(meter, issuer->key, last.signedPart, last.signature))
        {
            break;
        }
        path.push_back(issuer);
        if (root != nullptr)
        {
            return *path[1];
        }
    }
    throw Malformed("the certificate is not from a trusted CA");
}

} // namespace ns3::hipsec
