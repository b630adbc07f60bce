// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_CENTRE_H
#define HIPSEC_CENTRE_H

#include "hipsec-kgc-params.h"

#include "ns3/hipsec-meter.h"

namespace ns3::hipsec
{

/// The keys of a key generation centre, with no I/O.
class Centre
{
  public:
    Centre(std::unique_ptr<Provider> provider, const Algorithm& algorithm);

    /// Records what Extract does.
    Meter& GetMeter();
    KgcParams Params(const Endpoint& server = {}) const;
    /// A new master key under the next version, as after a compromise.
    void Rotate();
    /// Throws Malformed.
    Bytes Extract(const PublicKey& key);
    /// Gives a key its partial key before the clock starts.
    void Equip(KeyPair& key);

  private:
    Meter m_meter;
    MasterKey m_master;
    uint32_t m_version = 1;
};

} // namespace ns3::hipsec

#endif // HIPSEC_CENTRE_H
