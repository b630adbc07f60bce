// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-key-generation-centre.h"

#include "ns3/hipsec-input-error.h"
#include "ns3/hipsec-seed.h"
#include "ns3/string.h"

namespace ns3
{

using namespace hipsec;

NS_OBJECT_ENSURE_REGISTERED(KeyGenerationCentre);

namespace
{

constexpr uint16_t UPDATE_PORT = 49501;

} // namespace

TypeId
KeyGenerationCentre::GetTypeId()
{
    static const TypeId tid =
        TypeId("ns3::KeyGenerationCentre")
            .SetParent<Registrar>()
            .SetGroupName("Hipsec")
            .AddConstructor<KeyGenerationCentre>()
            .AddAttribute("Zone",
                          "The domain that it updates.",
                          StringValue("hipsec.test"),
                          MakeStringAccessor(&KeyGenerationCentre::m_zone),
                          MakeStringChecker())
            .AddAttribute("KeyName",
                          "The name of the TSIG key.",
                          StringValue("kgc-key"),
                          MakeStringAccessor(&KeyGenerationCentre::m_keyName),
                          MakeStringChecker())
            .AddAttribute("Secret",
                          "The TSIG key in base 64.",
                          StringValue(""),
                          MakeStringAccessor(&KeyGenerationCentre::m_secret),
                          MakeStringChecker())
            .AddTraceSource("Published",
                            "An update has ended; with the reason, if it failed.",
                            MakeTraceSourceAccessor(&KeyGenerationCentre::m_publishedTrace),
                            "ns3::KeyGenerationCentre::PublishedCallback");
    return tid;
}

void
KeyGenerationCentre::StartApplication()
{
    Listen(enrolment::KGC_PORT, std::bind_front(&KeyGenerationCentre::Enrol, this));
    m_asker = std::make_unique<Asker>(GetNode(),
                                      UPDATE_PORT,
                                      MakeProvider("model", RandomFor("updates")));
    Publish();
}

void
KeyGenerationCentre::DoDispose()
{
    m_asker.reset();
    Registrar::DoDispose();
}

void
KeyGenerationCentre::Rotate()
{
    for (auto& [label, centre] : Directory::Get().Centres())
    {
        centre.Rotate();
    }
    if (m_asker)
    {
        Publish();
    }
}

void
KeyGenerationCentre::Publish()
{
    const auto& services = Directory::Get().GetServices();
    if (!services)
    {
        throw InputError("install a KeyGenerationCentre with TrustHelper");
    }
    if (Directory::Get().Centres().empty())
    {
        m_publishedTrace("");
        return;
    }
    // One at a time, or a repeated update could undo a later one.
    if (m_unpublished++ > 0)
    {
        return;
    }
    const dns::Name name = dns::MakeName(services->name);
    dns::Message update;
    update.opcode = dns::Opcode::Update;
    update.questions = {{dns::MakeName(m_zone), dns::Type::Soa}};
    update.authorities = {{name, dns::Type::KgcParams, dns::CLASS_ANY}};
    for (const auto& [label, centre] : Directory::Get().Centres())
    {
        update.authorities.push_back(
            {name,
             dns::Type::KgcParams,
             dns::CLASS_IN,
             static_cast<uint32_t>(services->ttl.ToInteger(Time::S)),
             centre.Params({services->authority, enrolment::KGC_PORT}).Encode()});
    }
    const auto key = dns::TsigKey::Read(m_keyName, m_secret);
    const auto request = std::make_shared<dns::Tsig>(dns::Tsig{key.name});
    auto make = [this, update, key, request](uint16_t id) mutable {
        update.id = id;
        request->date = Directory::Date();
        request->covered = update.Encode();
        request->Sign(m_asker->GetMeter(), key, {});
        return request->Attach();
    };
    auto read = [this, key, request](ByteView answer) -> Failure {
        const dns::Rcode rcode = dns::Message::Parse(answer).rcode;
        const auto tsig = dns::Tsig::Of(answer);
        // A server that does not share our key cannot sign its complaint.
        if (tsig && rcode == dns::Rcode::NotAuth && tsig->error != dns::TsigError::None)
        {
            return tsig->error == dns::TsigError::BadTime
                       ? "the DNS server's clock differs from ours"
                       : "the DNS server does not take the TSIG key";
        }
        if (!tsig || tsig->Check(m_asker->GetMeter(), key, request->mac, Directory::Date()) !=
                         dns::TsigError::None)
        {
            throw Malformed("not signed");
        }
        return rcode == dns::Rcode::NoError ? Failure()
                                            : "the DNS server says " + dns::NameOf(rcode);
    };
    m_asker->Ask({{services->nameServer, dns::PORT},
                  "DNS update",
                  "DNS answer",
                  Purpose::Enrolment,
                  make,
                  read,
                  [this](const Failure& failure) {
                      std::exchange(m_unpublished, 0) > 1 ? Publish()
                                                          : m_publishedTrace(failure.value_or(""));
                  }});
}

Registrar::Decision
KeyGenerationCentre::Decide(const Directory::Member& member,
                            const enrolment::Channel& /*channel*/,
                            ByteView body)
{
    if (member.centre == nullptr)
    {
        return {enrolment::Verdict::Refused, {}};
    }
    const KgcParams params = member.centre->Params();
    Reader in(body);
    if (in.U32() != params.version)
    {
        return {enrolment::Verdict::Outdated, {}};
    }
    PayFor(member.centre->GetMeter());
    return {enrolment::Verdict::Granted,
            member.centre->Extract({params.algorithm, Copy(in.Rest()), member.applicant.identity})};
}

} // namespace ns3
