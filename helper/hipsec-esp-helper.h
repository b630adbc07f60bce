// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_ESP_HELPER_H
#define HIPSEC_ESP_HELPER_H

#include "ns3/hipsec-esp.h"
#include "ns3/node-container.h"
#include "ns3/object-factory.h"

namespace ns3
{

/**
 * Installs the packet path without key management: for policies, for manual keys, for a node that
 * is only to pay its profile's network-stack cost, or before HIP or IKE to set ESP's attributes.
 */
class EspHelper
{
  public:
    /// One direction of a manually keyed SA. Keys are in hexadecimal; an AEAD's ends with its salt.
    struct ManualKey
    {
        uint32_t spi;
        std::string encryption;
        std::string integrity;
    };

    /// One end of a manually keyed pair of SAs.
    struct ManualEnd
    {
        Ptr<Node> node;
        Address address;   ///< on the wire
        std::string inner; ///< the address or prefix that it protects; its own address if empty
        ManualKey sendsWith;
    };

    EspHelper();

    /// Of ns3::Esp.
    void SetAttribute(const std::string& name, const AttributeValue& value);
    /// The nodes have a device profile and an IP stack. Throws InputError.
    void Install(const NodeContainer& nodes) const;

    /// Protects all traffic between the two ends. Throws InputError.
    static void AddManualKeys(const ManualEnd& a,
                              const ManualEnd& b,
                              const std::string& cipher,
                              hipsec::EspMode mode,
                              bool extendedSequence = false);
    /// Lets traffic pass in the clear, whatever later policies and key management say.
    static void Bypass(const Ptr<Node>& node, const hipsec::Selector& selector);
    static void Discard(const Ptr<Node>& node, const hipsec::Selector& selector);

  private:
    ObjectFactory m_factory;
};

} // namespace ns3

#endif // HIPSEC_ESP_HELPER_H
