// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_DEVICE_PROFILE_HELPER_H
#define HIPSEC_DEVICE_PROFILE_HELPER_H

#include "ns3/hipsec-power.h"
#include "ns3/node-container.h"
#include "ns3/object-factory.h"

namespace ns3
{

/// Gives nodes the CPU and the power draw of a device.
class DeviceProfileHelper
{
  public:
    /// A built-in profile's name, or the path of a TOML or CSV file. Throws InputError.
    explicit DeviceProfileHelper(const std::string& profile);

    /// Of ns3::DeviceCpu.
    void SetAttribute(const std::string& name, const AttributeValue& value);
    /// Of ns3::DevicePower.
    void SetPowerAttribute(const std::string& name, const AttributeValue& value);
    void Install(const NodeContainer& nodes) const;

  private:
    std::shared_ptr<const hipsec::Profile> m_profile;
    ObjectFactory m_factory;
    ObjectFactory m_powerFactory;
};

} // namespace ns3

#endif // HIPSEC_DEVICE_PROFILE_HELPER_H
