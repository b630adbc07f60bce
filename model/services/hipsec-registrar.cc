// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-registrar.h"

namespace ns3
{

using namespace hipsec;

NS_OBJECT_ENSURE_REGISTERED(Registrar);

TypeId
Registrar::GetTypeId()
{
    static const TypeId tid = TypeId("ns3::Registrar").SetParent<Service>().SetGroupName("Hipsec");
    return tid;
}

void
Registrar::Refuse(const Ptr<Node>& node)
{
    m_refused.insert(HostNameOf(node));
}

Bytes
Registrar::Enrol(ByteView request)
{
    const std::string name = enrolment::Channel::NameIn(request);
    const Directory::Member* member = Directory::Get().FindMember(name);
    if (member == nullptr)
    {
        throw Malformed("an unknown node");
    }
    auto& [last, answer] = m_answered[name];
    if (!Equal(last, request))
    {
        const enrolment::Channel channel(GetMeter(), member->applicant, request);
        const Bytes body = channel.OpenRequest(GetMeter(), request);
        const auto [verdict, granted] = m_refused.contains(name)
                                            ? Decision{enrolment::Verdict::Refused, {}}
                                            : Decide(*member, channel, body);
        answer = channel.SealAnswer(GetMeter(), request, verdict, granted);
        last = Copy(request);
    }
    return answer;
}

} // namespace ns3
