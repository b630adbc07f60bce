// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_IP_TAP_H
#define HIPSEC_IP_TAP_H

#include "hipsec-ip-packet.h"

#include "ns3/event-id.h"
#include "ns3/node.h"
#include "ns3/virtual-net-device.h"

#include <functional>

namespace ns3::hipsec
{

/// The interface that holds a node's inner addresses. What crosses it is not on any wire.
class TunnelDevice : public VirtualNetDevice
{
};

/// The hooks into a node's IP stack: packets on their way out, and all that its devices receive.
class IpTap : public Object
{
  public:
    struct Hooks
    {
        /// As in Diversion.
        std::function<std::optional<IpAddress>(const IpAddress&)> ownPacket;
        std::function<bool(const IpAddress&, const IpAddress&)> forwarded;
        /// Takes each diverted packet, header included.
        std::function<void(const Ptr<Packet>&)> outbound;
        /// Takes each IP packet from a device, and calls the second argument to let it in.
        std::function<void(const Ptr<const Packet>&, std::function<void()>)> inbound;
        std::function<void()> addressesChanged;
    };

    static TypeId GetTypeId();
    static Ptr<IpTap> Install(const Ptr<Node>& node, Hooks hooks);
    /// For a link that stands between a device and the node: hands a packet on as the node would.
    static void PassUp(const Ptr<NetDevice>& device,
                       const Ptr<const Packet>& packet,
                       uint16_t protocol,
                       const Address& from);

    /// Ignored if the node has no stack of that version.
    void AddInnerAddress(const IpAddress& address);
    /// On a real interface that is up.
    bool HasAddress(const IpAddress& address) const;
    /// Hands a decrypted packet to the stack.
    void Deliver(const Ptr<Packet>& packet, bool v4) const;
    /// Sends a diverted packet on as it is. False if there is no route.
    bool Release(const Ptr<Packet>& packet, bool v4) const;

  protected:
    void DoDispose() override;

  private:
    void Receive(Ptr<NetDevice> device,
                 Ptr<const Packet> packet,
                 uint16_t protocol,
                 const Address& from,
                 const Address& to,
                 NetDevice::PacketType type);
    void DisplaceStack() const;
    void InterfacesChanged();

    Ptr<Node> m_node;
    Ptr<TunnelDevice> m_device;
    Hooks m_hooks;
    std::vector<IpAddress> m_addresses;
    EventId m_notice;
};

} // namespace ns3::hipsec

#endif // HIPSEC_IP_TAP_H
