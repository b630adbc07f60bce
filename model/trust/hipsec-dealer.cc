// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-dealer.h"

namespace ns3::hipsec
{

Dealer::Dealer(std::unique_ptr<RandomSource> random)
    : m_random(std::move(random))
{
}

polynomial::Share
Dealer::ShareFor(ByteView name, size_t degree)
{
    return m_masters.try_emplace(degree, *m_random, degree).first->second.ShareFor(name);
}

std::shared_ptr<const MerkleTree>
Dealer::Certify(ByteView name, const MerkleClaims& claims, const Algorithm& hash, uint32_t capacity)
{
    auto& tree = m_trees[{hash.index, capacity}];
    if (!tree)
    {
        tree = std::make_shared<MerkleTree>(hash, capacity);
    }
    tree->Add(name, claims);
    return tree;
}

} // namespace ns3::hipsec
