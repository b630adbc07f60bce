// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-merkle.h"

#include "ns3/hipsec-input-error.h"
#include "ns3/hipsec-symmetric.h"
#include "ns3/hipsec-text.h"

#include <bit>

namespace ns3::hipsec
{
namespace
{

Bytes
Leaf(ByteView name, const MerkleClaims& claims)
{
    return Writer().U8(0).Put(name).U8(claims.role).U32(claims.validUntil).Take();
}

Bytes
Parent(size_t index, ByteView node, ByteView sibling)
{
    return index % 2 == 0 ? Concat({Bytes{1}, node, sibling}) : Concat({Bytes{1}, sibling, node});
}

} // namespace

MerkleTree::MerkleTree(const Algorithm& hash, uint32_t capacity)
    : m_hash(hash),
      m_depth(std::countr_zero(std::bit_ceil(capacity))),
      m_levels(m_depth + 1),
      m_zeros(hash.digestBytes)
{
}

ByteView
MerkleTree::Node(size_t level, size_t index) const
{
    return index < m_levels[level].size() ? m_levels[level][index] : m_zeros;
}

void
MerkleTree::Add(ByteView name, const MerkleClaims& claims)
{
    size_t index = m_levels[0].size();
    if (index >> m_depth != 0)
    {
        throw InputError(Text("the Merkle tree holds ",
                              index,
                              " nodes; raise hip.merkle_leaves (MerkleLeaves)"));
    }
    m_leaves[Copy(name)] = {index, claims};
    m_levels[0].push_back(symmetric::Hash(m_hash, Leaf(name, claims)));
    for (size_t level = 0; level < m_depth; ++level, index /= 2)
    {
        m_levels[level + 1].resize((index / 2) + 1);
        m_levels[level + 1].back() =
            symmetric::Hash(m_hash, Parent(index, Node(level, index), Node(level, index ^ 1)));
    }
}

Bytes
MerkleTree::CertificateOf(ByteView name) const
{
    const auto found = m_leaves.find(Copy(name));
    if (found == m_leaves.end())
    {
        return {};
    }
    const auto& [index, claims] = found->second;
    Writer out;
    out.U8(claims.role).U32(claims.validUntil).U32(index);
    for (size_t level = 0; level < m_depth; ++level)
    {
        out.Put(Node(level, (index >> level) ^ 1));
    }
    return out.Take();
}

MerkleClaims
MerkleTree::Check(Meter& meter, ByteView name, ByteView certificate, Duration now) const
{
    Reader in(certificate);
    const MerkleClaims claims{in.U8(), in.U32()};
    size_t index = in.U32();
    if (now >= std::chrono::seconds(claims.validUntil))
    {
        throw Malformed("the certificate has expired");
    }
    Bytes node = meter.Hash(m_hash, Leaf(name, claims));
    for (size_t level = 0; level < m_depth; ++level, index /= 2)
    {
        node = meter.Hash(m_hash, Parent(index, node, in.Get(m_hash.digestBytes)));
    }
    if (index != 0 || in.Left() > 0 || !Equal(node, Node(m_depth, 0)))
    {
        throw Malformed("the path does not lead to our root");
    }
    return claims;
}

} // namespace ns3::hipsec
