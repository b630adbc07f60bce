// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_MERKLE_H
#define HIPSEC_MERKLE_H

#include "ns3/hipsec-meter.h"

namespace ns3::hipsec
{

/// What a leaf binds to a name.
struct MerkleClaims
{
    uint8_t role = 0;
    uint32_t validUntil = UINT32_MAX; ///< in seconds of the network's clock
};

/**
 * Lightweight certificates (Khurri 2011, section 8.3). The format is ours:
 *
 *     | role | valid until | leaf's index | the siblings, from the leaf upwards ...
 *
 * A leaf is H(0 | name | role | valid until) and an inner node H(1 | left | right), so that
 * neither can pass for the other.
 */
class MerkleTree
{
  public:
    /// With room for at least so many leaves.
    MerkleTree(const Algorithm& hash, uint32_t capacity);

    /// Changes the root and all certificates. Throws InputError if the tree is full.
    void Add(ByteView name, const MerkleClaims& claims);
    /// Empty for a name that is not in the tree.
    Bytes CertificateOf(ByteView name) const;
    /// Needs only the root. Throws Malformed with the reason.
    MerkleClaims Check(Meter& meter, ByteView name, ByteView certificate, Duration now) const;

  private:
    ByteView Node(size_t level, size_t index) const;

    const Algorithm& m_hash;
    size_t m_depth;
    std::vector<std::vector<Bytes>> m_levels; ///< the leaves first; absent nodes are zeros
    Bytes m_zeros;
    std::map<Bytes, std::pair<uint32_t, MerkleClaims>> m_leaves;
};

} // namespace ns3::hipsec

#endif // HIPSEC_MERKLE_H
