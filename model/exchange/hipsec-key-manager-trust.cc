// SPDX-License-Identifier: GPL-2.0-only

// Credentials, and the inputs that wait while a node enrols or asks about a certificate.

#include "hipsec-key-manager.h"

#include "ns3/hipsec-input-error.h"
#include "ns3/hipsec-seed.h"
#include "ns3/hipsec-text.h"
#include "ns3/simulator.h"

#include <iostream>

namespace ns3
{

using namespace hipsec;

namespace
{

/// Packets that can wait for one enrolment or one status.
constexpr size_t MOST_HELD = 4096;

} // namespace

Credentials
KeyManager::MakeCredentials(ByteView identity) const
{
    const Algorithm& algorithm = *m_choices.identity;
    Credentials credentials;
    credentials.key = MakeProvider(m_provider, RandomFor("identity of " + HostName()))
                          ->GenerateKeyPair(algorithm, identity);
    credentials.accepted = Catalogue::Builtin().All({AlgorithmKind::Signature});
    // Certificateless keys mean something only to those who share their key generation centre.
    std::erase_if(credentials.accepted,
                  [&](const Algorithm* a) { return a->certificateless && a != &algorithm; });
    if (algorithm.certificateless)
    {
        Directory::Get().CentreFor(m_provider, algorithm).Equip(credentials.key);
    }
    static bool cautioned = false;
    if (m_cautions && m_provider == "real" && !CautionAbout(algorithm).empty() &&
        !std::exchange(cautioned, true))
    {
        std::cerr << "hipsec: warning: " << CautionAbout(algorithm) << '\n';
    }
    return credentials;
}

void
KeyManager::Certify(Credentials& credentials, std::vector<AltName> names, bool protocolNeedsOne)
{
    const Algorithm& algorithm = credentials.OwnAlgorithm();
    const bool signs = algorithm.kind == AlgorithmKind::Signature;
    Directory& directory = Directory::Get();
    Directory::Member member{
        {HostName(), {}, credentials.key.publicKey.identity, std::move(names)}};
    if (m_certificates == Certificates::Yes ||
        (m_certificates == Certificates::Auto && protocolNeedsOne && signs &&
         !algorithm.certificateless))
    {
        member.authority = &directory.AuthorityFor(m_provider, algorithm, m_chainDepth);
        credentials.chain = member.authority->GetMeter().Uncharged([&] {
            return member.authority->Issue(credentials.key.publicKey,
                                           HostName(),
                                           member.applicant.altNames);
        });
        credentials.trust = directory.Trust();
    }
    member.centre =
        algorithm.certificateless ? &directory.CentreFor(m_provider, algorithm) : nullptr;

    const bool cold = m_enrolment == Enrolment::Cold && signs;
    const bool asksStatus = m_revocation && member.authority != nullptr;
    const bool needsServices =
        asksStatus || (cold && (member.authority != nullptr || member.centre != nullptr));
    if (needsServices && !directory.GetServices())
    {
        throw InputError("a cold Enrolment, and Revocation, need DNS and a KGC or CA; install "
                         "TrustHelper before HIP or IKE");
    }
    if (!cold && !directory.GetServices())
    {
        return;
    }
    if (asksStatus)
    {
        credentials.onTrusted = [this](const Certificate& peer, const Certificate& issuer) {
            m_toCheck = {peer, issuer};
        };
    }
    member.applicant.secret = RandomFor("enrolment secret of " + HostName())->Take(32);
    directory.Admit(member);
    m_enroller = std::make_unique<Enroller>(
        m_node,
        MakeProvider(m_provider, RandomFor("enrolment of " + HostName())),
        m_choices.retransmit,
        member,
        credentials,
        cold);
    Asker& asker = m_enroller->GetAsker();
    asker.onStep = [this](const Step& step) { m_stepTrace(step); };
    asker.onSend = [this](const Ptr<const Packet>& packet, std::string_view name, bool again) {
        m_txTrace(packet, std::string(name), again);
    };
}

bool
KeyManager::Holds(const Input& input)
{
    const auto checking = m_awaitingStatus.find(input.peer);
    const bool enrolling =
        input.refuse && (!m_awaitingEnrolment.empty() || !m_enroller->IsCurrent());
    if (checking == m_awaitingStatus.end() && !enrolling)
    {
        return false;
    }
    std::vector<Input>& held = enrolling ? m_awaitingEnrolment : checking->second;
    if (!input.essential && held.size() >= MOST_HELD)
    {
        Simulator::ScheduleNow([this, peer = input.peer] {
            Raise({Event::Kind::Dropped, peer, "too many packets are waiting"});
        });
        return true;
    }
    held.push_back(input);
    if (enrolling && held.size() == 1)
    {
        Simulator::ScheduleNow([this, began = Simulator::Now()] {
            m_enroller->Enrol(std::bind_front(&KeyManager::Enrolled, this, began));
        });
    }
    return true;
}

void
KeyManager::Enrolled(Time began, const Failure& failure)
{
    m_waitedTrace(Purpose::Enrolment, Simulator::Now() - began);
    auto release = [this, failure] {
        for (Input& input : std::exchange(m_awaitingEnrolment, {}))
        {
            const auto refuse = std::exchange(input.refuse, {});
            failure ? refuse("enrolment: " + *failure) : void(Submit(std::move(input)));
        }
    };
    Submit({m_entry->name, "renew", true, [this, release] {
                const auto credentials = m_enroller->TakeRenewed();
                if (credentials)
                {
                    m_core->Renew(*credentials);
                }
                Simulator::ScheduleNow(release);
                return credentials.has_value();
            }});
}

void
KeyManager::ApplyIfGood(const IpAddress& peer, const Output& output, const Certified& certified)
{
    m_enroller->CheckStatus(
        certified.first,
        certified.second,
        [this, peer, output, began = Simulator::Now()](const Failure& failure) {
            m_waitedTrace(Purpose::Revocation, Simulator::Now() - began);
            auto held = std::move(m_awaitingStatus.extract(peer).mapped());
            if (failure)
            {
                // At once, or a packet that is ahead in the CPU's queue would draw the held answer.
                m_core->Forget(peer);
                Output refusal = m_core->Poll();
                for (const SaChange& change : output.sas)
                {
                    refusal.sas.push_back({SaChange::Kind::Abandon, change.protection});
                }
                refusal.events.push_back({Event::Kind::Failed, peer, *failure});
                std::erase_if(held, [](const Input& input) { return !input.essential; });
                Apply(refusal);
            }
            else
            {
                Apply(output);
            }
            for (Input& input : held)
            {
                Submit(std::move(input));
            }
        });
}

} // namespace ns3
