// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_HIP_CONFIG_H
#define HIPSEC_HIP_CONFIG_H

#include "hipsec-hip-habits.h"
#include "hipsec-hip-message.h"

#include "ns3/hipsec-core.h"
#include "ns3/hipsec-credentials.h"

namespace ns3::hipsec::hip
{

/// A host's settings. Lists are in order of preference.
struct Config
{
    unsigned version = 2;
    Habits habits;
    Credentials credentials;
    Algorithms groups;
    Algorithms ciphers;
    Algorithms espSuites;
    EspMode espMode = EspMode::Beet;
    /// Whether every rekey has new DH keys.
    bool pfs = false;
    RetransmitPolicy retransmit;

    uint8_t difficulty = 10;
    /// A puzzle lives for 2^(lifetime - 32) seconds, and is accepted for up to twice that.
    uint8_t lifetime = 42;
    bool precomputeR1 = true;
    /// R1s a second to one address; 0 for no limit.
    unsigned r1RateLimit = 0;
    bool encryptHostId = true;
    /// UAL: an association that is not used for this long is closed.
    Duration unusedLifetime = std::chrono::minutes(15);
    /// Whether an initiator may connect. Without it, anyone may.
    std::function<bool(const Hit&)> authorise;

    bool rendezvousServer = false;
    /// The address of a peer's rendezvous server, if it has one.
    std::function<std::optional<IpAddress>(const Hit&)> rendezvousOf;
    Surroundings surroundings;
};

} // namespace ns3::hipsec::hip

#endif // HIPSEC_HIP_CONFIG_H
