// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-certificate-authority.h"

#include "ns3/hipsec-der.h"
#include "ns3/hipsec-input-error.h"
#include "ns3/hipsec-key-info.h"
#include "ns3/hipsec-text.h"

namespace ns3
{

using namespace hipsec;

NS_OBJECT_ENSURE_REGISTERED(CertificateAuthority);

TypeId
CertificateAuthority::GetTypeId()
{
    static const TypeId tid = TypeId("ns3::CertificateAuthority")
                                  .SetParent<Registrar>()
                                  .SetGroupName("Hipsec")
                                  .AddConstructor<CertificateAuthority>();
    return tid;
}

void
CertificateAuthority::StartApplication()
{
    Listen(enrolment::CA_PORT, std::bind_front(&CertificateAuthority::Enrol, this));
    Listen(enrolment::STATUS_PORT, std::bind_front(&CertificateAuthority::AnswerStatus, this));
}

void
CertificateAuthority::Revoke(const Ptr<Node>& node)
{
    const Directory::Member* member = Directory::Get().FindMember(HostNameOf(node));
    if (member == nullptr || member->authority == nullptr)
    {
        throw InputError(Text("node ", node->GetId(), " has no certificate to revoke"));
    }
    member->authority->Revoke(member->applicant.name, Directory::Date());
    Refuse(node);
}

Registrar::Decision
CertificateAuthority::Decide(const Directory::Member& member,
                             const enrolment::Channel& channel,
                             ByteView body)
{
    if (member.authority == nullptr)
    {
        return {enrolment::Verdict::Refused, {}};
    }
    Meter& meter = member.authority->GetMeter();
    PayFor(meter);
    const ByteView info = der::Parser(body).Next().whole;
    const PublicKey key = ParseKeyInfo(info, Catalogue::Current().All({AlgorithmKind::Signature}));
    if (!SignatureId::Of(*key.algorithm)
             .Verifies(meter, key, Concat({channel.Header(), info}), body.subspan(info.size())))
    {
        return {enrolment::Verdict::Refused, {}};
    }
    Writer chain;
    for (const Bytes& certificate :
         member.authority->Issue(key, member.applicant.name, member.applicant.altNames))
    {
        chain.Put(certificate);
    }
    return {enrolment::Verdict::Granted, chain.Take()};
}

Bytes
CertificateAuthority::AnswerStatus(ByteView request)
{
    Reader in(request);
    const ByteView id = in.Get(2);
    const auto query = ocsp::Query::Parse(in.Rest());
    for (auto& [label, authority] : Directory::Get().Authorities())
    {
        PayFor(authority.GetMeter());
        if (const auto answer = authority.AnswerStatus(query, Directory::Date()))
        {
            return Concat({id, *answer});
        }
    }
    throw Malformed("a certificate from another CA");
}

} // namespace ns3
