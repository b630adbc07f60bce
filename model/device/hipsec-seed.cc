// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-seed.h"

#include "ns3/rng-seed-manager.h"

namespace ns3::hipsec
{

std::unique_ptr<RandomSource>
RandomFor(std::string_view label)
{
    return std::make_unique<SeededRandom>(Writer()
                                              .U32(RngSeedManager::GetSeed())
                                              .U64(RngSeedManager::GetRun())
                                              .Put(AsBytes(label))
                                              .Take());
}

} // namespace ns3::hipsec
