// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_REGISTRAR_H
#define HIPSEC_REGISTRAR_H

#include "hipsec-service.h"

#include "ns3/hipsec-directory.h"

#include <set>

namespace ns3
{

/// The server's end of enrolment, which the key generation centre and the CA share.
class Registrar : public Service
{
  public:
    static TypeId GetTypeId();

    /// From now on this node's requests are refused.
    void Refuse(const Ptr<Node>& node);

  protected:
    using Decision = std::pair<hipsec::enrolment::Verdict, hipsec::Bytes>;

    hipsec::Bytes Enrol(hipsec::ByteView request);
    /// Throws Malformed.
    virtual Decision Decide(const hipsec::Directory::Member& member,
                            const hipsec::enrolment::Channel& channel,
                            hipsec::ByteView body) = 0;

  private:
    std::set<std::string> m_refused;
    /// By name: the last request, and what answered it.
    std::map<std::string, std::pair<hipsec::Bytes, hipsec::Bytes>> m_answered;
};

} // namespace ns3

#endif // HIPSEC_REGISTRAR_H
