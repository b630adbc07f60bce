// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_DEALER_H
#define HIPSEC_DEALER_H

#include "hipsec-merkle.h"

namespace ns3::hipsec
{

/// Provisions nodes before they are deployed. Each degree, and each kind of tree, is a network.
class Dealer
{
  public:
    explicit Dealer(std::unique_ptr<RandomSource> random);

    polynomial::Share ShareFor(ByteView name, size_t degree);
    /// Adds a leaf. Throws InputError if the tree is full.
    std::shared_ptr<const MerkleTree> Certify(ByteView name,
                                              const MerkleClaims& claims,
                                              const Algorithm& hash,
                                              uint32_t capacity);

  private:
    std::unique_ptr<RandomSource> m_random;
    std::map<size_t, polynomial::Master> m_masters;
    std::map<std::pair<size_t, uint32_t>, std::shared_ptr<MerkleTree>> m_trees;
};

} // namespace ns3::hipsec

#endif // HIPSEC_DEALER_H
