// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_TEST_CAPTURE_H
#define HIPSEC_TEST_CAPTURE_H

#include "hipsec-test-support.h"

#include "ns3/hipsec-core.h"
#include "ns3/hipsec-ike-identity.h"

#include <boost/property_tree/ptree.hpp>

namespace ns3::hipsec::test
{

/// An exchange between real implementations, and the secrets that were recorded with it.
struct Capture
{
    explicit Capture(const std::string& name);

    /// Those of an IP protocol, with `local` as the sender. UDP headers are taken off.
    std::vector<Datagram> Packets(uint8_t protocol) const;
    std::string Text(const std::string& path) const;
    Bytes Hex(const std::string& path) const;
    /// What strongSwan's initiator logged under this label.
    Bytes Logged(const std::string& label) const;
    /// Has the shared key, or trusts the CA.
    ike::Authenticator Checker(const char* auth) const;

    boost::property_tree::ptree notes;
    std::vector<Bytes> ipPackets;
};

boost::property_tree::ptree ReadJson(const std::string& path);

} // namespace ns3::hipsec::test

#endif // HIPSEC_TEST_CAPTURE_H
