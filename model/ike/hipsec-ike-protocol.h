// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_IKE_PROTOCOL_H
#define HIPSEC_IKE_PROTOCOL_H

#include "ns3/hipsec-key-manager.h"
#include "ns3/hipsec-udp-port.h"

namespace ns3
{

/// IKEv1 on a node, on UDP port 500. Its identity is its first address. IkeHelper installs it.
class IkeProtocol : public KeyManager
{
  public:
    static TypeId GetTypeId();

    bool IsStandard() const override;

  protected:
    void DoDispose() override;
    Setup Start(hipsec::Meter& meter) override;
    std::optional<hipsec::Path> PathTo(const hipsec::IpAddress& peer) const override;
    void Transmit(Ptr<Packet> message, const hipsec::Path& path) override;

  private:
    uint32_t m_version{};
    std::string m_preSharedKey;
    Time m_lifetime;
    uint32_t m_halfOpenLimit{};
    std::unique_ptr<hipsec::UdpPort> m_port;
};

} // namespace ns3

#endif // HIPSEC_IKE_PROTOCOL_H
