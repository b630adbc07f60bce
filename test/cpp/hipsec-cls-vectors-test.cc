// SPDX-License-Identifier: GPL-2.0-only

// The values that Ahmad et al. print, which PBC computed.

#include "hipsec-test-capture.h"

#include "ns3/hipsec-cls.h"

namespace ns3::hipsec::test::cls_vectors_suite
{
namespace
{

HIPSEC_TEST(ThePapersTables)
{
    NEEDS_SHARED();
    const auto vectors = ReadJson(SharedFolder() + "/reference/cls-vectors.json");
    auto pair = [&](const std::string& path) {
        std::string hex;
        for (const auto& [unused, half] : vectors.get_child(path))
        {
            hex += half.data();
        }
        return FromHex(hex);
    };
    const Pairing& e = Pairing::Of(Named("cls-160"));
    CHECK(e.Pair(pair("G"), pair("G")) == pair("g") && e.TimesGenerator(1) == pair("G"));
    for (const std::string node : {"client", "server"})
    {
        CHECK(cls::SetPublicKey(Named("cls-160"),
                                FromHex(vectors.get<std::string>(node + ".secret"))) ==
                  pair(node + ".public_key"),
              node);
    }
    for (const char* point : {"K_KGC", "client.partial_key", "signature.S"})
    {
        CHECK(Thrown<Malformed>([&] { e.CheckPoint(pair(point)); }).empty(), point);
    }
    CHECK(Thrown<Malformed>([&] { e.CheckElement(pair("signature.t")); }).empty());
}

} // namespace
} // namespace ns3::hipsec::test::cls_vectors_suite
