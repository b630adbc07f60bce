// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_KEY_GENERATION_CENTRE_H
#define HIPSEC_KEY_GENERATION_CENTRE_H

#include "hipsec-registrar.h"

#include "ns3/hipsec-asker.h"
#include "ns3/hipsec-tsig.h"

namespace ns3
{

/// Publishes the parameters of the nodes' certificateless schemes in DNS, and issues partial keys.
class KeyGenerationCentre : public Registrar
{
  public:
    using PublishedCallback = void (*)(const std::string& failure);

    static TypeId GetTypeId();

    /// After a compromise: new master keys, published under the next version.
    void Rotate();

  protected:
    void StartApplication() override;
    void DoDispose() override;
    Decision Decide(const hipsec::Directory::Member& member,
                    const hipsec::enrolment::Channel& channel,
                    hipsec::ByteView body) override;

  private:
    void Publish();

    std::string m_zone;
    std::string m_keyName;
    std::string m_secret;
    std::unique_ptr<hipsec::Asker> m_asker;
    unsigned m_unpublished = 0; ///< changes, of which the first is on its way
    TracedCallback<const std::string&> m_publishedTrace;
};

} // namespace ns3

#endif // HIPSEC_KEY_GENERATION_CENTRE_H
