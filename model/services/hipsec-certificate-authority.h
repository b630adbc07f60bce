// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_CERTIFICATE_AUTHORITY_H
#define HIPSEC_CERTIFICATE_AUTHORITY_H

#include "hipsec-registrar.h"

namespace ns3
{

/// Issues the nodes' certificates, and answers queries about their status.
class CertificateAuthority : public Registrar
{
  public:
    static TypeId GetTypeId();

    /// Revokes the node's certificates, and gives it no more. Throws InputError if it has none.
    void Revoke(const Ptr<Node>& node);

  protected:
    void StartApplication() override;
    Decision Decide(const hipsec::Directory::Member& member,
                    const hipsec::enrolment::Channel& channel,
                    hipsec::ByteView body) override;

  private:
    hipsec::Bytes AnswerStatus(hipsec::ByteView request);
};

} // namespace ns3

#endif // HIPSEC_CERTIFICATE_AUTHORITY_H
