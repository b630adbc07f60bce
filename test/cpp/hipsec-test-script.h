// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_TEST_SCRIPT_H
#define HIPSEC_TEST_SCRIPT_H

#include "hipsec-test-network.h"

#include <deque>

namespace ns3::hipsec::test
{

/**
 * Two cores, and any run of bytes as a script of what befalls them: connecting, rekeying, closing,
 * restarting and moving, while packets are lost, repeated, delayed, altered and forged.
 */
class Play
{
  public:
    enum class Protocol : uint8_t
    {
        Hip,
        Ikev1,
        Ikev2,
    };

    using NewProviderFunction = std::function<std::unique_ptr<Provider>(uint64_t seed)>;

    /// The bits of the set-up choose the algorithms and options.
    Play(Protocol protocol, uint8_t setUp, const NewProviderFunction& newProvider);

    void Perform(ByteView script);

    /// New keys, over a sound network from now on.
    void Rekey(size_t host);

    Network& Net();
    size_t Associations() const;

  private:
    void Step(Reader& in);
    void Act(size_t host, unsigned action);
    Network::Fate ReadFate(unsigned kind, Reader& in) const;
    /// Lengths and checksums, as a forger would.
    void Mend(Datagram& datagram) const;
    Path PathFrom(size_t host) const;
    Surroundings SurroundingsOf(size_t host) const;

    Protocol m_protocol;
    std::array<IpAddress, 2> m_addresses{Network::AddressOf(0), Network::AddressOf(1)};
    std::array<IpAddress, 2> m_names = m_addresses;
    std::deque<Meter> m_meters;
    std::vector<std::unique_ptr<Core>> m_cores;
    std::unique_ptr<Network> m_net;
    std::deque<Network::Fate> m_fates; ///< of the next packets
};

} // namespace ns3::hipsec::test

#endif // HIPSEC_TEST_SCRIPT_H
