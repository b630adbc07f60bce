// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-seed.h"

#include "ns3/rng-seed-manager.h"

namespace ns3::hipsec
{

namespace
{
bool g_emulating = false;
} // namespace

void
SetEmulating(bool emulating)
{
    g_emulating = emulating;
}

bool
IsEmulating()
{
    return g_emulating;
}

std::unique_ptr<RandomSource>
RandomFor(std::string_view label)
{
    if (g_emulating)
    {
        return std::make_unique<SystemRandom>();
    }
    return std::make_unique<SeededRandom>(Writer()
                                              .U32(RngSeedManager::GetSeed())
                                              .U64(RngSeedManager::GetRun())
                                              .Put(AsBytes(label))
                                              .Take());
}

} // namespace ns3::hipsec
