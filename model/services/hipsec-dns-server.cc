// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-dns-server.h"

#include "ns3/hipsec-directory.h"
#include "ns3/string.h"

namespace ns3
{

using namespace hipsec;

NS_OBJECT_ENSURE_REGISTERED(DnsServer);

TypeId
DnsServer::GetTypeId()
{
    static const TypeId tid =
        TypeId("ns3::DnsServer")
            .SetParent<Service>()
            .SetGroupName("Hipsec")
            .AddConstructor<DnsServer>()
            .AddAttribute("Zone",
                          "The domain that it serves.",
                          StringValue("hipsec.test"),
                          MakeStringAccessor(&DnsServer::m_origin),
                          MakeStringChecker())
            .AddAttribute("KeyName",
                          "The name of the TSIG key.",
                          StringValue("kgc-key"),
                          MakeStringAccessor(&DnsServer::m_keyName),
                          MakeStringChecker())
            .AddAttribute("Secret",
                          "The TSIG key in base 64; without one, no update is taken.",
                          StringValue(""),
                          MakeStringAccessor(&DnsServer::m_secret),
                          MakeStringChecker())
            .AddAttribute("Ttl",
                          "Of the records that Add makes.",
                          TimeValue(Days(1)),
                          MakeTimeAccessor(&DnsServer::m_ttl),
                          MakeTimeChecker(Seconds(0), Seconds(INT32_MAX)));
    return tid;
}

dns::Zone&
DnsServer::GetZone()
{
    if (!m_zone)
    {
        m_zone = std::make_unique<dns::Zone>(dns::MakeName(m_origin),
                                             dns::TsigKey::Read(m_keyName, m_secret));
    }
    return *m_zone;
}

void
DnsServer::Add(const std::string& name, dns::Type type, ByteView data)
{
    GetZone().Add({dns::MakeName(name),
                   type,
                   dns::CLASS_IN,
                   static_cast<uint32_t>(m_ttl.ToInteger(Time::S)),
                   Copy(data)});
}

void
DnsServer::StartApplication()
{
    Listen(dns::PORT, [this](ByteView request) {
        return GetZone().Answer(GetMeter(), request, Directory::Date());
    });
}

} // namespace ns3
