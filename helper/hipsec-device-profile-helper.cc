// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-device-profile-helper.h"

#include "ns3/hipsec-input-error.h"

namespace ns3
{

DeviceProfileHelper::DeviceProfileHelper(const std::string& profile)
    : m_profile(hipsec::Profile::Load(profile))
{
    m_factory.SetTypeId(DeviceCpu::GetTypeId());
}

void
DeviceProfileHelper::SetAttribute(const std::string& name, const AttributeValue& value)
{
    m_factory.Set(name, value);
}

void
DeviceProfileHelper::Install(const NodeContainer& nodes) const
{
    for (auto node = nodes.Begin(); node != nodes.End(); ++node)
    {
        if ((*node)->GetObject<DeviceCpu>())
        {
            throw hipsec::InputError("node " + std::to_string((*node)->GetId()) +
                                     " already has a device profile; install one only");
        }
        const auto cpu = m_factory.Create<DeviceCpu>();
        cpu->SetProfile(m_profile);
        (*node)->AggregateObject(cpu);
    }
}

} // namespace ns3
